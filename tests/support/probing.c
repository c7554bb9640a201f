#include "support/probing.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/driver.h"

enum { BLOCK = 64 };

grid probe_rows(int width, int64_t count) {
    return grid_zeros(grid_shape(ATX_F64, width, 1, SIZES(count)));
}

/* The build puts the kernel beside the program. */
static void *probe_kernel(void) {
    static void *kernel;
    char folder[PATH_MAX] = "", path[PATH_MAX + 16];
    if (kernel || !CHECK_TRUE(readlink("/proc/self/exe", folder, sizeof folder - 1) > 0))
        return kernel;
    snprintf(path, sizeof path, "%.*s/probe.ptx", (int)(strrchr(folder, '/') - folder), folder);
    void *module = NULL;
    const unsigned seconds_left = alarm(0); /* the driver takes a minute or more to compile it */
    if (CU(module_load_file(&module, path)))
        CU(module_function(&kernel, module, "probe_kernel"));
    alarm(seconds_left);
    return kernel;
}

bool run_probe(const target *t, probe p, const grid *numbers, grid *results) {
    const placement place = {.memory = target_memory(t)};
    buffer in = buffer_create(numbers, place), out = buffer_create(results, place);
    p.numbers = in.array.data;
    p.results = out.array.data;
    p.count = (int)numbers->size[0];
    bool exact = true;
    if (!t->gpu)
        exact = t->flag == ON_AVX2 ? probe_fused(&p) : probe_plain(&p);
    else if (probe_kernel() && CU(context_wait()) &&
             CU(launch(probe_kernel(), p.count / BLOCK + 1, 1, 1, BLOCK, 1, 1, 0, NULL,
                       (void *[]){&p}, NULL)))
        CU(context_wait());
    CHECK(exact || t->flag == ON_SCALAR, "a build with FMA is not exact");
    grid_free(results);
    *results = buffer_read(&out);
    buffer_free(&in);
    buffer_free(&out);
    return exact;
}
