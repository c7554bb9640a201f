/* A chain of maps, from a tuple of tuples. */
#include "extension.h"

static int ask_python(const callback *own, int64_t count, double *const *positions) {
    PyObject *views = PyTuple_New(own->rank);
    for (int a = 0; views && a < own->rank; a++) {
        PyObject *view = PyMemoryView_FromMemory((char *)positions[a],
                                                 (Py_ssize_t)sizeof(double) * count, PyBUF_WRITE);
        if (!view || PyTuple_SetItem(views, a, view) < 0)
            Py_CLEAR(views);
    }
    PyObject *result = views ? PyObject_CallObject(own->function, views) : NULL;
    Py_XDECREF(views);
    Py_XDECREF(result);
    return result == NULL;
}

/* It runs on any of the library's threads. */
static int call_back(void *user, int64_t count, double *const *positions) {
    callback *own = user;
    const PyGILState_STATE state = PyGILState_Ensure();
    const int failed = own->error[0] || ask_python(own, count, positions);
    if (failed && !own->error[0])
        PyErr_Fetch(&own->error[0], &own->error[1], &own->error[2]);
    PyErr_Clear();
    PyGILState_Release(state);
    return failed;
}

static bool read_matrix(PyObject *value, int rank, int64_t layers, atx_map *map) {
    Py_ssize_t count;
    const int64_t wanted = (int64_t)(rank + (map->kind == ATX_MAP_PERSPECTIVE)) * (rank + 1) *
                           (map->per_layer ? layers : 1);
    return (map->matrix = copy_floats(value, &count)) &&
           (count == wanted || RAISE(PyExc_ValueError, "the matrix has %zd numbers, and needs %lld",
                                     count, (long long)wanted));
}

static bool read_map(PyObject *given, int rank, int64_t layers, atx_map *map, callback *own) {
    PyObject *value;
    if (!PyArg_ParseTuple(given, "iO|ipp", &map->kind, &value, &map->coords, &map->per_layer,
                          &map->stepwise))
        return false;
    switch (map->kind) {
    case ATX_MAP_AFFINE:
    case ATX_MAP_PERSPECTIVE: return read_matrix(value, rank, layers, map);
    case ATX_MAP_FIELD:
    case ATX_MAP_DISPLACEMENT: return to_texture(value, &map->field);
    case ATX_MAP_FORMULA: return PyArg_Parse(value, "s", &map->formula);
    case ATX_MAP_CALLBACK:
        *own = (callback){.function = value, .rank = rank};
        map->callback = call_back;
        map->user = own;
        return true;
    default: return true;
    }
}

bool chain_read(PyObject *maps, int rank, int64_t layers, chain *read) {
    const Py_ssize_t count = PyTuple_Size(maps);
    read->count = 0;
    read->map[0] = ATX_MAP(.kind = ATX_MAP_IDENTITY);
    if (count > ATX_MAX_CHAIN)
        return RAISE(PyExc_ValueError, "there are %zd maps, and a chain holds %d", count,
                     ATX_MAX_CHAIN);
    for (Py_ssize_t i = 0; i < count; i++) {
        read->map[i] = ATX_MAP(.next = i + 1 < count ? &read->map[i + 1] : NULL);
        read->callback[read->count++] = (callback){0};
        if (!read_map(PyTuple_GetItem(maps, i), rank, layers, &read->map[i], &read->callback[i]))
            return false;
    }
    return count >= 0;
}

void chain_free(chain *read) {
    for (Py_ssize_t i = 0; i < read->count; i++) {
        PyObject **error = read->callback[i].error;
        PyMem_Free((void *)read->map[i].matrix);
        if (error[0])
            PyErr_Restore(error[0], error[1], error[2]);
    }
}
