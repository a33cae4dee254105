// Vector types, and loops that the optimizer turns into vectors.
#include <stdio.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define APART __attribute__((noinline))
#define COUNT 67

typedef int ints __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef float triple __attribute__((ext_vector_type(3)));

APART ints mix(ints a, ints b) { return __builtin_shufflevector(a + 1, b << 2, 0, 5, 2, 7) & (a < b); }
APART floats scale(floats a, int lane) { a[lane] = 9; return -a * 0.5f + __builtin_elementwise_abs(a); }
APART triple turn(triple it) { return it.zxy + (triple){1, 2, 3}; }

int numbers[COUNT], others[COUNT];
unsigned char bytes[COUNT];
float reals[COUNT];

APART int sum(int count) { int it = 0; for (int i = 0; i < count; i++) it += numbers[i]; return it; }
APART int least(int count) { int it = 99; for (int i = 0; i < count; i++) it = numbers[i] < it ? numbers[i] : it; return it; }
APART unsigned mingle(int count) { unsigned it = 0; for (int i = 0; i < count; i++) it ^= numbers[i] * 31u; return it; }
APART int any_above(int count, int bound) { int it = 0; for (int i = 0; i < count; i++) if (numbers[i] > bound) it = 1; return it; }
APART int last_below(int count, int bound) { int it = -1; for (int i = 0; i < count; i++) if (numbers[i] < bound) it = i; return it; }
APART int find(unsigned char wanted) { for (int i = 0; i < 64; i++) if (bytes[i] == wanted) return i; return -1; }
APART void brighten(int count) { for (int i = 0; i < count; i++) bytes[i] = bytes[i] > 155 ? 255 : bytes[i] + 100; }
APART void copy_positive(int *restrict to, const int *from, int count) { for (int i = 0; i < count; i++) if (from[i] > 0) to[i] += from[i]; }
APART void gather(int *restrict to, const int *from, int count) { for (int i = 0; i < count; i++) to[i] += from[bytes[i] & 63]; }
APART void round_down(int count) { for (int i = 0; i < count; i++) reals[i] = __builtin_floorf(__builtin_fabsf(reals[i]) * 1.5f + 1); }

int main(int argc, char **argv) {
    ints mixed = mix((ints){1, 2, 3, 4}, (ints){4, 3, 9, 8});
    floats scaled = scale(__builtin_convertvector(mixed, floats), argc);
    triple turned = turn((triple){5, 6, 7});
    printf("%d %d %g %g %g\n", __builtin_reduce_add(mixed), __builtin_reduce_max(mixed), scaled[1], scaled[3], turned.y);
    int count = COUNT - 1 + argc;
    for (int i = 0; i < count; i++) numbers[i] = (i * 37) % 101 - 50, bytes[i] = i * 11, reals[i] = 20 - i;
    printf("%d %d %x %d %d %d\n", sum(count), least(count), mingle(count), any_above(count, 48), last_below(count, -40), find(231));
    brighten(count), copy_positive(others, numbers, count), gather(others, numbers, count), round_down(count);
    for (int i = 0; i < count; i++) printf("%d %d %g\n", bytes[i], others[i], reals[i]);
#ifdef __SSE2__
    __m128i pairs = _mm_madd_epi16(_mm_loadu_si128((__m128i *)bytes), _mm_slli_epi16(_mm_set1_epi16(3), argc));
    printf("%x %g\n", _mm_movemask_epi8(_mm_packs_epi32(pairs, pairs)), _mm_max_ps(scaled, -scaled)[1]);
#endif
}
