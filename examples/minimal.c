/* The smallest use of the library: reads a 2x2 picture at its middle, and prints 25.
 * Build it with: cc minimal.c -lanytex */
#include <anytex/anytex.h>
#include <stdio.h>

int main(void) {
    uint8_t picture[2][2] = {{10, 20}, {30, 40}};
    float middle[2] = {1, 1}, value = 0;
    atx_array texels = ATX_ARRAY(.data = picture, .type = ATX_U8, .rank = 2, .size = {2, 2});
    atx_array points = ATX_ARRAY(.data = middle, .rank = 1, .size = {1}, .channels = 2);
    atx_array values = ATX_ARRAY(.data = &value, .rank = 1, .size = {1});

    atx_device *device = NULL;
    atx_image *image = NULL;
    atx_texture *texture = NULL;
    int failed = atx_device_open("auto", &device) != ATX_OK ||
                 atx_image_create(device, &texels, NULL, &image) != ATX_OK ||
                 atx_texture_create(image, NULL, &texture) != ATX_OK ||
                 atx_sample(texture, &points, &values, NULL) != ATX_OK;
    if (failed)
        fprintf(stderr, "%s\n", atx_last_error());
    else
        printf("%g\n", value);

    atx_texture_release(texture);
    atx_image_release(image);
    atx_device_release(device);
    return failed;
}
