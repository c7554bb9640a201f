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
