/* A program that was built long ago, so it includes no header of ours. Its descriptors end early,
 * and it reads a view of layout 1 by itself, as the inline calls of its time did. Never change what
 * it declares. It prints 25, as examples/minimal.c does. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t struct_size;
    int32_t type;
    void *data;
    int32_t memory, rank;
    int64_t channels, size[8];
} array;

typedef struct {
    uint32_t struct_size;
    int32_t filter, coords;
} sampler;

typedef struct {
    const char *texels;
    int64_t channel_stride;
    struct {
        int64_t stride;
        int32_t size, rest[7];
    } axis[3];
    uint64_t rest[45];
} view;

enum { INDEX = 2, LAYOUT = 1 };

int atx_device_open(const char *name, void **device);
int atx_image_create(void *device, const array *texels, const void *options, void **image);
int atx_texture_create(void *image, const sampler *rules, void **texture);
int atx_sample(void *texture, const array *points, const array *values, const void *options);
int atx_view_bytes(int32_t layout);
int atx_texture_view_in(const void *texture, int32_t layout, view *made);
float atx_sample2(const view *texels, float x, float y);
void atx_texture_release(void *texture);
void atx_image_release(void *image);
void atx_device_release(void *device);
const char *atx_last_error(void);

static float texel(const view *v, int x, int y) {
    float value = 0;
    memcpy(&value, v->texels + x * v->axis[0].stride + y * v->axis[1].stride, sizeof value);
    return value;
}

int main(void) {
    float texels[] = {10, 20, 0, 30, 40, 0}, point[] = {0.5F, 0.5F}, value = 0;
    void *device = NULL, *image = NULL, *texture = NULL;
    view v;
    if (atx_view_bytes(LAYOUT) != sizeof v || atx_device_open("cpu", &device) ||
        atx_image_create(device, &(array){sizeof(array), 0, texels, 0, 2, 1, {3, 2}}, NULL,
                         &image) ||
        atx_texture_create(image, &(sampler){sizeof(sampler), 0, INDEX}, &texture) ||
        atx_sample(texture, &(array){sizeof(array), 0, point, 0, 1, 2, {1}},
                   &(array){sizeof(array), 0, &value, 0, 1, 1, {1}}, NULL) ||
        atx_texture_view_in(texture, LAYOUT, &v)) {
        printf("failed: %s\n", atx_last_error());
        return 1;
    }
    const int view_is_right = v.axis[0].size == 3 && v.axis[1].size == 2 && texel(&v, 1, 1) == 40 &&
                              atx_sample2(&v, point[0], point[1]) == value;
    printf("%g\n", view_is_right ? value : -1);
    atx_texture_release(texture);
    atx_image_release(image);
    atx_device_release(device);
    return 0;
}
