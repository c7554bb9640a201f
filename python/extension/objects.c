/* Between the library's values and Python's objects: errors, capsules and lists of numbers. */
#include "extension.h"

bool succeeded(atx_status status) {
    if (status == ATX_OK || PyErr_Occurred()) /* a signal's handler may have raised */
        return status == ATX_OK;
    PyErr_SetString(status == ATX_ERROR_NO_MEMORY ? PyExc_MemoryError
                    : status == ATX_ERROR_DEVICE  ? PyExc_RuntimeError
                                                  : PyExc_ValueError,
                    atx_last_error());
    return false;
}

bool resume(atx_status status, PyThreadState *state) {
    PyEval_RestoreThread(state);
    return succeeded(status);
}

typedef struct tenancy {
    void (*release)(void *);
    PyObject *owner;
} tenancy;

static void end_capsule(PyObject *capsule) {
    tenancy *own = PyCapsule_GetContext(capsule);
    own->release(PyCapsule_GetPointer(capsule, PyCapsule_GetName(capsule)));
    Py_XDECREF(own->owner);
    PyMem_Free(own);
}

PyObject *new_capsule(const char *name, void *pointer, void (*release)(void *), PyObject *owner) {
    tenancy *own = PyMem_Malloc(sizeof *own);
    PyObject *capsule = own ? PyCapsule_New(pointer, name, end_capsule) : PyErr_NoMemory();
    if (!own || !capsule) {
        release(pointer);
        PyMem_Free(own);
        return NULL;
    }
    *own = (tenancy){release, Py_XNewRef(owner)};
    (void)PyCapsule_SetContext(capsule, own);
    return capsule;
}

Py_ssize_t read_integers(PyObject *sequence, int64_t *numbers, Py_ssize_t most) {
    const Py_ssize_t count = PyTuple_Size(sequence);
    if (count > most)
        PyErr_Format(PyExc_ValueError, "%zd axes are too many; the most is %zd", count, most);
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        numbers[i] = PyLong_AsLongLong(PyTuple_GetItem(sequence, i));
    return PyErr_Occurred() ? -1 : count;
}

double *copy_floats(PyObject *sequence, Py_ssize_t *count) {
    *count = PySequence_Size(sequence);
    double *numbers = *count < 0 ? NULL : PyMem_Calloc((size_t)*count + 1, sizeof *numbers);
    if (!numbers)
        return *count < 0 ? NULL : (double *)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < *count; i++) {
        PyObject *item = PySequence_GetItem(sequence, i);
        numbers[i] = item ? PyFloat_AsDouble(item) : -1;
        Py_XDECREF(item);
        if (numbers[i] == -1 && PyErr_Occurred()) {
            PyMem_Free(numbers);
            return NULL;
        }
    }
    return numbers;
}

PyObject *tuple_of_integers(const int64_t *numbers, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers[i]);
        if (!number || PyTuple_SetItem(tuple, i, number) < 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}
