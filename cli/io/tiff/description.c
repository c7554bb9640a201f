/* The text in a TIFF's first page that arranges its pages. */
#include "io/tiff/description.h"

#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define IMAGEJ "ImageJ="

static bool is_positive(double number) { return number > 0 && isfinite(number); }

static bool is_count(double number) {
    return number >= 1 && number <= UINT32_MAX && number == floor(number);
}

static void set_spacing(geometry *place, const double *spacing) {
    if (is_positive(spacing[0]) && is_positive(spacing[1]) && is_positive(spacing[2]))
        geometry_set(place, GEOMETRY_SPACING, affine_scaling(spacing[0], spacing[1], spacing[2]));
}

/* What follows the key, which `pattern` holds with its punctuation; or "". */
static const char *after(const char *text, const char *pattern) {
    const char *found = strstr(text, pattern);
    return found ? found + strlen(pattern) : "";
}

/* ---- ImageJ: lines of key=value ---- */

static int64_t imagej_count(const char *text, const char *pattern) {
    const double count = strtod(after(text, pattern), NULL);
    return is_count(count) ? (int64_t)count : 1;
}

/* libtiff gives a float, so a spacing of 0.9 would otherwise come back as 0.89999996. */
static double step_of(float resolution) {
    phrase digits = {""};
    phrase_add(&digits, "%.6g", 1 / (double)resolution);
    const double round_step = strtod(digits.text, NULL);
    return fabs(round_step * resolution - 1) < 0x1p-23 ? round_step : 1 / (double)resolution;
}

static void read_imagej_geometry(const char *text, const float *resolution, geometry *place) {
    const double length = unit_millimetres(after(text, "\nunit="), 0);
    const double step = fabs(strtod(after(text, "\nspacing="), NULL));
    const double interval =
        strtod(after(text, "\nfinterval="), NULL) * unit_seconds(after(text, "\ntunit="), 1);
    const double spacing[WORLD_AXES] = {
        step_of(resolution[0]) * length,
        step_of(resolution[1]) * unit_millimetres(after(text, "\nyunit="), length),
        (step > 0 ? step : 1) * unit_millimetres(after(text, "\nzunit="), length)};
    set_spacing(place, spacing);
    place->layer_step = is_positive(interval) ? interval : 0;
}

static void read_imagej(const char *text, const float *resolution, tiff_stack *stack) {
    atx_array *array = &stack->shape.array;
    const int64_t images = imagej_count(text, "\nimages="),
                  frames = imagej_count(text, "\nframes=");
    const int64_t channels = imagej_count(text, "\nchannels=");
    int64_t slices = imagej_count(text, "\nslices=");
    if (channels == 1 && slices == 1 && frames == 1)
        slices = images;
    read_imagej_geometry(text, resolution, &stack->shape.place);
    stack->channel_pages = channels;
    stack->pages = (double)channels * (double)slices * (double)frames;
    stack->may_be_unlisted = (double)images == stack->pages;
    if (slices > 1)
        array->size[array->rank++] = slices;
    if (frames > 1)
        array->size[array->rank++] = frames;
    stack->shape.layered = frames > 1;
}

/* ImageJ takes uncompressed pages to lie end to end, and libtiff puts their headers between. Its
 * text cannot tell an axis of one texel from none. */
static bool suits_imagej(const grid *shape, bool is_compressed) {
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

static void write_imagej(const grid *shape, tiff_description *made) {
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

/* ---- JSON: a shape as NumPy gives it, a letter for each axis, and our spacings ---- */

/* Returns the count of a list of numbers, or 0 if there is none or it is too long. */
static int json_list(const char *value, double *numbers, int most) {
    value += strspn(value, " ");
    for (int count = 0; count < most && *value == (count ? ',' : '[');) {
        char *end;
        numbers[count++] = strtod(value + 1, &end);
        value = end + strspn(end, " ");
        if (*value == ']')
            return count;
    }
    return 0;
}

static bool json_starts(const char *value, const char *start) {
    return strncmp(value + strspn(value, " "), start, strlen(start)) == 0;
}

static void read_json(const char *text, tiff_stack *stack) {
    atx_array array = stack->shape.array;
    double sizes[ATX_MAX_RANK + 1], spacing[WORLD_AXES], pages = 1;
    const bool is_layered = json_starts(after(text, "\"axes\":"), "\"T");
    int rank = json_list(after(text, "\"shape\":"), sizes, ATX_MAX_RANK + 1);
    if (array.channels > 1 && (rank == 0 || sizes[--rank] != (double)array.channels))
        return;
    if (rank == 0 || rank > ATX_MAX_RANK || (rank == 1 && array.size[1] != 1))
        return;
    for (int axis = 0; axis < rank; axis++) {
        const double size = sizes[rank - 1 - axis];
        if (!is_count(size) || (axis < 2 && size != (double)array.size[axis]))
            return;
        array.size[axis] = (int64_t)size;
        pages *= axis < 2 ? 1 : size;
    }
    array.rank = rank;
    stack->shape.array = array;
    stack->shape.layered = is_layered && rank > 1 && rank <= WORLD_AXES + 1;
    stack->pages = pages;
    stack->may_be_unlisted = json_starts(after(text, "\"truncated\":"), "true");
    if (json_list(after(text, "\"spacing_mm\":"), spacing, WORLD_AXES) == WORLD_AXES)
        set_spacing(&stack->shape.place, spacing);
    const double step = strtod(after(text, "\"layer_seconds\":"), NULL);
    stack->shape.place.layer_step = is_positive(step) ? step : 0;
}

static void write_json(const grid *shape, tiff_description *made) {
    const atx_array *array = &shape->array;
    const geometry *place = &shape->place;
    phrase sizes = {""}, axes = {""}, rest = {""};
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        const bool is_layers = shape->layered && axis == array->rank - 1;
        phrase_add(&sizes, "%" PRId64 "%s", array->size[axis], axis ? ", " : "");
        phrase_add(&axes, "%c", is_layers ? 'T' : axis < WORLD_AXES ? "XYZ"[axis] : 'Q');
    }
    if (array->channels > 1) {
        phrase_add(&sizes, ", %" PRId64, array->channels);
        phrase_add(&axes, "S");
    }
    for (int axis = 0; place->kind != GEOMETRY_NONE && axis < WORLD_AXES; axis++)
        phrase_add(&rest, "%s%s%s", axis ? ", " : ", \"spacing_mm\": [",
                   number_text(geometry_spacing(place, axis), false).text,
                   axis + 1 < WORLD_AXES ? "" : "]");
    if (shape->layered && place->layer_step > 0)
        phrase_add(&rest, ", \"layer_seconds\": %s", number_text(place->layer_step, false).text);
    snprintf(made->text, sizeof made->text, "{\"shape\": [%.200s], \"axes\": \"%.16s\"%.200s}",
             sizes.text, axes.text, rest.text);
}

tiff_stack description_read(const char *text, const grid *page, const float *resolution) {
    tiff_stack stack = {.shape = *page, .channel_pages = 1};
    if (strncmp(text, IMAGEJ, strlen(IMAGEJ)) == 0)
        read_imagej(text, resolution, &stack);
    else if (text[0] == '{')
        read_json(text, &stack);
    return stack;
}

tiff_description description_write(const grid *shape, bool is_compressed) {
    tiff_description made = {0};
    (suits_imagej(shape, is_compressed) ? write_imagej : write_json)(shape, &made);
    return made;
}
