/* Checks what one precision promises on one device, over all of its cases. */
#include "selftest/promise.h"

#include "selftest/numbers.h"
#include "selftest/reference.h"
#include "selftest/run.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    int cases;
    uint64_t checksum; /* of the portable path's results; 0 if their bits are not promised */
} promises[] = {[ATX_FULL] = {TRIAL_FIRST_FURTHER + 120, 0xBAEB37D1AE8C30DBU},
                [ATX_FAST] = {300, 0},
                [ATX_TEXTURE_UNIT] = {400, 0x428550FFE9982780U}};

/* A result's bits, less what the promise leaves out. */
static uint64_t promised_bits(const trial *test, const trial_outcome *outcome, size_t index,
                              int channel) {
    double value = number_stored(&outcome->values.array, outcome_at(outcome, index), channel);
    if (isnan(value))
        return UINT64_MAX;
    if (value == 0 || (test->sampler.precision == ATX_FULL && fabs(value) < FLT_MIN))
        return 0;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void add_to_checksum(const trial *test, const trial_outcome *outcome, uint64_t *sum) {
    for (size_t i = 0, count = trial_results(test); i < count; i++) {
        for (int c = 0; c < test->result.channels; c++) {
            *sum = (*sum ^ promised_bits(test, outcome, i, c)) * 0x9E3779B97F4A7C15U + 1;
            *sum ^= *sum >> 32;
        }
    }
}

static bool is_within_bound(const trial *test, const trial_outcome *outcome, phrase *fault) {
    for (size_t i = 0, count = trial_results(test); i < count; i++) {
        for (int c = 0; c < test->result.channels; c++) {
            const double value = number_stored(&outcome->values.array, outcome_at(outcome, i), c);
            const expectation wanted = reference_value(test, i, c);
            if (fabs(value - wanted.value) <= wanted.bound)
                continue;
            phrase_add(fault,
                       "result %zu, channel %d, is %.17g, and should be within %.3g of %.17g", i, c,
                       value, wanted.bound, wanted.value);
            return false;
        }
    }
    return true;
}

static bool has_same_bits(const trial *test, const trial_outcome *outcome,
                          const trial_outcome *model, phrase *fault) {
    for (size_t i = 0, count = trial_results(test); i < count; i++) {
        for (int c = 0; c < test->result.channels; c++) {
            if (promised_bits(test, outcome, i, c) == promised_bits(test, model, i, c))
                continue;
            phrase_add(fault, "result %zu, channel %d, is %.17g, and the portable path gives %.17g",
                       i, c, number_stored(&outcome->values.array, outcome_at(outcome, i), c),
                       number_stored(&model->values.array, outcome_at(model, i), c));
            return false;
        }
    }
    return true;
}

static bool agrees_with(atx_device *portable, const trial *test, const trial_outcome *outcome,
                        phrase *fault) {
    trial_outcome model;
    const bool ok =
        trial_run(test, portable, &model) && has_same_bits(test, outcome, &model, fault);
    if (model.error.text[0])
        phrase_add(fault, "the portable path failed: %s", model.error.text);
    grid_free(&model.values);
    return ok;
}

static void note_path(const trial *test, const atx_texture_details *details, verdict *found) {
    const atx_type type = test->texels[0].array.type;
    found->paths[details->last_path]++;
    if (details->path == ATX_PATH_HARDWARE_FILTER)
        found->unit[type].used = true;
    else if (!test->in_place && !test->layers && !found->unit[type].reason.text[0])
        phrase_add(&found->unit[type].reason, "%s", details->reason);
}

static void check_case(const trial *test, atx_device *device, atx_device *portable,
                       uint64_t *checksum, verdict *found) {
    const bool has_bits = promises[test->sampler.precision].checksum != 0;
    trial_outcome outcome;
    const bool ran = trial_run(test, device, &outcome);
    phrase fault = outcome.error;
    if (ran) {
        note_path(test, &outcome.details, found);
        add_to_checksum(test, &outcome, checksum);
    }
    const bool ok =
        ran && (!test->exact || is_within_bound(test, &outcome, &fault)) &&
        (!has_bits || device == portable || agrees_with(portable, test, &outcome, &fault));
    if (!ok && found->failures++ == 0) {
        phrase_add(&found->first_case, "case %d, on the path %s: %s", found->cases,
                   atx_path_name(outcome.details.last_path), trial_text(test).text);
        found->first_fault = fault;
    }
    grid_free(&outcome.values);
}

bool promise_check(atx_precision precision, atx_device *device, atx_device *portable,
                   verdict *found) {
    uint64_t checksum = 0;
    for (*found = (verdict){0}; found->cases < promises[precision].cases; found->cases++) {
        trial test;
        const bool made = trial_make(precision, found->cases, &test);
        if (made)
            check_case(&test, device, portable, &checksum, found);
        trial_free(&test);
        if (!made)
            return false;
    }
    const uint64_t recorded = promises[precision].checksum;
    if (device == portable && recorded != 0 && checksum != recorded && found->failures == 0)
        phrase_add(&found->first_fault,
                   "the results' checksum is %016" PRIX64 ", and a sound build gives %016" PRIX64,
                   checksum, recorded);
    return true;
}
