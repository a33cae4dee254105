// Intrinsics that 3.0 has: unchanged, with other types, or with another result for NaN.
#include <immintrin.h>
#include <stdio.h>

volatile __m128i left = {0x0123456789abcdef, 0x0f1e2d3c4b5a6978};
volatile __m128i right = {0x0302810007060504, 0x0b0a09080f0e0d0c};
volatile __m128 floats = {1.5f, -2.25f, 3.75f, 4}, unordered = {__builtin_nanf("")};
volatile __m256 eight = {1, 2, 3, 4, 5, 6, 7, 8};

#define SHOW(value) do { \
    __m128i bits = (__m128i)(value); \
    printf("%s %llx %llx\n", #value, bits[0], bits[1]); \
} while (0)

int main(void) {
    SHOW(_mm_shuffle_epi8(left, right));
    SHOW(_mm_mulhrs_epi16(left, right));
    SHOW(_mm_mpsadbw_epu8(left, right, 5));
    SHOW(_mm_aesenc_si128(left, right));
    SHOW(_mm_aeskeygenassist_si128(left, 0x80));
    SHOW(_mm_hadd_ps(floats, floats));
    SHOW(_mm_dp_ps(floats, floats, 0xf1));
    SHOW(_mm_insert_ps(floats, floats, 0xd4));
    SHOW(_mm_round_ps(floats, _MM_FROUND_TO_ZERO));
    SHOW(_mm256_extractf128_ps(_mm256_hadd_ps(eight, eight), 1));
    printf("%x %d\n", _mm_crc32_u8(7, left[0]), _mm_cmpistri(left, right, 0));
    printf("%d %d\n", _mm_testz_si128(left, right), _mm_testz_si128(left, ~left));
    printf("%d %d %d\n", _mm_comieq_ss(floats, unordered), _mm_ucomilt_ss(floats, unordered),
           _mm_comineq_ss(floats, unordered));
    printf("%d %d\n", _mm_comieq_ss(floats, floats), _mm_ucomige_ss(floats, floats));
}
