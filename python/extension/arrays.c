/* Describes a buffer or a DLPack tensor as an atx_array, with no copy. */
#include "extension.h"

#include <string.h>
#ifndef _WIN32
#include <sys/mman.h>
#endif

#include "dlpack.h"

enum { MOST_AXES = ATX_MAX_RANK + 1, NO_AXIS = -1 };

/* The axes in the caller's order. */
typedef struct layout {
    int count;
    int64_t size[MOST_AXES], stride[MOST_AXES];
} layout;

static bool find_type(int code, int bits, atx_type *type) {
    static const struct {
        int code, bits;
        atx_type type;
    } types[] = {{DL_FLOAT, 32, ATX_F32}, {DL_FLOAT, 64, ATX_F64},   {DL_UINT, 8, ATX_U8},
                 {DL_FLOAT, 16, ATX_F16}, {DL_BFLOAT, 16, ATX_BF16}, {DL_INT, 8, ATX_I8},
                 {DL_UINT, 16, ATX_U16},  {DL_INT, 16, ATX_I16},     {DL_UINT, 32, ATX_U32},
                 {DL_INT, 32, ATX_I32},   {DL_BOOL, 8, ATX_U8}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (types[i].code == code && types[i].bits == bits) {
            *type = types[i].type;
            return true;
        }
    return RAISE(PyExc_TypeError, "the array must hold floats of up to 64 bits or integers of up "
                                  "to 32, in this machine's byte order");
}

static bool check_axes(int count) {
    return count <= MOST_AXES ||
           RAISE(PyExc_ValueError, "the array has %d axes; the most is %d, and the channels", count,
                 ATX_MAX_RANK);
}

int code_of_format(const char *format) {
    format += *format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>');
    if (!format[0] || format[1])
        return -1;
    return strchr("efd", *format)     ? DL_FLOAT
           : strchr("bhil", *format)  ? DL_INT
           : strchr("BHIL?", *format) ? DL_UINT
                                      : -1;
}

static bool read_buffer(PyObject *object, held_array *held, layout *axes) {
    Py_buffer *buffer = &held->buffer;
    if (PyObject_GetBuffer(object, buffer, PyBUF_RECORDS_RO) < 0 || !check_axes(buffer->ndim) ||
        !find_type(code_of_format(buffer->format), 8 * (int)buffer->itemsize, &held->array.type))
        return false;
    held->array.data = buffer->buf;
    for (axes->count = 0; axes->count < buffer->ndim; axes->count++) {
        axes->size[axes->count] = buffer->shape[axes->count];
        axes->stride[axes->count] = buffer->strides[axes->count];
    }
    return true;
}

/* The capsule is kept and not consumed, so its own destructor frees the tensor. */
static bool read_tensor(PyObject *capsule, held_array *held, layout *axes) {
    const dl_tensor *tensor = PyCapsule_GetPointer(capsule, DLPACK_CAPSULE);
    if (!tensor || !check_axes(tensor->ndim) ||
        !find_type(tensor->lanes == 1 ? tensor->code : -1, tensor->bits, &held->array.type))
        return false;
    const bool on_gpu = tensor->device_type == DL_CUDA || tensor->device_type == DL_CUDA_MANAGED;
    if (!on_gpu && tensor->device_type != DL_CPU && tensor->device_type != DL_CUDA_HOST)
        return RAISE(PyExc_TypeError, "the array is neither on the CPU nor on a CUDA device");
    held->array.memory = on_gpu ? ATX_DEVICE : ATX_HOST;
    held->array.data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    axes->count = tensor->ndim;
    uint64_t packed = 1;
    for (int a = tensor->ndim; a-- > 0; packed *= (uint64_t)tensor->shape[a]) {
        axes->size[a] = tensor->shape[a];
        /* Some CuPy releases give a negative stride as a huge one, which this brings back. */
        axes->stride[a] = (int64_t)((tensor->strides ? (uint64_t)tensor->strides[a] : packed) *
                                    (tensor->bits / 8));
    }
    return true;
}

static bool read_axis(PyObject *given, int count, int *axis) {
    const long number = given == Py_None ? 0 : PyLong_AsLong(given);
    if (number == -1 && PyErr_Occurred())
        return false;
    *axis = given == Py_None ? NO_AXIS : (int)(number < 0 ? number + count : number);
    return given == Py_None || (number >= -count && number < count) ||
           RAISE(PyExc_ValueError, "axis %ld is out of range for an array of %d axes", number,
                 count);
}

static bool add_axis(atx_array *array, int64_t size, int64_t stride) {
    if (array->rank == ATX_MAX_RANK)
        return RAISE(PyExc_ValueError, "the array has more than %d axes beside the channels",
                     ATX_MAX_RANK);
    array->size[array->rank] = size;
    array->stride[array->rank++] = stride;
    return true;
}

/* The caller's last axis is x, and the layers come after the rest. */
static bool arrange(const layout *axes, int channel, int layer, bool flips, atx_array *array) {
    for (int a = axes->count; a-- > 0;)
        if (a != channel && a != layer && !add_axis(array, axes->size[a], axes->stride[a]))
            return false;
    if (layer != NO_AXIS && !add_axis(array, axes->size[layer], axes->stride[layer]))
        return false;
    if (channel != NO_AXIS) {
        if (axes->size[channel] == 0)
            return RAISE(PyExc_ValueError, "the array has no channels: axis %d is empty", channel);
        array->channels = axes->size[channel];
        array->channel_stride = flips ? -axes->stride[channel] : axes->stride[channel];
        if (flips && array->data)
            array->data = (char *)array->data + (array->channels - 1) * axes->stride[channel];
    }
    return array->rank > 0 || add_axis(array, 1, 0);
}

/* Another type and order must take the same bytes. */
static bool reinterpret(atx_array *array, atx_type type, atx_order order) {
    const bool is_packed = atx_format_channels(type, ATX_ORDER_STORED) > 0;
    if (atx_type_size(type) != atx_type_size(array->type) || (is_packed && array->channels != 1))
        return RAISE(PyExc_TypeError, "the format %s needs items of %d bytes%s",
                     atx_type_name(type) ? atx_type_name(type) : "given", atx_type_size(type),
                     is_packed ? ", and no channel axis" : "");
    array->type = type;
    array->order = order;
    if (is_packed)
        array->channels = array->channel_stride = 0;
    return true;
}

bool array_open(PyObject *object, PyObject *channel_axis, bool flips_channels, PyObject *layer_axis,
                held_array *held) {
    layout axes = {0};
    int channel, layer;
    held->array = ATX_ARRAY(.channels = 1, .strided = 1);
    held->buffer.obj = NULL;
    held->buffer.readonly = false;
    held->is_layered = layer_axis != Py_None;
    return (PyCapsule_CheckExact(object) ? read_tensor : read_buffer)(object, held, &axes) &&
           read_axis(channel_axis, axes.count, &channel) &&
           read_axis(layer_axis, axes.count, &layer) &&
           arrange(&axes, channel, layer, flips_channels, &held->array);
}

void array_close(held_array *held) {
    if (held->buffer.obj)
        PyBuffer_Release(&held->buffer);
}

int64_t channels_of_samples(const atx_array *texels) {
    const int stored = atx_format_channels(texels->type, ATX_ORDER_STORED);
    return texels->order ? 4 : stored ? stored : texels->channels;
}

static void release_array(void *held) {
    array_close(held);
    PyMem_Free(held);
}

static held_array *new_array(void) {
    held_array *held = PyMem_Calloc(1, sizeof *held);
    return held ? held : (held_array *)PyErr_NoMemory();
}

static PyObject *array(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *object, *given_channel = Py_None, *given_layer = Py_None;
    int flips = 0, type = -1, order = ATX_ORDER_STORED;
    if (!PyArg_ParseTuple(args, "O|OpOii", &object, &given_channel, &flips, &given_layer, &type,
                          &order))
        return NULL;
    held_array *held = new_array();
    if (!held)
        return NULL;
    if (!array_open(object, given_channel, flips, given_layer, held) ||
        !reinterpret(&held->array, type < 0 ? held->array.type : type, order)) {
        release_array(held);
        return NULL;
    }
    PyObject *made = new_handle(ARRAY_HANDLE, held, release_array, object);
    if (made)
        handle_also_holds(made, held->buffer.obj);
    return made;
}

/* A view of other arrays, which `owner` holds. */
static PyObject *derived(const atx_array *like, const atx_array *from, PyObject *owner) {
    held_array *held = new_array();
    if (!held)
        return NULL;
    held->array = *like;
    held->buffer.readonly = ((const held_array *)from)->buffer.readonly;
    return new_handle(ARRAY_HANDLE, held, release_array, owner);
}

static PyObject *as_channels(PyObject *module, PyObject *args) {
    (void)module;
    const atx_array *first, *second;
    if (!PyArg_ParseTuple(args, "O&O&", to_input, &first, to_input, &second))
        return NULL;
    if (!first || !second || first->type != second->type || first->memory != second->memory ||
        first->channels != 1 || memcmp(first->size, second->size, sizeof first->size) != 0 ||
        memcmp(first->stride, second->stride, sizeof first->stride) != 0)
        return PyErr_Format(PyExc_ValueError, "the two arrays must be laid out alike");
    atx_array both = *first;
    both.channels = 2;
    both.channel_stride = (int64_t)((uintptr_t)second->data - (uintptr_t)first->data);
    return derived(&both, first, args);
}

static PyObject *same_memory(PyObject *module, PyObject *args) {
    (void)module;
    const atx_array *one, *other;
    if (!PyArg_ParseTuple(args, "O&O&", to_input, &one, to_input, &other))
        return NULL;
    return PyBool_FromLong(one && other && memcmp(one, other, sizeof *one) == 0);
}

/* For a new, dense array. NumPy asks the same for its own, as it makes the first touch far quicker.
 */
static PyObject *prefer_huge_pages(PyObject *module, PyObject *args) {
    (void)module;
    unsigned long long address, bytes;
    if (!PyArg_ParseTuple(args, "KK", &address, &bytes))
        return NULL;
#ifdef MADV_HUGEPAGE
    const unsigned long long huge = 2 << 20, skipped = -address % huge;
    if (bytes >= 2 * huge) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        (void)madvise((void *)(uintptr_t)(address + skipped), (bytes - skipped) / huge * huge,
                      MADV_HUGEPAGE);
#endif
    Py_RETURN_NONE;
}

bool array_is_writable(const held_array *held) {
    return !held->buffer.readonly ||
           RAISE(PyExc_ValueError, "the array to be written is read-only");
}

int to_input(PyObject *object, void *array) {
    const atx_array **found = array;
    *found = object == Py_None ? NULL : handle_pointer(object, ARRAY_HANDLE);
    return object == Py_None || *found;
}

int to_output(PyObject *object, void *array) {
    if (!to_input(object, array))
        return false;
    const held_array *held = *(const held_array **)array;
    return !held || array_is_writable(held);
}

bool array_is_layered(const atx_array *array) { return ((const held_array *)array)->is_layered; }

PyMethodDef array_functions[] = {POSITIONAL(array),
                                 POSITIONAL(as_channels),
                                 POSITIONAL(same_memory),
                                 POSITIONAL(prefer_huge_pages),
                                 {0}};
