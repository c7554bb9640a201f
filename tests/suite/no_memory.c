/* Fails each of the library's allocations in turn. The suite is linked so that they come here. */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "support/scene.h"

static atomic_long asked, doomed = -1, held;

static bool is_refused(void) { return atomic_fetch_add(&asked, 1) == doomed; }
static void *counted(void *memory) {
    held += memory != NULL;
    return memory;
}

#define WRAP(result, name, parameters)                                                             \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters

WRAP(void *, malloc, (size_t bytes)) { return is_refused() ? NULL : counted(__real_malloc(bytes)); }
WRAP(void *, calloc, (size_t count, size_t bytes)) {
    return is_refused() ? NULL : counted(__real_calloc(count, bytes));
}
WRAP(void *, realloc, (void *memory, size_t bytes)) {
    if (is_refused())
        return NULL;
    return memory ? __real_realloc(memory, bytes) : counted(__real_realloc(NULL, bytes));
}
WRAP(int, posix_memalign, (void **memory, size_t alignment, size_t bytes)) {
    const int result = is_refused() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
    held += result == 0;
    return result;
}
WRAP(void, free, (void *memory)) {
    held -= memory != NULL;
    __real_free(memory);
}
WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *how, void *(*function)(void *), void *argument)) {
    return is_refused() ? EAGAIN : __real_pthread_create(thread, how, function, argument);
}

enum { SIDE = 24, POINTS = 100, LARGE_SIDE = 300, CALLS = 13 };

typedef struct {
    float small[CALLS][SIDE * SIDE * SIDE], large[LARGE_SIDE * LARGE_SIDE];
} results;

static int refusals;

/* A call may do without what it was refused. If it fails, it must work when it is tried again. */
#define ATTEMPT(call)                                                                              \
    do {                                                                                           \
        const bool is_ahead = asked <= doomed;                                                     \
        atx_status status = (call);                                                                \
        if (status != ATX_OK && is_ahead && asked > doomed) {                                      \
            refusals++;                                                                            \
            CHECK(status == ATX_ERROR_NO_MEMORY && strstr(atx_last_error(), "memory"),             \
                  "%s gave %d: %s", #call, status, atx_last_error());                              \
            status = (call);                                                                       \
        }                                                                                          \
        CHECK(status == ATX_OK, "%s: %s", #call, atx_last_error());                                \
    } while (0)

static atx_array cube(float *data) {
    return ATX_ARRAY(.data = data, .rank = 3, .size = {SIDE, SIDE, SIDE});
}
static atx_array list(float *data, int channels) {
    return ATX_ARRAY(.data = data, .rank = 1, .size = {POINTS}, .channels = channels);
}
#define AT(array) ((atx_array[]){array})

static void use_volume(atx_device *device, float *numbers, results *got) {
    const atx_array points = list(numbers, 3), weights = list(numbers, 1);
    const double matrix[] = {2, 0.5, 0, 0, 0, 2, 0, 1, 0.25, 0, 2, 0};
    const atx_map affine = ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = matrix);
    double knots[SIDE];
    for (int i = 0; i < SIDE; i++)
        knots[i] = i * i;
    atx_image *image = NULL, *level = NULL;
    atx_texture *plain = NULL, *spline = NULL, *uneven = NULL;
    float(*out)[SIDE * SIDE * SIDE] = got->small;
    ATTEMPT(atx_image_create(device, AT(cube(numbers)),
                             &ATX_IMAGE_OPTIONS(.levels = ATX_ALL_LEVELS, .scattered = 1), &image));
    ATTEMPT(atx_texture_create(image, NULL, &plain));
    ATTEMPT(atx_texture_create(image, &ATX_SAMPLER(.filter = ATX_SPLINE), &spline));
    ATTEMPT(atx_image_update(image, NULL, AT(cube(numbers + 1)), NULL));
    ATTEMPT(atx_image_read(image, NULL, AT(cube(out[0])), NULL));
    ATTEMPT(atx_sample(spline, &points, AT(list(out[1], 1)), NULL));
    ATTEMPT(atx_sample_lod(plain, &points, &weights, AT(list(out[2], 1)), NULL));
    ATTEMPT(atx_sample_grad(plain, &points, AT(list(numbers, 9)), AT(list(out[3], 1)), NULL));
    ATTEMPT(atx_warp(plain, &affine, AT(cube(out[4])), NULL));
    ATTEMPT(atx_warp(plain,
                     &ATX_MAP(.kind = ATX_MAP_FORMULA, .formula = "u*v, v, w", .next = &affine),
                     AT(cube(out[5])), NULL));
    ATTEMPT(atx_gradient(plain, &points, NULL, AT(list(out[6], 3)), NULL));
    ATTEMPT(
        atx_adjoint(spline, &points, &weights, AT(cube(out[7])), &ATX_OPTIONS(.deterministic = 1)));
    ATTEMPT(atx_point_adjoint(plain, &points, &weights, AT(list(out[8], 3)), NULL));
    ATTEMPT(atx_resize(plain, &ATX_ARRAY(.data = out[9], .rank = 3, .size = {7, 40, 5}), NULL));
    ATTEMPT(atx_image_level(image, 1, &level));
    ATTEMPT(
        atx_texture_create(level, &ATX_SAMPLER(.coords = ATX_GRID, .knots = {knots + 2}), &uneven));
    ATTEMPT(atx_sample(uneven, &points, AT(list(out[10], 1)), NULL));
    atx_texture_release(uneven);
    atx_texture_release(spline);
    atx_texture_release(plain);
    atx_image_release(level);
    atx_image_release(image);
}

static void use_picture_and_table(atx_device *device, float *numbers, results *got) {
    atx_image *picture = NULL, *table = NULL;
    atx_texture *colours = NULL, *entries = NULL;
    const atx_array texels = ATX_ARRAY(.data = numbers, .type = ATX_SRGB8, .order = ATX_ORDER_BGRA,
                                       .rank = 2, .size = {41, 30});
    atx_array smaller = texels;
    smaller.data = got->small[11];
    smaller.size[0] = 17;
    ATTEMPT(atx_image_create(device, &texels, &ATX_IMAGE_OPTIONS(.levels = 3), &picture));
    ATTEMPT(atx_texture_create(picture, NULL, &colours));
    ATTEMPT(atx_resize(colours, &smaller, NULL));
    smaller.data = got->large; /* enough work to start threads */
    smaller.size[0] = smaller.size[1] = LARGE_SIDE;
    ATTEMPT(atx_warp(colours, NULL, &smaller, NULL));
    ATTEMPT(atx_image_create(device, &ATX_ARRAY(.data = numbers, .rank = 4, .size = {5, 6, 7, 8}),
                             NULL, &table));
    ATTEMPT(atx_texture_create(table, NULL, &entries));
    ATTEMPT(atx_sample(entries, AT(list(numbers, 4)), AT(list(got->small[12], 1)), NULL));
    atx_texture_release(entries);
    atx_texture_release(colours);
    atx_image_release(table);
    atx_image_release(picture);
}

/* A GPU takes too long to open each time. */
static void use_everything(const target *t, float *numbers, results *got) {
    atx_device *device = t->device;
    if (!t->gpu)
        ATTEMPT(target_open(t, false, &device));
    use_volume(device, numbers, got);
    use_picture_and_table(device, numbers, got);
    if (!t->gpu)
        atx_device_release(device);
}

static void any_allocation_may_fail(const target *t) {
    grid numbers = grid_zeros(grid_shape(ATX_F32, 1, 1, SIZES(SIDE * SIDE * SIDE + 1)));
    results *expected = allocate(sizeof *expected), *got = allocate(sizeof *got);
    rng r = {1};
    for (int64_t i = 0; i < grid_values(&numbers); i++)
        grid_set(&numbers, i, random_real(&r, 0, SIDE));
    use_everything(t, (float *)numbers.bytes, expected);
    const long before = held;
    refusals = 0;
    for (long number = 0, reached = 1; reached; number++) {
        context_set("allocation %ld fails", number);
        memset(got, 0, sizeof *got);
        asked = 0;
        doomed = number;
        use_everything(t, (float *)numbers.bytes, got);
        reached = asked > doomed;
        doomed = -1;
        CHECK_TRUE(memcmp((char *)got, (char *)expected, sizeof *got) == 0);
        if (!CHECK(held <= before, "%ld blocks have leaked", held - before))
            break;
    }
    CHECK(refusals > 20, "only %d calls were refused", refusals);
    free(got);
    free(expected);
    grid_free(&numbers);
}

const test no_memory_tests[] = {
    TEST(any_allocation_may_fail, ON_ALL),
    {0},
};
