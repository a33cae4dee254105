// Calls, a function table, a switch, data, bulk memory, conversions and vectors.
//
// clang-22 --target=wasm32 -O2 -msimd128 -ffreestanding -fno-ident -c shapes.c -o shapes.o.wasm

typedef float lanes __attribute__((vector_size(16)));

static unsigned char cells[256], copy[256];

static int twice(int value) { return 2 * value; }
static int square(int value) { return value * value; }
int (*steps[])(int) = {twice, square};

__attribute__((noinline)) int fibonacci(int index) {
    return index < 2 ? index : fibonacci(index - 1) + fibonacci(index - 2);
}

__attribute__((noinline)) static int pick(int choice, int value) {
    switch (choice % 5) {
    case 0: return steps[value & 1](value);
    case 1: return (signed char)(value * 37);
    case 2: return (int)(value * 1.5);
    case 3: return fibonacci(value % 12);
    default: return "pentagon"[value & 7];
    }
}

__attribute__((export_name("run"))) int run(int count) {
    lanes total = {0};
    __builtin_memset(cells, count, count & 255);
    __builtin_memcpy(copy, cells, count & 127);
    for (int index = 0; index < count; index++) {
        total += (lanes){0.5f, 1, 2, 3} * (float)(pick(index, index + copy[index & 255]) & 1023);
    }
    return (int)(total[0] + total[3]);
}
