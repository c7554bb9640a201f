/* Textures of more than 2^32 texels. Only their last corner is written, so the host's copy takes
 * next to no memory, and it must read as a texture of that corner alone does. */
#include <string.h>

#include "support/judge.h"

enum { CORNER = 40, RESULT = 24, POINTS = 1000 };

static const int64_t sizes[][ATX_MAX_RANK] = {{70001, 69997}, {2040, 2000, 1100}};

/* Positions are in quarters, which float32 holds at any of these sizes. */
static void draw_in_corner(scene *s, bool is_warp) {
    const int rank = s->texels.rank;
    rng r = {3};
    if (is_warp) {
        scene_set_output(s, SIZES(RESULT, RESULT, RESULT), ATX_F32);
        double *row = scene_add(s, ATX_MAP_AFFINE, ATX_INDEX)->matrix;
        for (int axis = 0; axis < rank; axis++, row += rank + 1) {
            row[axis] = 1;
            row[(axis + 1) % rank] = 0.25;
            row[rank] = 12.5;
        }
        return;
    }
    grid points = grid_zeros(grid_shape(ATX_F32, rank, 1, SIZES(POINTS)));
    for (int64_t i = 0; i < grid_values(&points); i++)
        grid_set(&points, i, (double)random_int(&r, 16, 4 * CORNER + 8) / 4);
    scene_set_points(s, points, ATX_F32);
}

static void check_corner(atx_image *image, const grid *corner, const int64_t *offset,
                         atx_filter filter, bool is_warp) {
    const int rank = corner->rank;
    scene *s = scene_new();
    s->texels = grid_crop(corner, SIZES(0), corner->size);
    s->sampler = ATX_SAMPLER(.filter = filter, .coords = ATX_INDEX);
    draw_in_corner(s, is_warp);
    context_set("rank %d, %s, %s", rank, atx_filter_name(filter), is_warp ? "a warp" : "points");
    grid expected = scene_run(&reference, s, NULL), got = grid_zeros(expected);
    for (int64_t i = 0; !is_warp && i < grid_values(&s->points); i++)
        grid_set(&s->points, i, grid_get(&s->points, i) + (double)offset[i % rank]);
    for (int axis = 0; axis < rank; axis++)
        s->step[0].matrix[axis * (rank + 1) + rank] += (double)offset[axis];
    const atx_array output = grid_array(&got), points = grid_array(&s->points);
    const atx_map map = ATX_MAP(.kind = ATX_MAP_AFFINE, .matrix = s->step[0].matrix);
    atx_texture *texture = NULL;
    if (CHECK_OK(atx_texture_create(image, &s->sampler, &texture)) &&
        CHECK_OK(is_warp ? atx_warp(texture, &map, &output, NULL)
                         : atx_sample(texture, &points, &output, NULL)))
        grid_check_same(&got, &expected, "the corner alone");
    atx_texture_release(texture);
    grid_free(&got);
    grid_free(&expected);
    scene_free(s);
}

static void check_huge(const target *t, int rank, bool is_wrapped) {
    static const atx_filter filters[] = {ATX_LINEAR, ATX_NEAREST, ATX_CATMULL_ROM};
    grid whole = grid_shape(ATX_U8, 1, rank, sizes[rank - 2]);
    grid corner =
        grid_random(grid_shape(ATX_U8, 1, rank, SIZES(CORNER, CORNER, CORNER)), &(rng){1});
    int64_t offset[ATX_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        offset[axis] = whole.size[axis] - CORNER;
    whole.bytes = pages_reserve(grid_bytes(&whole));
    pages_open(whole.bytes, grid_bytes(&whole));
    if (CHECK_TRUE(grid_element(&whole, offset) > (int64_t)1 << 32)) {
        grid_paste(&whole, offset, &corner);
        const atx_array texels = grid_array(&whole);
        atx_image *image = NULL;
        const atx_status status =
            (is_wrapped ? atx_image_wrap : atx_image_create)(t->device, &texels, NULL, &image);
        if (status == ATX_ERROR_NO_MEMORY)
            check_skip("memory", atx_last_error());
        else if (CHECK_OK(status))
            for (int i = 0; i < 2 * COUNT(filters); i++)
                check_corner(image, &corner, offset, filters[i / 2], i % 2);
        atx_image_release(image);
    }
    pages_free(whole.bytes, grid_bytes(&whole));
    grid_free(&corner);
}

static void a_huge_wrapped_image_reads_its_last_corner(const target *t) {
    check_huge(t, 2, true);
    check_huge(t, 3, true);
}

static void a_huge_owned_image_reads_its_last_corner(const target *t) {
    if (machine_memory_bytes() < (uint64_t)16 << 30) {
        check_skip("memory", "the machine has less than 16 GiB");
        return;
    }
    check_huge(t, 2, false);
    check_huge(t, 3, false);
}

const test huge_tests[] = {
    TEST(a_huge_wrapped_image_reads_its_last_corner, ON_CPU),
    TEST(a_huge_owned_image_reads_its_last_corner, ON_VECTORS | ON_GPU),
    {0},
};
