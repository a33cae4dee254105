// Structs, varargs, floats, vectors, atomics and computed jumps.
#include <stdarg.h>
#include <stdatomic.h>

#define LANES 4
typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));
enum colour { RED = -1, GREEN, BLUE = 70000 };
struct node { struct node *next; enum colour colour; unsigned mark : 3; char name[12]; };
union bits { double real; unsigned long whole; };

_Atomic long counter;
_Thread_local int depth = 3;
const char *const greetings[] = {"größe", "tab\t\"quote\""};
__attribute__((weak, section(".tuning"))) short table[5] = {1, -2, 3, -4, 5};
extern int print(const char *, ...);

long sum(int count, ...) {
    va_list list;
    va_start(list, count);
    long total = 0;
    while (count--) total += va_arg(list, int);
    va_end(list);
    return total;
}
long total(int, ...) __attribute__((alias("sum")));

int walk(struct node *at, int (*visit)(struct node *)) {
    int seen = 0;
    for (; at; at = at->next) {
        switch (at->colour) {
        case RED: seen += visit(at); break;
        case GREEN: seen ^= at->mark; break;
        case BLUE: goto done;
        default: print(greetings[seen & 1], at->name, 0.5);
        }
    }
done:
    return seen / depth;
}

lanes blend(lanes left, lanes right, int lane) {
    lanes mixed = __builtin_shufflevector(left, right, 0, 5, 2, 7);
    mixed[lane] = -left[1];
    return mixed * right + left;
}

unsigned __int128 widen(unsigned long low, long double scale) {
    union bits bits = {.real = (double)scale};
    return ((unsigned __int128)bits.whole << 70) % (low | 1);
}

long claim(long expected) {
    atomic_thread_fence(memory_order_acquire);
    atomic_compare_exchange_weak(&counter, &expected, expected + 1);
    atomic_store_explicit(&counter, expected, memory_order_release);
    return atomic_fetch_sub_explicit(&counter, 2, memory_order_relaxed) + counter;
}

int run(const unsigned char *code, int size) {
    static void *const steps[] = {&&add, &&stop};
    volatile int stack[size];
    int top = 0;
add:
    stack[top++] = table[*code % 5];
    __asm__ volatile("" : "+r"(top));
    goto *steps[*code++ & 1];
stop:
    return stack[top - 1];
}
