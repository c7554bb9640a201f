/* ImageJ's description: lines of key=value. */
#include "io/tiff/dialects.h"

#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IMAGEJ "ImageJ="

/* What follows the key, which `pattern` holds with its punctuation; or "". */
static const char *after(const char *text, const char *pattern) {
    const char *found = strstr(text, pattern);
    return found ? found + strlen(pattern) : "";
}

static int64_t imagej_count(const char *text, const char *pattern) {
    const double count = strtod(after(text, pattern), NULL);
    return stack_takes_size(count) ? (int64_t)count : 1;
}

/* libtiff gives a float, so a spacing of 0.9 would otherwise come back as 0.89999996. */
static double step_of(float resolution) {
    phrase digits = {""};
    phrase_add(&digits, "%.6g", 1 / (double)resolution);
    const double round_step = strtod(digits.text, NULL);
    return fabs(round_step * resolution - 1) < 0x1p-23 ? round_step : 1 / (double)resolution;
}

static void read_imagej_geometry(const char *text, const float *resolution, tiff_stack *stack) {
    const double length = unit_millimetres(after(text, "\nunit="), 0);
    const double step = fabs(strtod(after(text, "\nspacing="), NULL));
    const double interval =
        strtod(after(text, "\nfinterval="), NULL) * unit_seconds(after(text, "\ntunit="), 1);
    const double spacing[WORLD_AXES] = {
        step_of(resolution[0]) * length,
        step_of(resolution[1]) * unit_millimetres(after(text, "\nyunit="), length),
        (step > 0 ? step : 1) * unit_millimetres(after(text, "\nzunit="), length)};
    stack_set_spacing(stack, spacing);
    stack_set_interval(stack, interval);
}

/* ImageJ holds signed 16-bit samples as unsigned ones, with a straight line to undo that. */
static void read_imagej_calibration(const char *text, tiff_stack *stack) {
    const char *function = after(text, "\ncf=");
    const double intercept = strtod(after(text, "\nc0="), NULL);
    const bool only_shifts = strtod(function, NULL) == 0 && strtod(after(text, "\nc1="), NULL) == 1;
    if (!*function || !*after(text, "\nc0=") || (only_shifts && intercept == 0))
        return;
    stack->is_signed = only_shifts && intercept == INT16_MIN && stack->shape.array.type == ATX_U16;
    if (!stack->is_signed)
        stack->doubt = "ImageJ's calibration of its values is not applied";
}

bool is_imagej(const char *text) { return strncmp(text, IMAGEJ, strlen(IMAGEJ)) == 0; }

void imagej_read(const char *text, const float *resolution, tiff_stack *stack) {
    static const char *const keys[] = {"\nchannels=", "\nslices=", "\nframes="};
    const int64_t images = imagej_count(text, "\nimages=");
    char letters[] = "Z\0\0";
    int64_t sizes[3] = {images};
    int count = 0;
    for (int i = 0; i < 3; i++)
        if (imagej_count(text, keys[i]) > 1) {
            letters[count] = "CZT"[i];
            sizes[count++] = imagej_count(text, keys[i]);
        }
    stack_arrange(stack, sizes[0] > 1 ? letters : "", sizes);
    stack->may_be_unlisted = (double)images == stack->pages;
    read_imagej_geometry(text, resolution, stack);
    read_imagej_calibration(text, stack);
}

/* ImageJ takes uncompressed pages to lie end to end, and libtiff puts their headers between. Its
 * text cannot tell an axis of one texel from none. */
bool imagej_suits(const grid *shape, bool is_compressed) {
    const atx_array *array = &shape->array;
    const int rank = array->rank - shape->layered;
    bool suits =
        (rank == 2 || rank == 3) && (is_compressed || array->rank == 2) &&
        (array->channels == 1 || (array->channels == 3 && stored_type(array->type) == ATX_U8));
    for (int axis = 2; axis < array->rank; axis++)
        suits = suits && array->size[axis] > 1;
    for (int axis = 0; axis < 2; axis++) /* the resolution is a ratio of 32-bit integers */
        suits = suits && fabs(log10(geometry_spacing(&shape->place, axis))) < 8;
    return suits && (shape->layered || shape->place.kind != GEOMETRY_NONE);
}

void imagej_write(const grid *shape, tiff_description *made) {
    const geometry *place = &shape->place;
    const int64_t frames = grid_layers(shape);
    const int64_t slices = shape->array.rank - shape->layered > 2 ? shape->array.size[2] : 1;
    phrase text = {IMAGEJ "1.11a\n"};
    phrase_add(&text, "images=%" PRId64 "\nslices=%" PRId64 "\n", slices * frames, slices);
    if (shape->layered)
        phrase_add(&text, "frames=%" PRId64 "\nhyperstack=true\n", frames);
    if (shape->layered && place->layer_step > 0)
        phrase_add(&text, "finterval=%s\n", number_text(place->layer_step, false).text);
    if (place->kind != GEOMETRY_NONE) {
        phrase_add(&text, "unit=mm\nspacing=%s\n",
                   number_text(geometry_spacing(place, 2), false).text);
        for (int axis = 0; axis < 2; axis++)
            made->resolution[axis] = 1 / geometry_spacing(place, axis);
    }
    snprintf(made->text, sizeof made->text, "%s", text.text);
}
