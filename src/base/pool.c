#include "base/pool.h"

#include <fenv.h>
#include <math.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "base/error.h"
#include "platform/container.h"
#include "platform/platform.h"
#include "platform/thread_local.h"

/* Texels read between two polls of options.interrupted: under a millisecond's worth. */
#define WORK_BETWEEN_POLLS (1 << 15)
/* An idle thread pauses this often, for about 50 microseconds, before it gives up its processor.
 * That is how long a sleeping one takes to wake, and it spans the gap between two calls. */
#define PAUSES 2048
/* Waking a thread takes the waker microseconds, so each wakes only a few, which wake the rest. */
#define WAKES_EACH 3

typedef struct worker_group worker_group;

typedef struct {
    const atx_options *options; /* NULL unless the call can be interrupted */
    worker_group *workers;
    atx_pool_work work;
    void *context;
    int64_t count, run_divisor;
    atomic_llong next;
    atomic_bool stopped;
} batch;

/* The worker threads of one process. A child of fork() has none of them, and starts its own. */
struct worker_group {
    int process;
    atx_lock lock;
    atx_condition work_ready, finished;
    _Atomic(batch *) current;
    atomic_int wanted;     /* places in the batch that no worker has taken */
    atomic_int unfinished; /* those, and the places of workers that are still at work */
    atomic_int to_wake;
    atomic_bool shutting_down;
    int size, started, sleeping; /* under the lock */
    int spins;
    atx_routine routine;
    atx_thread threads[ATX_MAX_THREADS];
    void *scratch[ATX_MAX_THREADS];
};

struct atx_pool {
    int spins;
    _Atomic(worker_group *) workers;
    _Atomic(void *) spare_scratch;
};

/* What a thread knows of the batch that it is working on. */
typedef struct {
    batch *batch;
    int place; /* 0 for the caller */
    int work;  /* since it last polled */
} thread_state;

static ATX_THREAD_LOCAL thread_state each_thread;
#define this_thread ATX_OF_THREAD(each_thread)

/* Calls options.interrupted, which only the thread that made the library call may do. */
static void poll_interrupt(batch *b) {
    if (b->options && !b->stopped && b->options->interrupted(b->options->user))
        b->stopped = true;
}

bool atx_pool_should_stop(int work) {
    thread_state *own = &this_thread;
    batch *b = own->batch;
    if (!b || !b->options)
        return false;
    if ((own->work += work) >= WORK_BETWEEN_POLLS) {
        own->work = 0;
        if (own->place == 0)
            poll_interrupt(b);
        else /* the caller may have run out of items, and be waiting */
            atx_condition_wake_one(&b->workers->finished);
    }
    return atomic_load_explicit(&b->stopped, memory_order_relaxed);
}

int atx_pool_place(void) { return this_thread.place; }

/* The thread's floating-point environment. On x86-64 the whole of it takes a tenth of a small call
 * to save and set, and the one register of the vector unit tells whether that is needed. */
typedef struct {
    fenv_t whole;
    unsigned vector_unit;
    bool is_default;
} environment;

static void enter_default_environment(environment *before) {
    before->is_default = false;
#ifdef __x86_64__
    before->vector_unit = _mm_getcsr();
    before->is_default = (before->vector_unit & ~_MM_EXCEPT_MASK) == _MM_MASK_MASK;
#endif
    if (before->is_default)
        return;
    (void)fegetenv(&before->whole);
    (void)fesetenv(FE_DFL_ENV);
#ifdef __x86_64__
    _mm_setcsr(_MM_MASK_MASK); /* which MinGW's fesetenv leaves as it was */
#endif
}

static void restore_environment(const environment *before) {
    if (!before->is_default)
        (void)fesetenv(&before->whole);
#ifdef __x86_64__
    _mm_setcsr(before->vector_unit);
#endif
}

/* Items are taken in runs that shrink towards the end: neighbours stay on one thread, and the
 * threads finish together. */
static void run_batch(batch *b, void *scratch, int place) {
    const thread_state outer = this_thread; /* a map's callback may itself call the library */
    this_thread = (thread_state){b, place, 0};
    environment before; /* every thread rounds alike, and none traps in a lane that is not used */
    enter_default_environment(&before);
    long long first = atomic_load(&b->next);
    while (first < b->count && !b->stopped) {
        const long long end = first + 1 + (b->count - first - 1) / b->run_divisor;
        if (!atomic_compare_exchange_weak(&b->next, &first, end))
            continue;
        for (; first < end && !b->stopped; first++) {
            b->work(b->context, first, scratch);
            if (place == 0)
                poll_interrupt(b);
        }
    }
    restore_environment(&before);
    this_thread = outer;
}

/* Waits a while, awake, until `count` is positive, or until it is zero. Returns whether it is. */
static bool spin_until(const worker_group *group, const atomic_int *count, bool is_positive) {
    for (int i = 0; i < PAUSES + group->spins; i++) {
        if ((*count > 0) == is_positive)
            return true;
        if (i < PAUSES)
            atx_thread_pause();
        else
            atx_thread_yield();
    }
    return false;
}

/* Lowers a count that is positive. Returns what it was. */
static int take_one(atomic_int *count) {
    int before = *count;
    while (before > 0 && !atomic_compare_exchange_weak(count, &before, before - 1)) {
    }
    return before;
}

static void wake_some(worker_group *group) {
    for (int i = 0; i < WAKES_EACH && take_one(&group->to_wake) > 0; i++)
        atx_condition_wake_one(&group->work_ready);
}

static void sleep_until_wanted(worker_group *group) {
    atx_lock_acquire(&group->lock);
    group->sleeping++;
    while (group->wanted == 0 && !group->shutting_down)
        atx_condition_wait(&group->work_ready, &group->lock);
    group->sleeping--;
    atx_lock_release(&group->lock);
}

static void worker_main(void *argument) {
    worker_group *group = argument;
    atx_lock_acquire(&group->lock);
    void *scratch = group->scratch[group->started++];
    atx_lock_release(&group->lock);
    while (!group->shutting_down) {
        if (!spin_until(group, &group->wanted, true))
            sleep_until_wanted(group);
        const int place = take_one(&group->wanted);
        if (place == 0)
            continue;
        wake_some(group);
        run_batch(group->current, scratch, place);
        if (--group->unfinished == 0) {
            atx_lock_acquire(&group->lock);
            atx_condition_wake_one(&group->finished);
            atx_lock_release(&group->lock);
        }
    }
    atx_aligned_free(scratch);
}

static worker_group *workers_of(atx_pool *pool) {
    worker_group *known = atomic_load(&pool->workers);
    if (known && known->process == atx_process_number())
        return known;
    worker_group *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return NULL;
    fresh->process = atx_process_number();
    fresh->spins = pool->spins;
    fresh->routine = (atx_routine){worker_main, fresh};
    atx_lock_init(&fresh->lock);
    atx_condition_init(&fresh->work_ready);
    atx_condition_init(&fresh->finished);
    /* The parent process's group is not freed, as another thread here may be reading it. */
    if (atomic_compare_exchange_strong(&pool->workers, &known, fresh))
        return fresh;
    free(fresh);
    return known;
}

/* Starts one more worker. The caller holds the lock. If the system refuses, a later call tries
 * again. */
static bool spawn_worker(worker_group *group) {
    void *scratch = group->scratch[group->size] = atx_aligned_allocate(ATX_SCRATCH_BYTES);
    if (scratch && atx_thread_start(&group->threads[group->size], &group->routine))
        return true;
    atx_aligned_free(scratch);
    return false;
}

/* Offers the batch to `count` workers, or returns false if they are busy with another call. */
static bool start_workers(worker_group *group, batch *b, int count) {
    batch *none = NULL;
    if (!atomic_compare_exchange_strong(&group->current, &none, b))
        return false;
    atx_lock_acquire(&group->lock);
    while (group->size < count && spawn_worker(group))
        group->size++;
    group->to_wake = count - (group->size - group->sleeping);
    group->unfinished = count;
    group->wanted = count;
    atx_lock_release(&group->lock);
    wake_some(group);
    return true;
}

static void wait_for_workers(worker_group *group) {
    group->to_wake = 0;
    group->unfinished -= atomic_exchange(&group->wanted, 0);
    for (bool done = spin_until(group, &group->unfinished, false); !done;) {
        atx_lock_acquire(&group->lock);
        if (group->unfinished > 0)
            atx_condition_wait(&group->finished, &group->lock);
        atx_lock_release(&group->lock);
        done = group->unfinished == 0;
        if (!done)
            poll_interrupt(group->current);
    }
    group->current = NULL;
}

atx_status atx_pool_run(atx_pool *pool, int threads, int64_t count, atx_pool_work work,
                        void *context, const atx_options *options) {
    void *scratch = atomic_exchange(&pool->spare_scratch, NULL);
    if (!scratch)
        scratch = atx_aligned_allocate(ATX_SCRATCH_BYTES);
    if (!scratch)
        return ATX_OUT_OF_MEMORY("a thread's workspace");
    if (threads > count)
        threads = (int)count;
    worker_group *group = threads > 1 ? workers_of(pool) : NULL;
    batch b = {.options = options && options->interrupted ? options : NULL,
               .workers = group,
               .work = work,
               .context = context,
               .count = count,
               .run_divisor = 8 * (int64_t)threads};
    const bool has_workers = group && start_workers(group, &b, threads - 1);
    run_batch(&b, scratch, 0);
    if (has_workers)
        wait_for_workers(group);
    atx_aligned_free(atomic_exchange(&pool->spare_scratch, scratch));
    if (b.stopped)
        return ATX_FAIL(ATX_ERROR_CANCELLED,
                        "options.interrupted asked to stop, so the output is part-written");
    return ATX_OK;
}

atx_status atx_count_threads(int *usual, int *most) {
    const int processors = atx_processor_count();
    *usual = *most = processors < ATX_MAX_THREADS ? processors : ATX_MAX_THREADS;
    const double quota = ceil(atx_container_limits_under("").processors);
    *usual = quota < *usual ? (int)quota : *usual;
    const char *asked = getenv("ANYTEX_NUM_THREADS");
    if (!asked || asked[0] == '\0')
        return ATX_OK;
    char *end = NULL;
    const long threads = strtol(asked, &end, 10);
    if (*end != '\0' || threads < 1 || threads > ATX_MAX_THREADS)
        return ATX_BAD("ANYTEX_NUM_THREADS is \"%.64s\"; give a count from 1 to %d, or unset it",
                       asked, ATX_MAX_THREADS);
    *usual = (int)threads;
    *most = *most < *usual ? *usual : *most;
    return ATX_OK;
}

atx_pool *atx_pool_create(int spins) {
    atx_pool *pool = calloc(1, sizeof *pool);
    if (pool)
        pool->spins = spins;
    return pool;
}

void atx_pool_destroy(atx_pool *pool) {
    worker_group *group = atomic_load(&pool->workers);
    if (group && group->process == atx_process_number()) {
        atx_lock_acquire(&group->lock);
        group->shutting_down = true;
        atx_condition_wake_all(&group->work_ready);
        atx_lock_release(&group->lock);
        for (int i = 0; i < group->size; i++)
            atx_thread_join(group->threads[i]);
        atx_condition_destroy(&group->finished);
        atx_condition_destroy(&group->work_ready);
        atx_lock_destroy(&group->lock);
    }
    free(group);
    atx_aligned_free(atomic_load(&pool->spare_scratch));
    free(pool);
}
