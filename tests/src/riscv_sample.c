// Ordinary code with loads and stores of each width, division, calls, a switch and atomics.
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct entry { uint64_t key; int32_t count; int16_t rank; uint8_t flags; struct entry *next; };

uint64_t hash(const char *text) {
    uint64_t state = 0xcbf29ce484222325;
    while (*text) state = (state ^ (uint8_t)*text++) * 0x100000001b3;
    return state ^ state >> 29;
}

struct entry *find(struct entry **table, size_t size, const char *name) {
    uint64_t key = hash(name);
    for (struct entry *each = table[key % size]; each; each = each->next)
        if (each->key == key && !(each->flags & 4)) return each->count++, each->rank--, each;
    return NULL;
}

void sort(int32_t *items, ptrdiff_t count, int (*less)(int32_t, int32_t)) {
    if (count < 2) return;
    int32_t pivot = items[count / 2];
    ptrdiff_t low = 0, high = count - 1;
    while (low <= high) {
        while (less(items[low], pivot)) low++;
        while (less(pivot, items[high])) high--;
        if (low > high) break;
        int32_t kept = items[low];
        items[low++] = items[high];
        items[high--] = kept;
    }
    sort(items, high + 1, less);
    sort(items + low, count - low, less);
}

int64_t evaluate(const uint8_t *code, int64_t *top) {
    for (;;) switch (*code++) {
        case 0: return *top;
        case 1: *++top = (int8_t)*code++; break;
        case 2: top--, top[0] += top[1]; break;
        case 3: top--, top[0] /= top[1]; break;
        case 4: top--, top[0] = (uint32_t)top[0] % (uint32_t)top[1]; break;
        case 5: top--, top[0] = (int32_t)top[0] >> top[1]; break;
        case 6: top--, top[0] = (unsigned __int128)(uint64_t)top[0] * (uint64_t)top[1] >> 64; break;
        case 7: code += *top-- ? (int8_t)*code : 1; break;
        default: top[0] = top[0] < -300 || (uint64_t)top[-1] >= 70000;
    }
}

void blur(uint16_t *out, const int16_t *in, int width, int height) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            int sum = 0;
            for (int k = 0; k < 9; k++) sum += in[(y + k / 3 - 1) * width + x + k % 3 - 1];
            out[y * width + x] = sum < 0 ? 0 : sum / 9;
        }
}

long take_ticket(atomic_long *next, atomic_int *lock, _Atomic uint8_t *state) {
    int free = 0;
    while (!atomic_compare_exchange_weak(lock, &free, 1)) free = 0;
    long ticket = atomic_fetch_add_explicit(next, 1, memory_order_acquire);
    atomic_fetch_or(state, 2);
    atomic_fetch_xor_explicit(next + 1, ticket, memory_order_release);
    atomic_thread_fence(memory_order_acq_rel);
    atomic_store(lock, 0);
    return ticket + atomic_exchange_explicit(lock + 1, 7, memory_order_relaxed);
}
