/* The library's own kernels: each is built at its first use, and kept until its device closes. */
#ifndef ANYTEX_OPENCL_KERNEL_H
#define ANYTEX_OPENCL_KERNEL_H

#include "opencl/device.h"

/* ---- program.c ---- */

/* The source may include any embedded file. */
atx_status atx_cl_build(const atx_cl_device *cl, const char *source, const char *options,
                        atx_cl_program *program);

/* ---- kernel.c ---- */

/* The kernel named atx_kernel of a source. `registers` limits those of a thread, where that can be
 * done and is not 0. */
atx_status atx_cl_kernel_of(atx_cl_device *cl, const char *source, int registers,
                            atx_built **kernel);

/* The same for a source that serves one kind of job, if a job of so many outputs is worth a build.
 * If not, it gives NULL. It frees the source, which is NULL if there was no memory for it. */
atx_status atx_cl_special_kernel(atx_cl_device *cl, char *source, int registers, int64_t outputs,
                                 atx_built **kernel);

void atx_cl_free_kernels(atx_cl_device *cl);

/* A kernel's arguments are these three, in order. The first two are left out if they have no bytes.
 */
typedef struct atx_arguments {
    const void *value, *constants; /* the second goes as a buffer, as a value may take only 1 KiB */
    size_t value_bytes, constant_bytes;
    const atx_cl_mem *buffers;
    int buffer_count;
} atx_arguments;

/* Makes a block no larger than the kernel takes, and with `tiles` its tile too. */
atx_shape atx_cl_fitted(const atx_built *kernel, atx_shape shape, bool tiles);

/* Launches it on one of a box's pieces. */
atx_status atx_cl_launch(const atx_workspace *w, atx_built *kernel, const atx_shape *shape,
                         const int64_t *size, const atx_arguments *arguments);

#endif
