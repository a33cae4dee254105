# Fletcher's checksum of a greeting, which is then written to a port.

    .equ PORT, 0x10000800
    .equ MODULUS, (1 << 8) - 1

    .macro fold sum, value
    add \sum, \sum, \value
    remu \sum, \sum, t2
    .endm

    .text
start:
    addi sp, sp, -16
    sd ra, 8(sp)
    lla a0, greeting
    la a1, greeting_end
    call checksum
    lui t0, %hi(PORT)
    sh a0, %lo(PORT)(t0)
    ld ra, 8(sp)
    addi sp, sp, 16
    tail done

# The bytes from a0 up to a1.
checksum:
    li t2, MODULUS
    li a2, 0
    mv a3, zero
    j 2f
1:  lbu t1, (a0)
    fold a2, t1
    fold a3, a2
    addi a0, a0, 1
2:  bgtu a1, a0, 1b
    beqz a3, .Lsame
    .rept 2
    slli a3, a3, 4
    .endr
.Lsame:
    or a0, a2, a3
    sext.w a0, a0
    ret

done:
    bnez x10, done
    jalr x0, 0(x1)

greeting:
    .ascii "Hello, world!"
    .byte '\n'
greeting_end:
    .half greeting_end - greeting, 1 + 2 << 3, 010
    .word . - start
