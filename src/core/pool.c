#include "core/pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/error.h"

#define SCRATCH_ALIGNMENT 64

typedef struct {
    atx_pool_work work;
    void *context;
    int64_t count, shares;
    atomic_llong next;
    atomic_bool stopped;
} batch;

/* The threads of one process. A child of fork() has none of them, and starts a crew of its own. */
typedef struct {
    pid_t process;
    pthread_mutex_t lock;
    pthread_cond_t called, finished;
    batch *current;
    atomic_int wanted, working; /* changed under the lock, and watched without it */
    atomic_bool awake;
    int size;
    bool closing;
    pthread_t threads[ATX_MAX_THREADS];
} crew;

struct atx_pool {
    _Atomic(crew *) crew;
    _Atomic(void *) spare_scratch;
};

/* Items are taken in runs that shrink towards the end: neighbours stay on one thread, and the
 * threads finish together. Only the caller's thread has `options`. */
static void drain(batch *b, void *scratch, const atx_options *options) {
    fenv_t before; /* every thread rounds alike, and none traps in a lane that is not used */
    (void)fegetenv(&before);
    (void)fesetenv(FE_DFL_ENV);
    long long first = atomic_load(&b->next);
    while (first < b->count && !b->stopped) {
        const long long end = first + 1 + (b->count - first - 1) / b->shares;
        if (!atomic_compare_exchange_weak(&b->next, &first, end))
            continue;
        for (; first < end && !b->stopped; first++) {
            b->work(b->context, first, scratch);
            if (options && options->interrupted && options->interrupted(options->user))
                b->stopped = true;
        }
    }
    (void)fesetenv(&before);
}

static void *serve(void *argument) {
    crew *c = argument;
    void *scratch = aligned_alloc(SCRATCH_ALIGNMENT, ATX_SCRATCH_BYTES);
    pthread_mutex_lock(&c->lock);
    while (scratch && !c->closing) {
        if (c->wanted == 0 && c->awake) {
            pthread_mutex_unlock(&c->lock);
            while (c->wanted == 0 && c->awake)
                sched_yield();
            pthread_mutex_lock(&c->lock);
            continue;
        }
        if (c->wanted == 0) {
            pthread_cond_wait(&c->called, &c->lock);
            continue;
        }
        batch *b = c->current;
        c->wanted--;
        c->working++;
        pthread_mutex_unlock(&c->lock);
        drain(b, scratch, NULL);
        pthread_mutex_lock(&c->lock);
        if (--c->working == 0)
            pthread_cond_signal(&c->finished);
    }
    pthread_mutex_unlock(&c->lock);
    free(scratch);
    return NULL;
}

static crew *own_crew(atx_pool *pool) {
    crew *known = atomic_load(&pool->crew);
    if (known && known->process == getpid())
        return known;
    crew *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->process = getpid();
    pthread_mutex_init(&fresh->lock, NULL);
    pthread_cond_init(&fresh->called, NULL);
    pthread_cond_init(&fresh->finished, NULL);
    /* A parent's crew is left allocated: another thread here may be looking at it. */
    if (atomic_compare_exchange_strong(&pool->crew, &known, fresh))
        return fresh;
    free(fresh);
    return known;
}

/* The program's signals go to its own threads. Faults cannot be blocked, and are left alone. */
static void hire(crew *c, int size) {
    if (c->size >= size)
        return;
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    while (c->size < size && pthread_create(&c->threads[c->size], NULL, serve, c) == 0)
        c->size++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool call(crew *c, batch *b, int helpers) {
    pthread_mutex_lock(&c->lock);
    const bool idle = c->current == NULL;
    if (idle) {
        hire(c, helpers);
        c->current = b;
        c->wanted = helpers;
        for (int i = 0; i < helpers; i++)
            pthread_cond_signal(&c->called);
    }
    pthread_mutex_unlock(&c->lock);
    return idle;
}

static void dismiss(crew *c) {
    pthread_mutex_lock(&c->lock);
    c->wanted = 0;
    if (c->awake) {
        pthread_mutex_unlock(&c->lock);
        while (c->working > 0)
            sched_yield();
        pthread_mutex_lock(&c->lock);
    }
    while (c->working > 0)
        pthread_cond_wait(&c->finished, &c->lock);
    c->current = NULL;
    pthread_mutex_unlock(&c->lock);
}

atx_status atx_pool_run(atx_pool *pool, int threads, int64_t count, atx_pool_work work,
                        void *context, const atx_options *options) {
    void *scratch = atomic_exchange(&pool->spare_scratch, NULL);
    if (!scratch)
        scratch = aligned_alloc(SCRATCH_ALIGNMENT, ATX_SCRATCH_BYTES);
    if (!scratch)
        return ATX_OUT_OF_MEMORY("a thread's workspace");
    if (threads > count)
        threads = (int)count;
    batch b = {.work = work, .context = context, .count = count, .shares = 8 * (int64_t)threads};
    crew *c = threads > 1 ? own_crew(pool) : NULL;
    const bool helped = c && call(c, &b, threads - 1);
    drain(&b, scratch, options);
    if (helped)
        dismiss(c);
    free(atomic_exchange(&pool->spare_scratch, scratch));
    if (b.stopped)
        return ATX_FAIL(ATX_ERROR_CANCELLED,
                        "options.interrupted asked to stop, so the output is part-written");
    return ATX_OK;
}

void atx_pool_keep_awake(atx_pool *pool, bool awake) {
    crew *c = own_crew(pool);
    if (c)
        c->awake = awake;
}

atx_pool *atx_pool_create(void) { return calloc(1, sizeof(atx_pool)); }

void atx_pool_destroy(atx_pool *pool) {
    crew *c = atomic_load(&pool->crew);
    if (c && c->process == getpid()) {
        pthread_mutex_lock(&c->lock);
        c->closing = true;
        pthread_cond_broadcast(&c->called);
        pthread_mutex_unlock(&c->lock);
        for (int i = 0; i < c->size; i++)
            pthread_join(c->threads[i], NULL);
        pthread_cond_destroy(&c->finished);
        pthread_cond_destroy(&c->called);
        pthread_mutex_destroy(&c->lock);
    }
    free(c);
    free(atomic_load(&pool->spare_scratch));
    free(pool);
}
