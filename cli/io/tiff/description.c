/* The text in a TIFF's first page that arranges its pages. */
#include "io/tiff/description.h"

#include "base/units.h"
#include "io/tiff/ome.h"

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

/* ---- ImageJ: lines of key=value ---- */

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

static void read_imagej(const char *text, const float *resolution, tiff_stack *stack) {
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

/* The value of a key of the outermost object, or "". */
static const char *json_value(const char *text, const char *key) {
    for (int depth = 0; *text; text += *text != '\0') {
        depth += (*text == '{') - (*text == '}');
        if (*text != '"')
            continue;
        const char *start = ++text;
        while (*text && *text != '"')
            text += *text == '\\' && text[1] ? 2 : 1;
        const size_t length = (size_t)(text - start);
        if (depth == 1 && strlen(key) == length && strncmp(start, key, length) == 0 && *text &&
            text[1] == ':')
            return text + 2 + strspn(text + 2, " ");
    }
    return "";
}

/* Returns the count of a list of numbers, or 0 if there is none or it is too long. */
static int json_list(const char *value, double *numbers, int most) {
    for (int count = 0; count < most && *value == (count ? ',' : '[');) {
        char *end;
        numbers[count++] = strtod(value + 1, &end);
        value = end + strspn(end, " ");
        if (*value == ']')
            return count;
    }
    return 0;
}

/* The axes, the fastest first. */
typedef struct json_axes {
    int64_t size[ATX_MAX_RANK + 2];
    char letter[ATX_MAX_RANK + 2];
    int count;
} json_axes;

static bool read_json_axes(const char *text, json_axes *axes) {
    double sizes[ATX_MAX_RANK + 1];
    const int count = json_list(json_value(text, "shape"), sizes, ATX_MAX_RANK + 1);
    const char *letters = json_value(text, "axes");
    const bool is_named = *letters == '"' && strcspn(letters + 1, "\"") == (size_t)count;
    *axes = (json_axes){.count = count};
    for (int i = 0; i < count; i++) {
        if (!stack_takes_size(sizes[count - 1 - i]))
            return false;
        axes->size[i] = (int64_t)sizes[count - 1 - i];
        axes->letter[i] = (char)(is_named ? letters[count - i] : 'Q');
    }
    return count > 0;
}

static bool starts_as_page(const int64_t *sizes, const atx_array *page) {
    return sizes[0] == page->size[0] && (sizes[1] ? sizes[1] : 1) == page->size[1];
}

/* A page's own samples are the fastest axis, or the one after y if they lie in planes. */
static bool drop_samples(json_axes *axes, const atx_array *page) {
    const bool is_plain = starts_as_page(axes->size, page);
    if (is_plain && page->channels == 1)
        return true;
    const bool is_first = axes->size[0] == page->channels && starts_as_page(axes->size + 1, page);
    if (!is_first && !(is_plain && axes->size[2] == page->channels))
        return false;
    for (int i = is_first ? 0 : 2; i < axes->count; i++) {
        axes->size[i] = axes->size[i + 1];
        axes->letter[i] = axes->letter[i + 1];
    }
    axes->count--;
    return true;
}

static void read_json(const char *text, tiff_stack *stack) {
    json_axes axes;
    stack->may_be_unlisted = *json_value(text, "truncated") == 't';
    if (!read_json_axes(text, &axes) || !drop_samples(&axes, &stack->shape.array) ||
        axes.count > ATX_MAX_RANK) {
        if (stack->may_be_unlisted)
            stack->doubt = "its description has planes with no page of their own, in a shape "
                           "that is not understood, so those are not read";
        return;
    }
    stack_arrange(stack, axes.letter + 2, axes.size + 2);
    if (axes.count <= 2) {
        stack->shape.array.rank = axes.count;
        stack->shape.layered = axes.letter[1] == 'T';
    }
    double spacing[WORLD_AXES];
    if (json_list(json_value(text, "spacing_mm"), spacing, WORLD_AXES) == WORLD_AXES)
        stack_set_spacing(stack, spacing);
    stack_set_interval(stack, strtod(json_value(text, "layer_seconds"), NULL));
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
    else
        ome_read(text, &stack);
    return stack;
}

tiff_description description_write(const grid *shape, bool is_compressed) {
    tiff_description made = {0};
    (suits_imagej(shape, is_compressed) ? write_imagej : write_json)(shape, &made);
    return made;
}
