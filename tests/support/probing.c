#include "support/probing.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/driver.h"
#include "support/opencl.h"

enum { BLOCK = 64 };

grid probe_rows(int width, int64_t count) {
    return grid_zeros(grid_shape(ATX_F64, width, 1, SIZES(count)));
}

/* Which of the two probes makes the call. */
static bool is_in_filters(const probe *p) { return p->call >= FILTER_CALLS; }

/* The build puts the kernels beside the program. */
static const char *path_of(const probe *p, const char *suffix) {
    static char path[PATH_MAX + 16];
    const char *folder = program_path();
    snprintf(path, sizeof path, "%.*s/%s.%s", (int)(strrchr(folder, '/') - folder), folder,
             is_in_filters(p) ? "filters" : "probe", suffix);
    return path;
}

static bool is_newer_than_the_suite(const char *path) {
    struct stat file, suite;
    return stat(path, &file) == 0 && stat(program_path(), &suite) == 0 &&
           file.st_mtime >= suite.st_mtime;
}

/* A kernel of every call would take ptxas many minutes, so nvcc builds each at its first use, with
 * its defaults. The result stays beside the program. */
static void *build_on_cuda(const probe *p) {
    char cubin[PATH_MAX + 32], command[5 * sizeof cubin + 256];
    const char *source = path_of(p, "cl");
    snprintf(cubin, sizeof cubin, "%s.%d.cubin", source, p->call);
    snprintf(command, sizeof command,
             "nvcc -cubin -x cu -arch=native -DONLY_CALL=%d -I\"$(dirname '%s')/include\" '%s' "
             "-o '%s'.$$ && mv '%s'.$$ '%s'",
             p->call, source, source, cubin, cubin, cubin);
    const unsigned seconds_left = watchdog_set(600);
    /* NOLINTNEXTLINE(cert-env33-c) */
    const bool is_built = is_newer_than_the_suite(cubin) || system(command) == 0;
    watchdog_set(seconds_left);
    void *module = NULL, *kernel = NULL;
    CHECK(is_built, "nvcc, which must be on the path, did not build %s", source);
    if (is_built && CU(module_load_file(&module, cubin)))
        CU(module_function(&kernel, module, "probe_kernel"));
    return kernel;
}

static void probe_on_cuda(probe p) {
    static void *kernels[PROBE_CALLS];
    void *kernel = kernels[p.call] = kernels[p.call] ? kernels[p.call] : build_on_cuda(&p);
    if (kernel && CU(context_wait()) &&
        CU(launch(kernel, p.count / BLOCK + 1, 1, 1, BLOCK, 1, 1, 0, NULL, (void *[]){&p}, NULL)))
        CU(context_wait());
}

#if TESTS_HAVE_OPENCL
static cl_kernel build_probe(const target *t, const probe *p, const char *options) {
    cl_kernel kernel = NULL;
    FILE *file = fopen(path_of(p, "cl"), "r");
    char *source = NULL;
    const unsigned seconds_left = watchdog_set(600);
    if (file && getdelim(&source, &(size_t){0}, 0, file) > 0)
        kernel = kernel_from(t->device, source, options, "probe_kernel");
    if (file)
        fclose(file);
    watchdog_set(seconds_left);
    free(source);
    return kernel;
}

/* A GPU builds each call inline, as users do. PoCL would take too long, so a CPU shares one compact
 * program, but for a call that PoCL 3.1 miscompiles there. */
static cl_kernel opencl_probe(const target *t, const probe *p) {
    static cl_kernel compact[2], each[PROBE_CALLS][ATX_MAX_RANK + 1];
    cl_device_type type = 0;
    char options[64];
    CL(clGetDeviceInfo(cl.device, CL_DEVICE_TYPE, sizeof type, &type, NULL));
    const bool is_inline =
        !(type & CL_DEVICE_TYPE_CPU) || (p->call == TYPED_SPLINE && p->rank == 1);
    cl_kernel *kernel = is_inline ? &each[p->call][p->rank] : &compact[is_in_filters(p)];
    snprintf(options, sizeof options, "-DONLY_CALL=%d -DONLY_RANK=%d", p->call, p->rank);
    if (!*kernel)
        *kernel = build_probe(t, p, is_inline ? options : NULL);
    return *kernel;
}

static void probe_on_opencl(const target *t, probe p) {
    cl_kernel kernel = opencl_probe(t, &p);
    if (!CHECK(kernel, "the probe's .cl file is missing, or does not build"))
        return;
    const char *const arrays[] = {(const char *)p.numbers, (const char *)p.results};
    cl_mem buffers[3] = {clCreateBuffer(cl.context, CL_MEM_COPY_HOST_PTR, sizeof p, &p, NULL)};
    for (int i = 0; i < COUNT(arrays); i++) {
        int64_t offset = 0;
        cl_mem whole = buffer_at(arrays[i], &offset);
        const size_t bytes = sizeof(double) * p.count * (i ? p.width : PROBE_NUMBERS(p.rank));
        buffers[1 + i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                           &(cl_buffer_region){offset, bytes}, NULL);
    }
    uint32_t index = 0;
    for (; index < COUNT(buffers); index++)
        CL(clSetKernelArg(kernel, index, sizeof(void *), &buffers[index]));
    if (CHECK_OK(atx_opencl_set_view_buffers(kernel, &index, &p.views[0])) &&
        CHECK_OK(atx_opencl_set_view_buffers(kernel, &index, &p.views[1])) &&
        CHECK_OK(atx_opencl_set_surface(kernel, &index, &p.surface)))
        run_kernel(kernel, p.count);
    for (int i = 0; i < COUNT(buffers); i++)
        CL(clReleaseMemObject(buffers[i]));
}
#endif

bool run_probe_on_host(const target *t, const probe *p) {
    if (is_in_filters(p))
        return t->flag == ON_VECTORS ? filters_fused(p) : filters_plain(p);
    return t->flag == ON_VECTORS ? probe_fused(p) : probe_plain(p);
}

bool run_probe(const target *t, probe p, const grid *numbers, grid *results) {
    const placement place = {.memory = target_memory(t)};
    buffer in = buffer_create(numbers, place), out = buffer_create(results, place);
    p.numbers = in.array.data;
    p.results = out.array.data;
    p.count = (int)numbers->size[0];
    bool exact = true;
    if (!t->gpu)
        exact = run_probe_on_host(t, &p);
    else if (t->flag == ON_CUDA)
        probe_on_cuda(p);
#if TESTS_HAVE_OPENCL
    else
        probe_on_opencl(t, p);
#endif
    CHECK(exact || t->flag == ON_SCALAR, "a build with FMA is not exact");
    grid_free(results);
    *results = buffer_read(&out);
    buffer_free(&in);
    buffer_free(&out);
    return exact;
}
