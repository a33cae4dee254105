// Every float type, and the functions of math.h that are intrinsics.
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#define APART __attribute__((noinline))
#define SHOW(value) printf("%La ", isnan(value) ? 999 : (long double)(value))

#define TRY(type, suffix)                                                                        \
    APART void try_##suffix(type x, type y) {                                                    \
        SHOW(-x), SHOW(fabs##suffix(x)), SHOW(copysign##suffix(x, y)), SHOW(x * 4 + y);          \
        SHOW(floor##suffix(x)), SHOW(ceil##suffix(x)), SHOW(trunc##suffix(x));                   \
        SHOW(round##suffix(x)), SHOW(rint##suffix(x)), SHOW(nearbyint##suffix(x));               \
        SHOW(fmin##suffix(x, y) + 0), SHOW(fmax##suffix(x, y) + 0), SHOW(fma##suffix(x, y, 1));  \
        SHOW(sqrt##suffix(x)), SHOW(sin##suffix(x)), SHOW(cos##suffix(x)), SHOW(tan##suffix(x)); \
        SHOW(exp##suffix(x)), SHOW(log##suffix(x)), SHOW(pow##suffix(x, y));                     \
        SHOW(atan2##suffix(x, y)), SHOW(ldexp##suffix(x, 3)), SHOW(fmod##suffix(x, y));          \
        type whole;                                                                              \
        int power = 0;                                                                           \
        type fraction = modf##suffix(x, &whole), mantissa = __builtin_frexp##suffix(x, &power);  \
        SHOW(fraction), SHOW(whole), SHOW(mantissa);                                             \
        if (isfinite(x) && x < 1e9) printf("%d %ld %lld ", power, lround##suffix(x), llrint##suffix(x)); \
        printf("%d %d %d %d %d\n", isinf(x), isnormal(x), fpclassify(x), !!signbit(x), isless(x, y)); \
    }
TRY(float, f)
TRY(double, )
TRY(long double, l)

APART double complex product(double complex a, double complex b) { return a * b + conj(a); }
long double third = 1.0L / 3, halves[] = {0.5L, -0x1p-16000L};
#ifdef QUAD
__float128 quad = 1.0Q / 7;
APART double quadruple(__float128 x) { return -__builtin_fabsf128(x) * quad + 0.25Q; }
#endif

int main(void) {
    static const double values[] = {0, -0.0, 2.5, -3.5, 0.1, 1e-40, 1e-310, 1e30, INFINITY, -INFINITY, NAN};
    for (int i = 0; i < 11; i++) {
        for (int j = 0; j < 11; j += 2) {
            try_f(values[i], values[j]), try_(values[i], values[j]), try_l(values[i], values[j]);
        }
    }
    double complex z = product(1 + 2 * I, 3 - I);
    printf("%g %g %La %La %g %d\n", creal(z), cimag(z), third, halves[1], __builtin_powi(creal(z), (int)cimag(z)), FLT_ROUNDS);
#ifdef QUAD
    printf("%a\n", quadruple(3));
#endif
}
