/* Sorts, hashes and multiplies for as many rounds as its argument says, and prints what comes of it. */
#include <stdio.h>
#include <stdlib.h>

static int numbers[200];

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

static unsigned fibonacci(unsigned char n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int main(int count, char **arguments) {
    unsigned long hash = 2166136261;
    unsigned rounds = count > 1 ? atoi(arguments[1]) : 1, index;
    while (rounds--) {
        for (index = 0; index < 200; ++index) {
            hash = (hash ^ index) * 16777619;
            numbers[index] = hash % 9973;
        }
        qsort(numbers, 200, sizeof *numbers, compare);
        hash += numbers[100] + fibonacci(15);
    }
    printf("%08lx %d\n", hash, numbers[0] - numbers[199]);
    return hash % 100;
}
