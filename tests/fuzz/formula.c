/* Any text as a warp's formula. Whatever the positions, a clamped constant must stay constant. */
#include "fuzz.h"

#include <math.h>

static void warp(const char *formula, int rank, atx_type type, atx_coords coords) {
    float texels[8] = {7, 7, 7, 7, 7, 7, 7, 7};
    union {
        float narrow[27];
        double wide[27];
    } out = {0};
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    REQUIRE(works(atx_image_wrap(cpu(), &ATX_ARRAY(.data = texels, .rank = rank, .size = {2, 2, 2}),
                                 NULL, &image)));
    REQUIRE(works(atx_texture_create(image, NULL, &texture)));
    if (works(atx_warp(
            texture, &ATX_MAP(.kind = ATX_MAP_FORMULA, .formula = formula, .coords = coords),
            &ATX_ARRAY(.data = &out, .type = type, .rank = rank, .size = {3, 3, 3}), NULL)))
        for (int i = 0; i < 3; i++) {
            const double value = type == ATX_F32 ? out.narrow[i] : out.wide[i];
            REQUIRE(value == 7 || isnan(value));
        }
    atx_texture_release(texture);
    atx_image_release(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *formula = text_of(data, size);
    for (int rank = 1; rank <= 3; rank++) {
        warp(formula, rank, ATX_F32, ATX_NORMALIZED);
        warp(formula, rank, ATX_F64, ATX_INDEX);
    }
    free(formula);
    return 0;
}
