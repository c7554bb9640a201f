/* Runs one case of the self-test on a device, with every array in host memory. */
#ifndef ANYTEX_CLI_SELFTEST_RUN_H
#define ANYTEX_CLI_SELFTEST_RUN_H

#include "selftest/trial.h"

typedef struct trial_outcome {
    grid values;
    atx_texture_details details;
    phrase error; /* empty if every call worked */
} trial_outcome;

/* Whether every call worked. The caller frees `outcome->values`. */
bool trial_run(const trial *test, atx_device *device, trial_outcome *outcome);

/* Where result `index` starts. */
static inline const char *outcome_at(const trial_outcome *outcome, size_t index) {
    const atx_array *values = &outcome->values.array;
    return (const char *)values->data + index * (size_t)values->stride[0];
}

#endif
