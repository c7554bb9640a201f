/* Chooses the instruction set and the number of threads. */
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cpu/cpu.h"

#if ATX_HAVE_AVX2
#include <cpuid.h>

/* The answer is kept, as a virtual machine takes microseconds over each cpuid. */
static bool has_avx2(void) {
    static atomic_int known; /* 1 for no, 2 for yes */
    int answer = atomic_load_explicit(&known, memory_order_relaxed);
    if (answer == 0) {
        unsigned a = 0, b = 0, c = 0, d = 0;
        __builtin_cpu_init();
        answer = 1 + (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __get_cpuid(1, &a, &b, &c, &d) && (c & bit_F16C));
        atomic_store_explicit(&known, answer, memory_order_relaxed);
    }
    return answer == 2;
}

static atx_engine avx2_engine(void) { return has_avx2() ? atx_engine_avx2 : NULL; }
static const atx_lookup_engine avx2_lookup = atx_lookup_avx2;

atx_points_engine atx_cpu_points_engine(atx_path path) {
    return path != ATX_PATH_SCALAR && has_avx2() ? atx_points_avx2 : NULL;
}

void atx_cpu_model(char *text, size_t size) {
    unsigned words[13] = {0};
    for (size_t leaf = 0; leaf < 3; leaf++) {
        unsigned *part = words + 4 * leaf;
        __get_cpuid(0x80000002 + leaf, &part[0], &part[1], &part[2], &part[3]);
    }
    const char *name = (const char *)words + strspn((const char *)words, " ");
    int length = (int)strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    (void)snprintf(text, size, "%.*s", length > 0 ? length : 6, length > 0 ? name : "x86-64");
}
#else
static atx_engine avx2_engine(void) { return NULL; }
static const atx_lookup_engine avx2_lookup = NULL;

atx_points_engine atx_cpu_points_engine(atx_path path) {
    (void)path;
    return NULL;
}

void atx_cpu_model(char *text, size_t size) { (void)snprintf(text, size, "this processor"); }
#endif

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && value[0] != '\0' ? value : NULL;
}

static atx_status choose_engine(atx_cpu *cpu) {
    const struct {
        atx_path path;
        atx_engine engine; /* NULL if it cannot run here */
        atx_lookup_engine lookup_engine;
    } levels[] = {{ATX_PATH_AVX2, avx2_engine(), avx2_lookup},
                  {ATX_PATH_SCALAR, atx_engine_scalar, atx_lookup_scalar}};
    const char *forced = setting("ANYTEX_ISA");
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        if (forced ? strcmp(forced, atx_path_name(levels[i].path)) != 0 : !levels[i].engine)
            continue;
        if (!levels[i].engine)
            return ATX_FAIL(ATX_ERROR_NO_DEVICE,
                            "ANYTEX_ISA is \"%s\", which this processor lacks; unset it", forced);
        cpu->path = levels[i].path;
        cpu->engine = levels[i].engine;
        cpu->lookup_engine = levels[i].lookup_engine;
        cpu->reason = forced
                          ? "ANYTEX_ISA chose this instruction set"
                          : "it is the widest instruction set that Anytex has for this processor";
        return ATX_OK;
    }
    return ATX_BAD("ANYTEX_ISA is \"%.64s\"; use scalar or avx2, or unset it",
                   forced ? forced : "");
}

static int allowed_processors(void) {
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online < 1 ? 1 : online < ATX_MAX_THREADS ? (int)online : ATX_MAX_THREADS;
}

atx_status atx_cpu_detect(atx_cpu *cpu) {
    cpu->threads = cpu->most_threads = allowed_processors();
    const char *asked = setting("ANYTEX_NUM_THREADS");
    if (asked) {
        char *end = NULL;
        const long threads = strtol(asked, &end, 10);
        if (*end != '\0' || threads < 1 || threads > ATX_MAX_THREADS)
            return ATX_BAD(
                "ANYTEX_NUM_THREADS is \"%.64s\"; give a count from 1 to %d, or unset it", asked,
                ATX_MAX_THREADS);
        cpu->threads = (int)threads;
        if (cpu->most_threads < cpu->threads)
            cpu->most_threads = cpu->threads;
    }
    return choose_engine(cpu);
}
