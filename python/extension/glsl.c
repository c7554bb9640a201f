/* The calls of anytex/glsl.h, for a texture and its sampler. */
#include "extension.h"

#include <anytex/glsl.h>

typedef struct request {
    atx_array texels;
    const atx_sampler *sampler;
    atx_glsl_options options;
} request;

/* The arguments are (texture, sampler, slices[, name, has_binding, binding, set]). */
static bool read_request(PyObject *args, request *r) {
    atx_texture *texture;
    atx_texture_details details = ATX_TEXTURE_DETAILS();
    atx_glsl_options *options = &r->options;
    *options = ATX_GLSL_OPTIONS(.name = NULL);
    if (!PyArg_ParseTuple(args, "O&O&p|spii", to_texture, &texture, to_sampler, &r->sampler,
                          &options->slices, &options->name, &options->has_binding,
                          &options->binding, &options->set) ||
        !succeeded(atx_texture_info(texture, &details)) ||
        !sampler_fits(r->sampler, details.rank, details.size, details.channels))
        return false;
    options->layered = details.layers > 0;
    r->texels = ATX_ARRAY(.type = details.type, .rank = details.rank + options->layered,
                          .channels = details.order == ATX_ORDER_STORED ? details.channels : 0,
                          .order = details.order);
    for (int a = 0; a < r->texels.rank; a++)
        r->texels.size[a] = a < details.rank ? details.size[a] : details.layers;
    return true;
}

static PyObject *glsl_source(PyObject *module, PyObject *args) {
    (void)module;
    request r;
    char *source;
    if (!read_request(args, &r) ||
        !succeeded(atx_glsl_source(&r.texels, r.sampler, &r.options, &source)))
        return NULL;
    PyObject *text = PyUnicode_FromString(source);
    atx_glsl_release(source);
    return text;
}

/* The fields of `GlslInfo`. */
static PyObject *glsl_info(PyObject *module, PyObject *args) {
    (void)module;
    request r;
    atx_glsl_details d = ATX_GLSL_DETAILS();
    if (!read_request(args, &r) || !succeeded(atx_glsl_info(&r.texels, r.sampler, &r.options, &d)))
        return NULL;
    return Py_BuildValue("siNIIIII(III)iii(iii)", atx_type_name(d.type), d.channels,
                         PyBool_FromLong(d.hardware_filter), d.gl_target, d.gl_internal_format,
                         d.gl_format, d.gl_type, d.gl_filter, d.gl_wrap[0], d.gl_wrap[1],
                         d.gl_wrap[2], d.vk_view_type, d.vk_format, d.vk_filter,
                         d.vk_address_mode[0], d.vk_address_mode[1], d.vk_address_mode[2]);
}

PyMethodDef glsl_functions[] = {POSITIONAL(glsl_source), POSITIONAL(glsl_info), {0}};
