/* The binary interface: callers built against an older or a newer header. */
#include <string.h>

#include "support/scene.h"

/* These never change but by growing. */
_Static_assert(sizeof(void *) != 8 ||
                   (offsetof(atx_array, channel_stride) == 160 &&
                    offsetof(atx_part, whole) == 136 && offsetof(atx_options, output_part) == 24 &&
                    offsetof(atx_image_options, stream) == 8 &&
                    offsetof(atx_sampler, channel_border) == 56 &&
                    offsetof(atx_map, coords) == 56 &&
                    offsetof(atx_device_details, description) == 48 &&
                    offsetof(atx_texture_details, reason) == 112),
               "a descriptor's layout has changed");

enum { ARRAY, IMAGE_OPTIONS, SAMPLER, MAP, PART, OPTIONS, DESCRIPTORS };
static const char *const names[] = {"array", "image options", "sampler", "map", "part", "options"};

/* A copy of a descriptor with another size, which ends at an unreadable page. Its new bytes are
 * zero, but for the last, which is `tail`. */
static buffer resized(const void *descriptor, size_t old_size, uint32_t size, int tail) {
    grid bytes = grid_zeros(grid_shape(ATX_U8, 1, 1, SIZES(size < 8 ? 8 : size)));
    memcpy(bytes.bytes, descriptor, size < old_size ? size : old_size);
    memcpy(bytes.bytes, &size, sizeof size);
    if (size > old_size)
        bytes.bytes[size - 1] = (unsigned char)tail;
    buffer b = buffer_create(&bytes, (placement){.fence = FENCE_AFTER});
    grid_free(&bytes);
    return b;
}

/* Shifts [2, 8, 4] by half a texel, through calls in which one descriptor has been resized. */
static atx_status shift_with(const target *t, int which, uint32_t size, int tail) {
    float texels[] = {2, 8, 4}, out[2] = {0};
    atx_array array = ATX_ARRAY(.data = texels, .rank = 1, .size = {3});
    atx_image_options image_options = ATX_IMAGE_OPTIONS(.precision = ATX_FULL);
    atx_sampler sampler = ATX_SAMPLER(.address = {ATX_WRAP});
    atx_map map = ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = VALUES(1, 0.5));
    atx_part part = ATX_PART(.rank = 1, .offset = {1}, .whole = {3});
    atx_options options = ATX_OPTIONS(.output_part = &part);
    const void *given[DESCRIPTORS] = {&array, &image_options, &sampler, &map, &part, &options};
    context_set("%s of %u bytes, ending in %d", names[which], size, tail);
    buffer copy = resized(given[which], *(const uint32_t *)given[which], size, tail);
    given[which] = copy.array.data;
    options.output_part = given[PART];

    atx_image *image = NULL;
    atx_texture *texture = NULL;
    atx_status status = atx_image_create(t->device, given[ARRAY], given[IMAGE_OPTIONS], &image);
    if (status == ATX_OK)
        status = atx_texture_create(image, given[SAMPLER], &texture);
    if (status == ATX_OK)
        status = atx_warp(texture, given[MAP], &ATX_ARRAY(.data = out, .rank = 1, .size = {2}),
                          given[OPTIONS]);
    if (status == ATX_OK) {
        bool has_part = which != OPTIONS || size >= sizeof options;
        CHECK_EQUAL(out[0], has_part ? 6 : 5);
        CHECK_EQUAL(out[1], has_part ? 3 : 6);
    }
    atx_texture_release(texture);
    atx_image_release(image);
    buffer_free(&copy);
    return status;
}

static const uint32_t full_size[DESCRIPTORS] = {
    sizeof(atx_array), sizeof(atx_image_options), sizeof(atx_sampler),
    sizeof(atx_map),   sizeof(atx_part),          sizeof(atx_options),
};

static void a_shorter_descriptor_takes_the_defaults(const target *t) {
    static const uint32_t short_size[DESCRIPTORS] = {
        offsetof(atx_array, stride),   offsetof(atx_image_options, stream),
        offsetof(atx_sampler, border), offsetof(atx_map, field),
        offsetof(atx_part, whole[1]),  offsetof(atx_options, source_part),
    };
    for (int which = 0; which < DESCRIPTORS; which++)
        CHECK_OK(shift_with(t, which, short_size[which], 0));
}

static void a_longer_descriptor_works_unless_it_asks_for_more(const target *t) {
    for (int which = 0; which < DESCRIPTORS; which++) {
        CHECK_OK(shift_with(t, which, full_size[which] + 64, 0));
        atx_status status = shift_with(t, which, full_size[which] + 64, 1);
        CHECK(status == ATX_ERROR_ARGUMENT || status == ATX_ERROR_UNSUPPORTED, "status %d", status);
    }
}

static void a_descriptor_without_its_size_is_refused(const target *t) {
    for (int which = 0; which < DESCRIPTORS; which++)
        CHECK_ERROR(shift_with(t, which, 0, 0), ATX_ERROR_ARGUMENT, "struct_size");
}

static void details_are_written_only_as_far_as_their_size(const target *t) {
    scene *s = scene_with_texels(ATX_U16, 1, 2, SIZES(4, 3));
    held_texture held;
    if (hold_texture(t, &s->texels, s->texel_storage, NULL, &held)) {
        const uint32_t sizes[] = {offsetof(atx_texture_details, channels),
                                  sizeof(atx_texture_details) + 64};
        for (int i = 0; i < COUNT(sizes); i++) {
            buffer b = resized(&ATX_TEXTURE_DETAILS(), sizeof(atx_texture_details), sizes[i], 0);
            atx_texture_details *details = b.array.data;
            CHECK_OK(atx_texture_info(held.texture, details));
            CHECK_EQUAL(details->struct_size, sizes[i]);
            CHECK_EQUAL(details->type, ATX_U16);
            buffer_free(&b);
        }
    }
    uint32_t size = offsetof(atx_device_details, description);
    buffer b = resized(&ATX_DEVICE_DETAILS(), sizeof(atx_device_details), size, 0);
    atx_device_details *details = b.array.data;
    CHECK_OK(atx_device_info(t->device, details));
    CHECK_TRUE(details->struct_size == size && strcmp(details->name, t->device_name) == 0);
    buffer_free(&b);
    drop_texture(&held);
    scene_free(s);
}

static void check_initialised(const unsigned char *bytes, uint32_t size, size_t room) {
    CHECK_TRUE(memcmp(bytes, &size, sizeof size) == 0);
    for (size_t i = sizeof size; i < room; i++)
        CHECK(bytes[i] == (i < size ? 0 : 0xff), "byte %zu of %u is 0x%02x", i, size, bytes[i]);
}

static void init_functions_zero_the_size_given(const target *t) {
    (void)t;
#define CHECK_INIT(type)                                                                           \
    for (uint32_t size = sizeof(type) - 8; size <= sizeof(type) + 8; size += 8) {                  \
        type room[2];                                                                              \
        context_set(#type);                                                                        \
        type##_init(memset(room, 0xff, sizeof room), size);                                        \
        check_initialised((unsigned char *)room, size, sizeof room);                               \
    }
    CHECK_INIT(atx_array)
    CHECK_INIT(atx_part)
    CHECK_INIT(atx_options)
    CHECK_INIT(atx_image_options)
    CHECK_INIT(atx_sampler)
    CHECK_INIT(atx_map)
    CHECK_INIT(atx_device_details)
    CHECK_INIT(atx_texture_details)
#undef CHECK_INIT
}

const test descriptor_tests[] = {
    TEST(a_shorter_descriptor_takes_the_defaults, ONCE | ON_GPU),
    TEST(a_longer_descriptor_works_unless_it_asks_for_more, ONCE),
    TEST(a_descriptor_without_its_size_is_refused, ONCE),
    TEST(details_are_written_only_as_far_as_their_size, ONCE),
    TEST(init_functions_zero_the_size_given, ONCE),
    {0},
};
