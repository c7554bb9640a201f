/* Runs the conformance suite: anytex-conformance [TARGET|all [TEST...]].
 *
 * Each target runs as one cmocka group in a child process. If a test crashes, hangs or breaks the
 * GPU's context, it counts as failed and a new child goes on from the next test. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "support/target.h"

extern const test known_case_tests[], published_tests[], path_tests[], common_tests[],
    random_tests[], exact_tests[], formula_tests[], part_tests[], image_tests[], lifetime_tests[],
    device_tests[], error_tests[], descriptor_tests[], cuda_formula_tests[], cuda_interop_tests[],
    cuda_stream_tests[], view_tests[], surface_tests[], table_tests[], spline_tests[],
    adjoint_tests[], gradient_tests[], resize_tests[], resize_filter_tests[], resize_byte_tests[],
    resize_known_tests[], unit_tests[], format_code_tests[], format_call_tests[],
    format_kernel_tests[], format_error_tests[], layer_tests[], level_making_tests[],
    level_sampling_tests[], antialias_tests[], level_error_tests[], position_rule_tests[],
    stepwise_tests[], point_adjoint_tests[], prefilter_tests[], interruption_tests[],
    point_layout_tests[], array_option_tests[], opencl_program_tests[], opencl_interop_tests[],
    opencl_cache_tests[], no_memory_tests[], huge_tests[], cuda_capture_tests[], container_tests[],
    extreme_tests[], error_detail_tests[], engine_tests[], separable_tests[], batch_tests[],
    block_tests[], filter_tests[], hessian_tests[], filter_error_tests[], filter_kernel_tests[],
    deposit_tests[], windows_fma_tests[];
static const test *const lists[] = {
    known_case_tests,     published_tests,      path_tests,          common_tests,
    random_tests,         exact_tests,          formula_tests,       part_tests,
    image_tests,          lifetime_tests,       device_tests,        error_tests,
    descriptor_tests,     cuda_formula_tests,   cuda_interop_tests,  cuda_stream_tests,
    view_tests,           surface_tests,        table_tests,         spline_tests,
    adjoint_tests,        gradient_tests,       resize_tests,        resize_filter_tests,
    resize_byte_tests,    resize_known_tests,   unit_tests,          format_code_tests,
    format_call_tests,    format_kernel_tests,  format_error_tests,  layer_tests,
    level_making_tests,   level_sampling_tests, antialias_tests,     level_error_tests,
    position_rule_tests,  stepwise_tests,       point_adjoint_tests, prefilter_tests,
    interruption_tests,   point_layout_tests,   array_option_tests,  opencl_program_tests,
    opencl_interop_tests, opencl_cache_tests,   no_memory_tests,     huge_tests,
    cuda_capture_tests,   container_tests,      extreme_tests,       error_detail_tests,
    engine_tests,         separable_tests,      batch_tests,         block_tests,
    filter_tests,         hessian_tests,        filter_error_tests,  filter_kernel_tests,
    deposit_tests,        windows_fma_tests,
};

enum { MAX_TESTS = 512, EXIT_USAGE = 2, EXIT_SKIPPED = 77 };

/* What a child and its parent tell each other, in shared memory. */
typedef struct progress {
    int target, started;
    outcome outcome[MAX_TESTS];
    bool absent;
} progress;

static progress *shared;
static const test *chosen[MAX_TESTS];
static int chosen_count;
static target current;
static char **patterns;
static int pattern_count;
static char summary[65536];

static void print_raw(const char *text) {
    if (write(STDOUT_FILENO, text, strlen(text)) < 0)
        _exit(EXIT_FAILURE);
}

static void report_fatal_end(bool is_hung) {
    print_raw(is_hung ? "Hung in " : "Crashed in ");
    print_raw(check_test_name());
    print_raw(": ");
    print_raw(context_text());
    print_raw("\n");
}

/* Opens the target for the first test. One that is absent is skipped, and one that is broken fails.
 */
static bool open_current(void) {
    if (current.device)
        return true;
    reference = targets[0];
    if (!CHECK_OK(target_open(&reference, false, &reference.device)))
        return false;
    atx_status status = target_open(&current, false, &current.device);
    if (status == ATX_ERROR_NO_DEVICE) {
        check_skip(current.name, atx_last_error());
        return false;
    }
    atx_device_details details = ATX_DEVICE_DETAILS();
    if (!CHECK_OK(status) || !CHECK_OK(atx_device_info(current.device, &details)))
        return false;
    printf("Target %s: %s\n", current.name, details.description);
    if (current.gpu)
        gpu = *current.gpu;
    return !current.gpu || gpu.open(current.device);
}

static void run_one(void **state) {
    const test *t = *state;
    outcome *result = &shared->outcome[shared->started++];
    *result = FAILED;
    check_begin(t->name);
    /* This replaces cmocka's handlers, which cannot unwind a crash in the library's threads. */
    on_fatal_end(report_fatal_end);
    check_progress();
    shared->absent = !open_current();
    if (shared->absent) {
        *result = check_end();
        exit(EXIT_SUCCESS);
    }
    t->run(&current);
    if (current.gpu && !gpu.survives()) {
        printf("The GPU's context did not survive %s\n", t->name);
        _exit(EXIT_FAILURE);
    }
    watchdog_set(0);
    *result = check_end();
    if (*result == FAILED)
        fail_msg("%s failed on %s", t->name, current.name);
    if (*result == SKIPPED)
        skip();
}

/* The last pattern that matches decides. One that starts with a minus leaves tests out. */
static bool is_wanted(const char *name) {
    bool wanted = pattern_count == 0 || patterns[0][0] == '-';
    for (int p = 0; p < pattern_count; p++) {
        const bool leaves_out = patterns[p][0] == '-';
        if (fnmatch(patterns[p] + leaves_out, name, 0) == 0)
            wanted = !leaves_out;
    }
    return wanted;
}

static void choose_tests(int flag) {
    chosen_count = 0;
    for (int i = 0; i < COUNT(lists); i++)
        for (const test *t = lists[i]; t->name; t++) {
            if (chosen_count == MAX_TESTS)
                abort();
            if (t->targets & flag && is_wanted(t->name))
                chosen[chosen_count++] = t;
        }
}

static void run_remaining_tests(void *memory) {
    static struct CMUnitTest group[MAX_TESTS];
    shared = memory;
    current = targets[shared->target];
    choose_tests(current.flag);
    int count = 0;
    for (int i = shared->started; i < chosen_count; i++)
        group[count++] = (struct CMUnitTest){
            .name = chosen[i]->name, .test_func = run_one, .initial_state = (void *)chosen[i]};
    _cmocka_run_group_tests(current.name, group, count, NULL, NULL);
    atx_device_release(current.device);
    atx_device_release(reference.device);
    current.device = reference.device = NULL;
}

static void run_children(void) {
    while (shared->started < chosen_count && !shared->absent) {
        const int before = shared->started, status = worker_run();
        if (shared->started == before)
            shared->started++;
        /* This also catches what a sanitizer finds at exit. */
        if (status != 0) {
            printf("The process ended with status 0x%x in or after %s\n", (unsigned)status,
                   chosen[shared->started - 1]->name);
            shared->outcome[shared->started - 1] = FAILED;
        }
    }
}

PRINTF_LIKE(1) static void summarize(const char *format, ...) {
    const size_t used = strlen(summary);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(summary + used, sizeof summary - used, format, arguments);
    va_end(arguments);
}

static void run_target(int number, int *totals) {
    const target *t = &targets[number];
    *shared = (progress){.target = number};
    run_children();
    int counts[OUTCOMES] = {0};
    for (int i = 0; i < chosen_count; i++) {
        outcome result = shared->outcome[i < shared->started ? i : shared->started - 1];
        counts[result]++;
        totals[result]++;
        if (result != PASSED && !shared->absent)
            summarize("%-7s %s %s\n", t->name, result == FAILED ? "FAILED " : "skipped",
                      chosen[i]->name);
    }
    summarize("%-7s %d passed, %d failed, %d skipped%s\n", t->name, counts[PASSED], counts[FAILED],
              counts[SKIPPED], shared->absent ? ": the target did not open" : "");
}

/* A misspelt requirement would otherwise require nothing. */
static bool requirements_are_known(void) {
    const char *list = getenv("ANYTEX_REQUIRE");
    char word[32];
    for (int used; list && sscanf(list, "%31[^,]%n", word, &used) == 1;
         list += used + (list[used] == ',')) {
        bool known = strcmp(word, "nvrtc") == 0 || strcmp(word, "shared") == 0;
        for (int i = 0; i < TARGETS; i++)
            known = known || strcmp(word, targets[i].name) == 0;
        if (!known) {
            printf("ANYTEX_REQUIRE lists \"%s\"; use a target's name, nvrtc or shared\n", word);
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    static const char *const settings[] = {"ANYTEX_DEVICE",
                                           "ANYTEX_ISA",
                                           "ANYTEX_NUM_THREADS",
                                           "ANYTEX_NVRTC",
                                           "ANYTEX_OPENCL_SPECIALIZE",
                                           "ANYTEX_OPENCL_WITHOUT"};
    for (int i = 0; i < COUNT(settings); i++)
        unsetenv(settings[i]);
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0); /* or each block size is a build */
    setvbuf(stdout, NULL, _IONBF, 0);                 /* Windows cannot buffer by lines */
    if (!requirements_are_known())
        return EXIT_USAGE;
    patterns = argc > 2 ? argv + 2 : NULL;
    pattern_count = argc > 2 ? argc - 2 : 0;
    shared = workers_prepare(sizeof *shared, run_remaining_tests);

    int totals[OUTCOMES] = {0};
    for (int i = 0; i < TARGETS; i++) {
        choose_tests(targets[i].flag);
        if (chosen_count &&
            (argc < 2 || strcmp(argv[1], "all") == 0 || strcmp(argv[1], targets[i].name) == 0))
            run_target(i, totals);
    }
    if (!summary[0]) {
        printf("No test matches. Usage: %s [all|scalar|avx2|avx512|neon|cuda|opencl "
               "[TEST-PATTERN...]]\n",
               argv[0]);
        return EXIT_USAGE;
    }
    printf("\n%s", summary);
    return totals[FAILED] ? EXIT_FAILURE : totals[PASSED] ? EXIT_SUCCESS : EXIT_SKIPPED;
}
