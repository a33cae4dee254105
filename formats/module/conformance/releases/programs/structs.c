// Structs by value and in memory, unions, bit fields, and fields that 3.0 would align less.
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

struct big { char tag; double weights[5]; const char *name; };
struct small { short x; float y; };
struct __attribute__((packed)) tight { char kind; long value; };
struct flags { unsigned low : 3; signed middle : 9; unsigned long high : 40; };
struct node { struct node *next; int key; };
struct wide { char tag; __int128 value; char last; };
struct outer { int id; struct wide items[2]; };
union word { float real; unsigned bits; unsigned char bytes[4]; };
struct span { char *from, *to; };

struct node third = {NULL, 3}, second = {&third, 2}, first = {&second, 1};
struct outer outer = {7, {{'a', (__int128)5 << 70, 'b'}, {'c', -9, 'd'}}};
int squares[6] = {0, 1, 4, 9, 16, 25}, *middle = &squares[3];
static const double table[2][3] = {{1.5, 2.5, 3.5}, {-1, -2, -3}};

APART struct big scaled(struct big it, double by) {
    for (int i = 0; i < 5; i++) it.weights[i] *= by;
    it.tag++;
    return it;
}
APART struct small flipped(struct small it) { return (struct small){it.y, it.x}; }
APART long untight(struct tight *it) { return it->value + it->kind; }
APART void bump(struct flags *it) { it->low++, it->middle -= 300, it->high <<= 3; }
APART void shift(struct span *to, const struct span *from, long by) {
    char *start = from->from + by, *end = from->to + by;
    to->from = start, to->to = end;
}
APART void point(char **all, char *base, int count) { for (int i = 0; i < count; i++) all[i] = base + i; }
APART int count_null(char **all, int count) {
    int found = 0;
    for (int i = 0; i < count; i++) found += !all[i];
    return found;
}
APART long sum_wide(struct outer *it, int index) {
    struct wide *item = &it->items[index];
    return (long)(item->value >> 68) + item->tag + item->last + *((char *)item + offsetof(struct wide, last));
}
APART int on_stack(int count) {
    int total = 0;
    for (int round = 1; round < 3; round++) {
        int cells[count * round];
        for (int i = 0; i < count * round; i++) cells[i] = i * round;
        total += cells[count * round - 1];
    }
    return total;
}

int main(int argc, char **argv) {
    struct big big = {'a', {1, 2, 3, 4, 5}, "big"}, other = scaled(big, 1.5);
    printf("%c %g %s %c %g\n", other.tag, other.weights[4], other.name, big.tag, big.weights[4]);
    struct small small = flipped((struct small){3, 8.5f});
    struct tight tight = {2, 1L << 40};
    struct flags flags = {7, 100, 12345};
    bump(&flags);
    union word word = {1.0f};
    printf("%d %g %ld %u %d %lu %x\n", small.x, small.y, untight(&tight), flags.low, flags.middle, (long)flags.high, word.bytes[3]);
    for (struct node *at = &first; at; at = at->next) printf("%d ", at->key);
    char text[40], *all[37];
    memset(text, '-', sizeof text);
    memcpy(text, "abcdefghij", 9 + argc);
    memmove(text + 2, text, 9 + argc);
    struct span span = {text, text + 9}, moved;
    shift(&moved, &span, argc + 2);
    point(all, text, 36 + argc);
    all[5] = all[20] = NULL;
    printf("%.14s %c%c %c %d\n", text, *moved.from, *moved.to, *all[11], count_null(all, 36 + argc));
    printf("%ld %ld %d %g %d\n", sum_wide(&outer, 0), sum_wide(&outer, argc), middle[argc], table[argc][2], on_stack(argc + 4));
}
