; The ways to place r0 queens, by backtracking. Memory has the column of each row. r1 is the row, r2 the column.
try:
    jlt r2, r0, check
    jnz r1, back
    halt r9
back:
    addi r1, r1, -1
    load r2, [r1]
next:
    addi r2, r2, 1
    jump try
check:
    set r3, 0               ; an earlier row
    jump test
attack:
    load r4, [r3]
    sub r4, r4, r2
    sub r5, r1, r3
    mul r6, r4, r4
    mul r5, r5, r5
    sub r5, r5, r6
    mul r5, r5, r4          ; zero on a diagonal or in the column
    jnz r5, safe
    jump next
safe:
    addi r3, r3, 1
test:
    jlt r3, r1, attack
    store [r1], r2
    addi r1, r1, 1
    set r2, 0
    jlt r1, r0, try
    addi r9, r9, 1
    jump back
