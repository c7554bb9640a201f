/* The module: its functions, its version, some constants, and a dictionary of each kind of name. */
#include "extension.h"

#include "anytex/kernel.h"

static bool add_names(PyObject *module, const char *kind, const char *(*name_of)(int)) {
    PyObject *numbers = PyDict_New();
    bool ok = numbers;
    for (int value = 0; ok && name_of(value); value++) {
        PyObject *number = PyLong_FromLong(value);
        ok = number && PyDict_SetItemString(numbers, name_of(value), number) == 0;
        Py_XDECREF(number);
    }
    ok = ok && PyModule_AddObjectRef(module, kind, numbers) == 0;
    Py_XDECREF(numbers);
    return ok;
}

#define ADD_NUMBER(module, name) (PyModule_AddIntConstant(module, #name, ATX_##name) == 0)

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "anytex._core"};
    PyObject *module = create_handle_type() ? PyModule_Create(&definition) : NULL;
    if (module && PyModule_AddFunctions(module, array_functions) == 0 &&
        PyModule_AddFunctions(module, descriptor_functions) == 0 &&
        PyModule_AddFunctions(module, handle_functions) == 0 &&
        PyModule_AddFunctions(module, call_functions) == 0 &&
        PyModule_AddFunctions(module, once_functions) == 0 &&
        PyModule_AddFunctions(module, tensor_functions) == 0 &&
        PyModule_AddFunctions(module, matrix_functions) == 0 &&
        PyModule_AddFunctions(module, mapping_functions) == 0 &&
        PyModule_AddFunctions(module, jit_functions) == 0 &&
        PyModule_AddFunctions(module, glsl_functions) == 0 &&
        PyModule_AddIntMacro(module, ONCE_SAMPLE) == 0 &&
        PyModule_AddIntMacro(module, ONCE_FIXED_POINT) == 0 &&
        PyModule_AddIntMacro(module, ONCE_WARP) == 0 &&
        PyModule_AddIntMacro(module, ONCE_RESIZE) == 0 &&
        PyModule_AddIntMacro(module, ONCE_PREFILTER) == 0 &&
        PyModule_AddStringConstant(module, "VERSION", atx_version()) == 0 &&
        add_names(module, "TYPES", atx_type_name) && add_names(module, "ORDERS", atx_order_name) &&
        add_names(module, "FILTERS", atx_filter_name) &&
        add_names(module, "ADDRESSES", atx_address_name) &&
        add_names(module, "ENDS", atx_ends_name) &&
        add_names(module, "MISSING", atx_missing_name) &&
        PyModule_AddIntConstant(module, "PER_AXIS", ATX_PER_AXIS) == 0 &&
        add_names(module, "TIES", atx_ties_name) && add_names(module, "COORDS", atx_coords_name) &&
        add_names(module, "PRECISIONS", atx_precision_name) &&
        add_names(module, "MAP_KINDS", atx_map_kind_name) && ADD_NUMBER(module, MAX_RANK) &&
        ADD_NUMBER(module, ALL_LEVELS) && ADD_NUMBER(module, ANTIALIAS_ON) &&
        ADD_NUMBER(module, ANTIALIAS_OFF) && ADD_NUMBER(module, CAUSE_SPLINE_TEXEL) &&
        ADD_NUMBER(module, SPAN_PREFIX) && ADD_NUMBER(module, SPAN_AXIS) &&
        ADD_NUMBER(module, SPAN_TEXEL))
        return module;
    Py_XDECREF(module);
    return NULL;
}
