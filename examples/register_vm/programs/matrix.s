; The sum of the square of a matrix with r0 rows, whose entries count up from 0.
    mul r1, r0, r0          ; its size
fill:
    store [r2], r2
    addi r2, r2, 1
    jlt r2, r1, fill
row:                        ; r3 is where the row starts
    set r4, 0
column:
    addi r5, r3, 0
    addi r6, r4, 0
product:
    load r7, [r5]
    load r8, [r6]
    mul r7, r7, r8
    add r9, r9, r7
    addi r5, r5, 1
    add r6, r6, r0
    jlt r6, r1, product
    addi r4, r4, 1
    jlt r4, r0, column
    add r3, r3, r0
    jlt r3, r1, row
    halt r9
