// What clang makes intrinsics of: builtins, and idioms that its optimizer knows.
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

APART int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }
APART int greater(int a, int b) { return a > b ? a : b; }
APART unsigned spread(unsigned a, unsigned b) { return (a > b ? a : b) - (a < b ? a : b); }
APART unsigned rotate(unsigned value, unsigned by) { return value << (by & 31) | value >> (-by & 31); }
APART unsigned floor_at_zero(unsigned a, unsigned b) { return a > b ? a - b : 0; }
APART unsigned ceiling(unsigned a, unsigned b) { return a + b < a ? UINT_MAX : a + b; }
APART short saturate(short a, short b) { int sum = a + b; return sum > SHRT_MAX ? SHRT_MAX : sum < SHRT_MIN ? SHRT_MIN : sum; }
APART int order(long a, long b) { return (a > b) - (a < b); }
APART int is_power(unsigned value) { return value && !(value & (value - 1)); }
APART int guarded(int a, int b, int c) { return a > 0 && b / 3 > c ? a % 7 + a / 7 : c; }
APART char *aligned(char *at) { return __builtin_align_down(at, 16); }
APART unsigned __int128 wide(unsigned __int128 a, uint64_t b) { return a * b + (a >> 65) + ((unsigned __int128)0xfedcba9876543210 << 60); }
APART unsigned odd_widths(unsigned a) { unsigned _BitInt(37) small = a; unsigned _BitInt(100) large = small * small; return (large << 50) >> 70; }

int main(void) {
    static const int values[] = {0, 1, -1, 5, 64, 30000, -30000, INT_MAX, INT_MIN + 1, 0x12345678};
    for (int i = 0; i < 10; i++) {
        for (int j = 0; j < 10; j++) {
            int a = values[i], b = values[j], sum, product;
            unsigned difference;
            int overflows = __builtin_add_overflow(a, b, &sum) + 2 * __builtin_mul_overflow(a, b, &product)
                + 4 * __builtin_sub_overflow((unsigned)a, (unsigned)b, &difference);
            printf("%d %d %u %x %u %u %d %d ", greater(a, b), clamp(a, -9, b), spread(a, b), rotate(a, b), floor_at_zero(a, b), ceiling(a, b), saturate(a, b), order(a, b));
            printf("%d %d %d %u %d %lx\n", overflows, sum, product, difference, guarded(a, b, 4), (uint64_t)(wide(a, b) >> 40));
        }
        unsigned a = values[i];
        printf("%d %ld %d %d %d %d ", abs((int)a), labs((int)a), is_power(a), __builtin_popcount(a), __builtin_clz(a | 1), __builtin_ctzl(a | 1L << 40));
        printf("%x %x %d %d %x\n", __builtin_bswap32(a), __builtin_bitreverse32(a), __builtin_ffs(a), __builtin_parity(a), odd_widths(a));
    }
    _Alignas(16) char buffer[48];
    printf("%td %zu\n", aligned(buffer + 37) - buffer, __builtin_object_size(buffer, 0));
}
