/* Changes its own code: an operand just ahead of the processor, and then an opcode. */
#include <stdio.h>

/* sta $0000 ; lda #0 ; asl a ; ldx #0 ; rts */
static unsigned char code[] = {0x8d, 0, 0, 0xa9, 0, 0x0a, 0xa2, 0, 0x60};

int main(void) {
    unsigned char (*routine)(unsigned char) = (unsigned char (*)(unsigned char))code;
    unsigned char value;
    *(unsigned char **)(code + 1) = code + 4;
    for (value = 10; value < 14; ++value) {
        printf("%u ", routine(value));
        code[5] ^= 0x40;
    }
    return 0;
}
