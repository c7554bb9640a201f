/* The calls of anytex/opencl.h for a program's own kernels. */
#include <stdlib.h>

#include "opencl/kernel.h"
#include "opencl/source.h"

atx_status atx_opencl_source(const char **source) {
    static _Atomic(char *) kept;
    ATX_NEED(source, "the address of a pointer");
    char *made = atomic_load(&kept) ? NULL : atx_source_expanded("#include <anytex/kernel.h>\n"),
         *none = NULL;
    if (made && !atomic_compare_exchange_strong(&kept, &none, made))
        free(made);
    *source = atomic_load(&kept);
    return *source ? ATX_OK : ATX_OUT_OF_MEMORY("the source of kernel.h");
}

atx_status atx_opencl_build(atx_device *device, const char *source, const char *options,
                            atx_cl_program *program) {
    ATX_NEED(program, "the address of a cl_program");
    *program = NULL;
    ATX_NEED(source, "OpenCL C");
    atx_cl_queue queue = NULL;
    ATX_TRY(atx_opencl_queue(device, &queue));
    return atx_cl_build(device->state, source, options ? options : "", program);
}

static atx_status set(atx_cl_kernel kernel, uint32_t *index, size_t bytes, const void *value,
                      const char *macro) {
    ATX_NEED(kernel, "a cl_kernel");
    ATX_NEED(index, "the address of an argument's number");
    ATX_TRY(atx_cl_start());
    if (ATX_CL(SetKernelArg, kernel, *index, bytes, value) != ATX_OK)
        return ATX_BAD("the kernel's argument %u is not of %s (%s); check *index", *index, macro,
                       atx_last_error());
    ++*index;
    return ATX_OK;
}

atx_status atx_opencl_set_view_buffers(atx_cl_kernel kernel, uint32_t *index,
                                       const atx_view *view) {
    ATX_NEED(view, "a view");
    atx_cl_mem buffers[ATX_VIEW_BUFFER_COUNT];
    atx_cl_view_buffers(view, buffers);
    if (!buffers[0] && atx_key_is_on_device(view->key))
        return ATX_BAD("view does not read a living OpenCL buffer; take it from a texture on an "
                       "OpenCL device");
    for (int i = 0; i < ATX_VIEW_BUFFER_COUNT; i++)
        ATX_TRY(set(kernel, index, sizeof(void *), &buffers[i], "ATX_VIEW_BUFFERS"));
    return ATX_OK;
}

atx_status atx_opencl_set_view(atx_cl_kernel kernel, uint32_t *index, const atx_view *view) {
    ATX_NEED(view, "a view");
    ATX_TRY(set(kernel, index, sizeof *view, view, "ATX_VIEW_PARAMETERS"));
    return atx_opencl_set_view_buffers(kernel, index, view);
}

atx_status atx_opencl_set_surface(atx_cl_kernel kernel, uint32_t *index,
                                  const atx_surface *surface) {
    ATX_NEED(surface, "a surface");
    atx_cl_mem buffer = atx_cl_buffer_of(surface->texels);
    if (!buffer && atx_key_is_on_device(surface->key))
        return ATX_BAD(
            "surface is not in a living OpenCL buffer; take it from an image on an OpenCL device");
    ATX_TRY(set(kernel, index, sizeof *surface, surface, "ATX_SURFACE_PARAMETERS"));
    return set(kernel, index, sizeof(void *), &buffer, "ATX_SURFACE_PARAMETERS");
}
