top: addi a0, a1, -4
    lw t0, 8(sp)
    beq a0, t0, top
