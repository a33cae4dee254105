// Calls each generated case on every pair of awkward numbers, and prints a hash of its results.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct test { const char *name; int element_bits, is_float; void (*run)(void *a, void *b, void *c, void *result); };
extern const struct test tests[];

#define COUNT 20
static const long double reals[COUNT] = {0, -0.0L, 1, -1, 0.5, -2.5, 3.5, 127, 128, -128.5, -129, 0x1p31, -0x1p31, 0x1p64,
    0x1p-140L, -0x1p-1050L, 0x1p-16400L, INFINITY, -INFINITY, NAN};

static unsigned __int128 integer(int index, int bits) {
    unsigned __int128 sign = (unsigned __int128)1 << (bits - 1);
    if (index < 8) return index - 2;
    if (index < 12) return sign + index - 10;
    return index < 15 ? bits + index - 13 : index * ((unsigned __int128)0x9e3779b97f4a7c15 << 64 | 0xf39cc0605cedc835);
}

static void fill(char *to, const struct test *test, int first, int step) {
    int bits = test->element_bits, size = 1;
    while (size * 8 < bits) size *= 2;
    for (int lane = 0; lane < 4; lane++, to += size) {
        int index = (first + lane * step) % COUNT;
        unsigned __int128 number = integer(index, bits);
        // Loading an odd width is defined only if the bits above it are zero.
        if (bits < 128) number &= ((unsigned __int128)1 << bits) - 1;
        if (!test->is_float) memcpy(to, &number, size);
        else if (bits == 32) *(float *)to = reals[index];
        else if (bits == 64) *(double *)to = reals[index];
        else *(long double *)to = reals[index];
    }
}

int main(void) {
    for (const struct test *test = tests; test->name; test++) {
        uint64_t hash = 0;
        for (int i = 0; i < COUNT * COUNT; i++) {
            _Alignas(64) char a[64] = {0}, b[64] = {0}, c[64] = {0}, result[128] = {0};
            fill(a, test, i / COUNT, 1), fill(b, test, i % COUNT, 3), fill(c, test, i / 3 + i, 7);
            test->run(a, b, c, result);
            for (int at = 0; at < 128; at++) hash = (hash ^ (unsigned char)result[at]) * 0x100000001b3 + 1;
        }
        printf("%s %lx\n", test->name, hash);
    }
}
