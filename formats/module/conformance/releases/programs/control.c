// Switches, the lookup tables that they become, and computed gotos.
#include <stdio.h>

#define APART __attribute__((noinline))

APART const char *name(int day) {
    switch (day) {
    case 0: return "zero";
    case 1: return "one";
    case 2: return "two";
    case 3: return "three";
    case 4: return "four";
    default: return "many";
    }
}
APART int weight(unsigned char letter) {
    switch (letter) {
    case 'a': return 11;
    case 'b': return -4;
    case 'c': return 90;
    case 'e': return 2;
    case 200 ... 203: return 1;
    default: return 0;
    }
}
APART int sparse(__int128 key) {
    switch (key) {
    case -1: return 1;
    case (__int128)1 << 100: return 2;
    case 0x7fffffffffffffff: return 3;
    default: return 4;
    }
}
int cells[4];
APART int *cell(int which, int *other) {
    int *found = other;
    switch (which) {
    case 0: case 7: case 19: found = other + 1; break;
    case 1: puts("one"); // and on
    case 2: found = &cells[2]; break;
    }
    return found;
}
APART int interpret(const unsigned char *code) {
    static void *const handlers[] = {&&stop, &&increment, &&twice};
    static const int offsets[] = {&&stop - &&stop, &&increment - &&stop, &&twice - &&stop};
    int value = 0;
    goto *handlers[*code++];
increment:
    value++;
    goto *(&&stop + offsets[*code++]);
twice:
    value *= 2;
    goto *handlers[*code++];
stop:
    return value;
}
APART int checked(int value) {
    if (__builtin_expect(value < 0, 0)) __builtin_trap();
    if (value > 1000) __builtin_unreachable();
    __builtin_assume(value != 77);
    __builtin_prefetch(__builtin_assume_aligned(cells, 4));
    return __builtin_constant_p(value) + value;
}

int main(int argc, char **argv) {
    for (int i = -1; i < 6; i++) printf("%s %d %d ", name(i), weight('a' + i), (int)(cell(i, cells) - cells));
    printf("%d %d %d %d\n", weight(201), sparse(-argc), sparse((__int128)argc << 100), sparse(argc));
    printf("%d %d\n", interpret((unsigned char[]){1, 2, 1, 2, 2, 0}), checked(argc));
}
