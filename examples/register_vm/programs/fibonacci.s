; The Fibonacci number of r0, by recursion. r1 is the stack pointer and r3 the link.
    set r2, 2
    call r3, fibonacci
    halt r0

fibonacci:
    jlt r0, r2, done
    store [r1], r3
    addi r4, r1, 1
    store [r4], r0
    addi r1, r1, 2
    addi r0, r0, -1
    call r3, fibonacci
    addi r4, r1, -1         ; swap the first result with the argument
    load r5, [r4]
    store [r4], r0
    addi r0, r5, -2
    call r3, fibonacci
    addi r1, r1, -2
    addi r4, r1, 1
    load r5, [r4]
    add r0, r0, r5
    load r3, [r1]
done:
    ret r3
