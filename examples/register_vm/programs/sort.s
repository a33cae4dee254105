; The median of r0 pseudo-random numbers, by insertion sort.
    set r2, 1               ; the next number
    set r8, 75
    set r9, 0xffff
insert:
    addi r3, r1, 0
    jump test
compare:
    addi r4, r3, -1
    load r5, [r4]
    jlt r5, r2, place
    store [r3], r5
    addi r3, r4, 0
test:
    jnz r3, compare
place:
    store [r3], r2
    mul r2, r2, r8
    addi r2, r2, 74
    and r2, r2, r9
    addi r1, r1, 1
    jlt r1, r0, insert
    shr r0, r0, 1
    load r0, [r0]
    halt r0
