/* tifffile's description, in JSON: a shape as NumPy gives it, a letter for each axis, and our
 * spacings. */
#include "io/tiff/dialects.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

void shaped_read(const char *text, tiff_stack *stack) {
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

void shaped_write(const grid *shape, tiff_description *made) {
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
