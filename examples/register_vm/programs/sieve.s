; The number of primes below r0, which is from 3 to 2^20.
    set r1, 2               ; the candidate
    set r5, 1
next:
    load r3, [r1]
    jnz r3, composite
    addi r2, r2, 1
    mul r4, r1, r1
    jump test
cross:
    store [r4], r5
    add r4, r4, r1
test:
    jlt r4, r0, cross
composite:
    addi r1, r1, 1
    jlt r1, r0, next
    halt r2
