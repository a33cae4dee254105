// Varargs, function pointers, aliases, constructors, setjmp and inline assembly.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

struct triple { long a, b, c; };

APART double mixed(const char *kinds, ...) {
    va_list list, again;
    va_start(list, kinds);
    va_copy(again, list);
    double sum = va_arg(again, int);
    for (; *kinds; kinds++) {
        if (*kinds == 'i') sum += va_arg(list, int);
        if (*kinds == 'd') sum += va_arg(list, double);
        if (*kinds == 'L') sum += va_arg(list, long double);
        if (*kinds == 's') sum += *va_arg(list, char *);
        if (*kinds == 't') sum += va_arg(list, struct triple).c;
    }
    va_end(again);
    va_end(list);
    return sum;
}

static int add(int a, int b) { return a + b; }
static int multiply(int a, int b) { return a * b; }
int (*operations[])(int, int) = {add, multiply};
APART int (*choose(int which))(int, int) { return which ? multiply : add; }
APART static struct triple rotated(struct triple it) { return (struct triple){it.b, it.c, it.a}; }
struct triple (*volatile rotate)(struct triple) = rotated;
static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

int answer(void) { return 42; }
int reply(void) __attribute__((alias("answer")));
int counter = 5;
extern int tally __attribute__((weak, alias("counter")));
extern int absent(void) __attribute__((weak));
__attribute__((section(".data.own"), used, visibility("hidden"))) int placed = 9;
__attribute__((constructor(200))) static void later(void) { printf("later %d\n", counter++); }
__attribute__((constructor(101))) static void sooner(void) { printf("sooner %d\n", counter++); }
__attribute__((destructor)) static void last(void) { puts("last"); }

static jmp_buf escape;
APART static void leave(int code) { longjmp(escape, code); }

__asm__(".data\n.globl from_assembly\nfrom_assembly: .long 77\n.text");
extern int from_assembly;

int main(int argc, char **argv) {
    struct triple triple = {1, 2, 300};
    printf("%g\n", mixed("idLsti", 1, 2.5, 4.25L, "A", triple, 7));
    printf("%d %d %ld\n", operations[argc](6, 7), choose(argc - 1)(6, 7), rotate(triple).b);
    int numbers[] = {3, 9, 1, 7};
    qsort(numbers, 4, sizeof *numbers, descending);
    printf("%d %d %d %d %d\n", numbers[0], reply(), tally, absent ? absent() : -1, placed + from_assembly);
    volatile int tries = 0;
    if (setjmp(escape) < 3) leave(++tries);
    int same, cell = 4;
    __asm__ volatile("" : "=r"(same), "+m"(cell) : "0"(tries), "r"(&triple) : "memory");
    printf("%d %d\n", same, cell);
}
