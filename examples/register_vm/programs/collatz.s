; The number below r0 that takes the most steps of the Collatz map to reach 1.
    set r1, 1               ; the candidate
    set r8, 1
    set r9, 3
start:
    addi r2, r1, 0
    set r3, 0               ; its steps
    jump test
step:
    addi r3, r3, 1
    and r4, r2, r8
    jnz r4, odd
    shr r2, r2, 1
    jump test
odd:
    mul r2, r2, r9
    addi r2, r2, 1
test:
    jlt r8, r2, step
    jlt r3, r6, shorter
    addi r6, r3, 1
    addi r7, r1, 0
shorter:
    addi r1, r1, 1
    jlt r1, r0, start
    halt r7
