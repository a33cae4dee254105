// The source of tally.bc and tally.dia:
// clang-22 -c -O1 -g -flto=thin -Wall -fdebug-compilation-dir=. tally.c -o tally.bc --serialize-diagnostics tally.dia
struct votes { int yes, no; };

int quorum = 3;

int margin(const struct votes *votes) {
    int unused;
    return votes->yes - votes->no;
}

int tally(const struct votes *rounds, int count) {
    int passed = 0;
    for (int round = 0; round < count; round++)
        if (margin(&rounds[round]) > 0 && rounds[round].yes >= quorum) passed++;
    if (count = passed) return count;
    return -1;
}
