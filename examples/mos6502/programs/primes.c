/* Prints the primes below 200, each with the name of its last digit. */
#include <stdio.h>
#include <string.h>

static unsigned char is_composite[200];

static const char *name_of(unsigned digit) {
    switch (digit) {
    case 1: return "one";
    case 3: return "three";
    case 7: return "seven";
    case 9: return "nine";
    default: return "another";
    }
}

int main(void) {
    unsigned number, multiple;
    unsigned long sum = 0;
    memset(is_composite, 0, sizeof is_composite);
    for (number = 2; number < sizeof is_composite; ++number) {
        if (is_composite[number]) continue;
        for (multiple = number * 2; multiple < sizeof is_composite; multiple += number)
            is_composite[multiple] = 1;
        sum += (unsigned long)number * number;
        printf("%3u ends in %s\n", number, name_of(number % 10));
    }
    printf("their squares come to %lu\n", sum);
    return sum % 100;
}
