/* Interop with a program's own OpenCL code; docs/opencl.md is the guide. This header needs none of
 * OpenCL's, and its pointers are OpenCL's own types. */
#ifndef ANYTEX_OPENCL_H
#define ANYTEX_OPENCL_H

#include "anytex/anytex.h"

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier) */
typedef struct _cl_command_queue *atx_cl_queue;
typedef struct _cl_mem *atx_cl_mem;
typedef struct _cl_program *atx_cl_program;
typedef struct _cl_kernel *atx_cl_kernel;
/* NOLINTEND(bugprone-reserved-identifier) */

/* Opens a device that works in the context of the caller's in-order queue, and by default on that
 * queue. It retains both. */
ATX_API atx_status atx_opencl_device_adopt(atx_cl_queue queue, atx_device **device);

/* The device's default queue, from which clGetCommandQueueInfo gives its context. It is not
 * retained for the caller. */
ATX_API atx_status atx_opencl_queue(const atx_device *device, atx_cl_queue *queue);

/* Gives the address that stands for a buffer's first byte, as the `data` of an array in ATX_DEVICE
 * memory. Add bytes to it as to any pointer. The host cannot read it. It is valid until the buffer
 * is destroyed, and does not keep the buffer alive. Ask once: each call costs a few bytes until
 * then. */
ATX_API atx_status atx_opencl_address(atx_cl_mem buffer, void **address);

/* The reverse. `offset` may be NULL. */
ATX_API atx_status atx_opencl_buffer(const void *address, atx_cl_mem *buffer, int64_t *offset);

/* ---- Your own kernels ---- */

/* Gives anytex/kernel.h as one text of OpenCL C 1.2, to put before your source. It is never freed.
 */
ATX_API atx_status atx_opencl_source(const char **source);

/* Builds your source, in which `#include <anytex/kernel.h>` needs no file, through the library's
 * cache on disk. `options` are clBuildProgram's, or NULL. Release the program yourself. After a
 * failure, atx_last_error has the start of the compiler's log. */
ATX_API atx_status atx_opencl_build(atx_device *device, const char *source, const char *options,
                                    atx_cl_program *program);

/* Each sets the arguments of ATX_VIEW_PARAMETERS or ATX_SURFACE_PARAMETERS, from number `*index`
 * on, and if it succeeds moves `*index` past them. */
#define atx_opencl_set_view(kernel, index, view)                                                   \
    atx_opencl_set_view_in(kernel, index, ATX_VIEW_LAYOUT, view)
#define atx_opencl_set_surface(kernel, index, surface)                                             \
    atx_opencl_set_surface_in(kernel, index, ATX_VIEW_LAYOUT, surface)
ATX_API atx_status atx_opencl_set_view_in(atx_cl_kernel kernel, uint32_t *index, int32_t layout,
                                          const struct atx_view *view);
ATX_API atx_status atx_opencl_set_surface_in(atx_cl_kernel kernel, uint32_t *index, int32_t layout,
                                             const struct atx_surface *surface);

/* The same for ATX_VIEW_BUFFERS alone, where the view itself travels in a buffer of yours. */
#define atx_opencl_set_view_buffers(kernel, index, view)                                           \
    atx_opencl_set_view_buffers_in(kernel, index, ATX_VIEW_LAYOUT, view)
ATX_API atx_status atx_opencl_set_view_buffers_in(atx_cl_kernel kernel, uint32_t *index,
                                                  int32_t layout, const struct atx_view *view);

#ifdef __cplusplus
}
#endif

#endif
