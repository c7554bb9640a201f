/* Checks what one precision promises on one device, over all of its cases. */
#ifndef ANYTEX_CLI_SELFTEST_PROMISE_H
#define ANYTEX_CLI_SELFTEST_PROMISE_H

#include "base/report.h"

enum { TYPE_COUNT = ATX_UNORM2101010 + 1, PATH_COUNT = ATX_PATH_HARDWARE_FILTER + 1 };

typedef struct verdict {
    int cases, failures;
    int paths[PATH_COUNT]; /* the cases that took each */
    phrase first_case, first_fault;
    struct {
        bool used;     /* some case took the path hardware-filter */
        phrase reason; /* of a case that could have, and did not; empty if there is none */
    } unit[TYPE_COUNT];
} verdict;

/* Holds `device` to the float64 reference and to the `portable` CPU device. If the two are one, it
 * is held to a recorded checksum instead. It is false only if there is no memory for a case. */
bool promise_check(atx_precision precision, atx_device *device, atx_device *portable,
                   verdict *found);

#endif
