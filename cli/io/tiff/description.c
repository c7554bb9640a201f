/* Chooses the dialect of a TIFF's description. */
#include "io/tiff/description.h"

#include "io/tiff/dialects.h"

tiff_stack description_read(const char *text, const grid *page, const float *resolution) {
    tiff_stack stack = {.shape = *page, .channel_pages = 1};
    if (is_imagej(text))
        imagej_read(text, resolution, &stack);
    else if (text[0] == '{')
        shaped_read(text, &stack);
    else
        ome_read(text, &stack);
    return stack;
}

tiff_description description_write(const grid *shape, bool is_compressed) {
    tiff_description made = {0};
    (imagej_suits(shape, is_compressed) ? imagej_write : shaped_write)(shape, &made);
    return made;
}
