/* anytex._core: the library's objects and descriptors as handles, and its calls as functions. The
 * Python package checks what users give it; this checks only what memory safety needs. */
#ifndef ANYTEX_PYTHON_EXTENSION_H
#define ANYTEX_PYTHON_EXTENSION_H

#include <Python.h>
#include <anytex/anytex.h>
#include <stdbool.h>

typedef enum handle_kind {
    ARRAY_HANDLE,
    SAMPLER_HANDLE,
    OPTIONS_HANDLE,
    DEVICE_HANDLE,
    IMAGE_HANDLE,
    TEXTURE_HANDLE,
    BATCH_HANDLE
} handle_kind;

/* Each file lists its own functions. */
extern PyMethodDef array_functions[], descriptor_functions[], handle_functions[], call_functions[];
extern PyMethodDef once_functions[], tensor_functions[], matrix_functions[], mapping_functions[];
extern PyMethodDef jit_functions[], glsl_functions[];

/* The calls that read_once can make. */
enum { ONCE_SAMPLE, ONCE_FIXED_POINT, ONCE_WARP, ONCE_RESIZE, ONCE_PREFILTER };

#define POSITIONAL(name)                                                                           \
    { #name, name, METH_VARARGS, NULL }
#define KEYWORDS(name)                                                                             \
    { #name, (PyCFunction)(void (*)(void))(name), METH_VARARGS | METH_KEYWORDS, NULL }
/* The quickest convention, for what every call of a drop-in goes through. */
#define VECTOR(name)                                                                               \
    { #name, (PyCFunction)(void (*)(void))(name), METH_FASTCALL, NULL }
bool has_arguments(Py_ssize_t count, Py_ssize_t wanted);

/* A function that returns false or NULL has set an exception. */
#define RAISE(kind, ...) (PyErr_Format(kind, __VA_ARGS__), false)
bool succeeded(atx_status status);

/* Runs a library call without the GIL, and is whether it succeeded. */
#define WITHOUT_GIL(state, call) ((state) = PyEval_SaveThread(), resume(call, state))
bool resume(atx_status status, PyThreadState *state);

/* Makes the type of handles, once. */
bool create_handle_type(void);

/* A Python object for `pointer` that keeps `owner`, which may be NULL, alive until after `release`.
 * It calls `release` if this fails. */
PyObject *new_handle(handle_kind kind, void *pointer, void (*release)(void *), PyObject *owner);

/* Shows the garbage collector a reference, or NULL, that a handle's `release` will drop. */
void handle_also_holds(PyObject *object, PyObject *held);

void *handle_pointer(PyObject *object, handle_kind kind);

/* Fills `numbers` from a tuple of at most `most`, and returns how many, or -1. */
Py_ssize_t read_integers(PyObject *sequence, int64_t *numbers, Py_ssize_t most);

/* A copy of a sequence of numbers, of a float64 array of any shape, or of the doubles in a `bytes`,
 * for PyMem_Free. */
double *copy_floats(PyObject *sequence, Py_ssize_t *count);

PyObject *tuple_of_integers(const int64_t *numbers, int count);

/* ---- Arrays ---- */

typedef struct held_array {
    atx_array array; /* first, so that the rest can be found from it */
    Py_buffer buffer;
    bool is_layered;
} held_array;

/* Describes a buffer or a DLPack capsule, which must outlive the description. Each axis is a number
 * or None. Close the array whether or not this works. */
bool array_open(PyObject *object, PyObject *channel_axis, bool flips_channels, PyObject *layer_axis,
                held_array *held);
void array_close(held_array *held);

/* Refuses one that is not. */
bool array_is_writable(const held_array *held);

/* DLPack's code for the kind of number that a buffer's format names, or -1. */
int code_of_format(const char *format);

/* The channels in a sample of these texels. */
int64_t channels_of_samples(const atx_array *texels);

/* ---- Converters for "O&". Those of arrays and options take None for NULL. ---- */

int to_input(PyObject *object, void *array);
int to_output(PyObject *object, void *array);
int to_sampler(PyObject *object, void *sampler);
int to_options(PyObject *object, void *options);
int to_part(PyObject *object, void *part);
int to_image(PyObject *object, void *image);
int to_texture(PyObject *object, void *texture);

/* Whether the last axis of an array that a converter gave counts layers. */
bool array_is_layered(const atx_array *array);

/* Refuses a sampler whose lists would be read past their ends. */
bool sampler_fits(const atx_sampler *sampler, int rank, const int64_t *size, int64_t channels);

/* What an image's handle holds. */
typedef struct held_image {
    atx_image *image;
    int32_t rank;
    int64_t size[ATX_MAX_RANK], channels;
} held_image;

/* ---- Batch calls ---- */

typedef struct running_call {
    atx_options options;
    PyThreadState *state;
    double next_check; /* 0 until the library first asks */
} running_call;

/* Gives up the GIL, and sets the options to run signal handlers now and then. */
void call_start(running_call *c);

/* Takes the GIL back, and gives None if the call succeeded. */
PyObject *call_finish(const running_call *c, atx_status status);

/* OpenCV's maps in fixed point: whole positions, and 5 bits of fraction for each axis, or NULL. */
typedef struct fixed_point {
    const atx_array *cells, *fractions;
    bool rounds; /* halves go up to whole positions */
} fixed_point;

/* Reads a tuple of those three, which must outlive the maps. */
bool fixed_point_read(PyObject *given, const atx_array *values, fixed_point *maps);
atx_status fixed_point_sample(const atx_device *device, atx_texture *texture,
                              const fixed_point *maps, const atx_array *values,
                              const atx_options *options);

/* ---- Maps ---- */

typedef struct callback {
    PyObject *function;
    int rank;
    PyObject *error[3]; /* the first exception that it raised */
} callback;

typedef struct chain {
    atx_map map[ATX_MAX_CHAIN];
    callback callback[ATX_MAX_CHAIN];
    Py_ssize_t count;
} chain;

/* Reads a tuple of (kind, value[, coords, per_layer, stepwise]), which must outlive the chain. Free
 * it whether or not this works. */
bool chain_read(PyObject *maps, int rank, int64_t layers, chain *read);

/* Raises a callback's exception, if there is one. */
void chain_free(chain *read);

#endif
