/* The OME-XML in a TIFF's first page. Only the attributes of Pixels and TiffData are read. */
#include "io/tiff/dialects.h"

#include "base/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_AXES = 3 }; /* Z, C and T, in some order */

/* Where the attributes of the next such element start, whatever its namespace; or NULL. */
static const char *find_element(const char *text, const char *name) {
    const size_t length = strlen(name);
    for (const char *at = text; (at = strchr(at, '<'));) {
        at++;
        const size_t prefix = strcspn(at, ":<> \t\r\n");
        at += at[prefix] == ':' ? prefix + 1 : 0;
        if (strncmp(at, name, length) == 0 && isspace((unsigned char)at[length]))
            return at + length;
    }
    return NULL;
}

/* The value of the attribute whose name has these three parts, or "". */
static phrase attribute(const char *element, const char *start, char letter, const char *end) {
    phrase name = {""}, value = {""};
    phrase_add(&name, "%s%.1s%s=", start, &letter, end);
    const size_t length = strlen(name.text);
    for (const char *at = element; *at && !strchr("<>", *at) && !value.text[0]; at++)
        if (isspace((unsigned char)*at) && strncmp(at + 1, name.text, length) == 0) {
            const char *quoted = at + 1 + length;
            if (*quoted)
                phrase_add(&value, "%.*s", (int)strcspn(quoted + 1, "\"'<"), quoted + 1);
        }
    return value;
}

static double number(const char *element, const char *start, char letter) {
    return strtod(attribute(element, start, letter, "").text, NULL);
}

static void read_geometry(const char *pixels, tiff_stack *stack) {
    double spacing[WORLD_AXES];
    for (int axis = 0; axis < WORLD_AXES; axis++) {
        const char letter = "XYZ"[axis];
        const phrase unit = attribute(pixels, "PhysicalSize", letter, "Unit");
        const double size = number(pixels, "PhysicalSize", letter);
        spacing[axis] = (size == 0 && letter == 'Z' ? 1 : size) * unit_millimetres(unit.text, 1e-3);
    }
    stack_set_spacing(stack, spacing);
    const double unit = unit_seconds(attribute(pixels, "TimeIncrement", 0, "Unit").text, 1);
    stack_set_interval(stack, number(pixels, "TimeIncrement", 0) * unit);
}

/* A TiffData element may put any plane on any page. */
static bool follows_order(const char *pixels, const char *letters, const int64_t *sizes) {
    for (const char *data = pixels; (data = find_element(data, "TiffData"));) {
        double page = 0;
        for (size_t i = strlen(letters); i-- > 0;)
            page = page * (double)sizes[i] + number(data, "First", letters[i]);
        if (page != number(data, "IFD", 0))
            return false;
    }
    return true;
}

void ome_read(const char *text, tiff_stack *stack) {
    const char *pixels = find_element(text, "OME") ? find_element(text, "Pixels") : NULL;
    if (!pixels)
        return;
    read_geometry(pixels, stack);
    const phrase order = attribute(pixels, "DimensionOrder", 0, "");
    bool is_known = strlen(order.text) == 2 + PAGE_AXES && strncmp(order.text, "XY", 2) == 0;
    char letters[PAGE_AXES + 1] = "";
    int64_t sizes[PAGE_AXES] = {0};
    for (int i = 0, count = 0; is_known && i < PAGE_AXES; i++) {
        const char letter = order.text[2 + i];
        const double in_page = letter == 'C' ? (double)stack->shape.array.channels : 1;
        const double size = number(pixels, "Size", letter) / in_page;
        is_known = stack_takes_size(size);
        if (is_known && size > 1) {
            letters[count] = letter;
            sizes[count++] = (int64_t)size;
        }
    }
    if (is_known && !find_element(pixels, "Pixels") && follows_order(pixels, letters, sizes))
        stack_arrange(stack, letters, sizes);
    else
        stack->doubt = "its OME description is not of one image with its planes in order, so the "
                       "pages are read as they come";
}
