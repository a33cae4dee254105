// Atomic operations on integers, pointers and floats, from several threads.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

struct node { struct node *next; };

atomic_long total;
_Atomic double real;
float other;
_Atomic(struct node *) stack;
atomic_flag lock = ATOMIC_FLAG_INIT;
int guarded, greatest;
_Thread_local int own = 3;
struct node nodes[4][500];

static void *work(void *argument) {
    struct node *mine = argument;
    for (int i = 0; i < 500; i++) {
        atomic_fetch_add_explicit(&total, i, memory_order_relaxed);
        real += 0.5;
        __atomic_fetch_sub(&other, 1.0f, __ATOMIC_ACQ_REL);
        __atomic_fetch_add(&other, 0.25f, __ATOMIC_RELAXED);
        __atomic_fetch_max(&greatest, i, __ATOMIC_SEQ_CST);
        mine[i].next = atomic_load_explicit(&stack, memory_order_acquire);
        while (!atomic_compare_exchange_weak_explicit(&stack, &mine[i].next, &mine[i], memory_order_release, memory_order_acquire)) {}
        while (atomic_flag_test_and_set(&lock)) {}
        guarded++, own++;
        atomic_flag_clear(&lock);
    }
    return (void *)(long)own;
}

int main(void) {
    pthread_t threads[4];
    void *result;
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, nodes[i]);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], &result);
    atomic_thread_fence(memory_order_seq_cst);
    atomic_signal_fence(memory_order_acquire);
    int length = 0;
    for (struct node *at = atomic_exchange(&stack, NULL); at; at = at->next) length++;
    printf("%ld %g %g %d %d %d %d %ld\n", total, real, other, greatest, length, guarded, own, (long)result);
    long expected = 1;
    int failed = !atomic_compare_exchange_strong(&total, &expected, 2);
    atomic_store(&real, 1.25);
    printf("%d %ld %g ", failed, expected, atomic_exchange(&real, 2));
    printf("%d\n", __sync_val_compare_and_swap(&guarded, 2000, 1));
    printf("%d\n", __sync_nand_and_fetch(&guarded, 3));
}
