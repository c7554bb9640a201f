/* What the formats of pictures share. */
#include "io/picture.h"

#include <inttypes.h>

bool picture_can_hold(const write_target *target, const grid *shape) {
    const atx_array *array = &shape->array;
    const char *name = target->format->name;
    bool flat = array->rank >= 2 && grid_bytes(shape) > 0;
    for (int axis = 2; axis < array->rank; axis++)
        flat = flat && array->size[axis] == 1;
    if (!flat) {
        bool maybe_colour = array->rank == 3 && shape->axes == AXES_ALL_SPATIAL;
        return FAIL("%s: %s holds a 2-D picture, and this is %d-D (%s); write .npy, .tif or .nii%s",
                    target->path, name, array->rank, grid_size_text(shape).text,
                    maybe_colour ? ", or add --channels if the input's last axis is colour" : "");
    }
    return array->channels <= 4 || FAIL("%s: %s holds 1 to 4 channels, not %" PRId64 "; write .npy",
                                        target->path, name, array->channels);
}

static void flip(atx_array *array, int axis) {
    array->data = (char *)array->data + (array->size[axis] - 1) * array->stride[axis];
    array->stride[axis] = -array->stride[axis];
}

static void transpose(grid *values) {
    const grid was = *values;
    for (int axis = 0; axis < 2; axis++) {
        values->array.size[axis] = was.array.size[1 - axis];
        values->array.stride[axis] = was.array.stride[1 - axis];
        values->place.to_world.m[axis][axis] = was.place.to_world.m[1 - axis][1 - axis];
    }
}

void picture_turn_upright(grid *values, unsigned orientation) {
    enum { FLIP_X = 1, FLIP_Y = 2, SWAP = 4, CODES = 9 };
    static const int turns[CODES] = {
        [2] = FLIP_X,        [3] = FLIP_X | FLIP_Y,        [4] = FLIP_Y,       [5] = SWAP,
        [6] = SWAP | FLIP_X, [7] = SWAP | FLIP_X | FLIP_Y, [8] = SWAP | FLIP_Y};
    const int turn = orientation < CODES ? turns[orientation] : 0;
    if (turn & SWAP)
        transpose(values);
    if (turn & FLIP_X)
        flip(&values->array, 0);
    if (turn & FLIP_Y)
        flip(&values->array, 1);
}
