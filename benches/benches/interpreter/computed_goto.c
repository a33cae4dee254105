// The register machine of the examples, with computed goto. It trusts its code, as such interpreters
// do, and checks only addresses in memory. Usage: computed_goto CODE ARGUMENT
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MEMORY_VALUES = 1 << 20 };

#define R(operand) registers[pc[operand]]
#define READ(type, operand) ({ type value; memcpy(&value, pc + operand, sizeof value); value; })
#define NEXT(length) goto *handlers[*(pc += length)]

__attribute__((noinline))
static int64_t run(const uint8_t *code, uint64_t *restrict registers, uint64_t *restrict memory) {
    static const void *const handlers[] = {
        &&halt, &&set, &&addi, &&shr, &&add, &&sub, &&mul, &&and,
        &&load, &&store, &&jump, &&jlt, &&jnz, &&call, &&ret,
    };
    const uint8_t *pc = code;
    NEXT(0);
halt: return R(1);
set: R(1) = READ(int32_t, 2); NEXT(6);
addi: R(1) = R(2) + (int8_t)pc[3]; NEXT(4);
shr: R(1) = (int64_t)R(2) >> (pc[3] & 63); NEXT(4);
add: R(1) = R(2) + R(3); NEXT(4);
sub: R(1) = R(2) - R(3); NEXT(4);
mul: R(1) = R(2) * R(3); NEXT(4);
and: R(1) = R(2) & R(3); NEXT(4);
load: if (R(2) >= MEMORY_VALUES) abort(); R(1) = memory[R(2)]; NEXT(3);
store: if (R(1) >= MEMORY_VALUES) abort(); memory[R(1)] = R(2); NEXT(3);
jump: NEXT(READ(int16_t, 1));
jlt: if ((int64_t)R(1) < (int64_t)R(2)) NEXT(READ(int16_t, 3)); NEXT(5);
jnz: if (R(1)) NEXT(READ(int16_t, 2)); NEXT(4);
call: R(1) = pc + 4 - code; NEXT(READ(int16_t, 2));
ret: pc = code + R(1); NEXT(0);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char **arguments) {
    static uint8_t code[1 << 16];
    static uint64_t memory[MEMORY_VALUES];
    FILE *file = count == 3 ? fopen(arguments[1], "rb") : NULL;
    if (!file || !fread(code, 1, sizeof code, file)) return 2;
    double best = 1e9;
    int64_t result = 0;
    for (int pass = 0; pass < 5; pass++) {
        uint64_t registers[256] = {atoll(arguments[2])};
        memset(memory, 0, sizeof memory);
        double start = now();
        result = run(code, registers, memory);
        double seconds = now() - start;
        if (seconds < best) best = seconds;
    }
    printf("result %lld\nseconds %.9f\n", (long long)result, best);
}
