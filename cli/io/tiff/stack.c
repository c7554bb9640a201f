/* How a TIFF's pages make up a grid. */
#include "io/tiff/stack.h"

#include <math.h>
#include <string.h>

void stack_arrange(tiff_stack *stack, const char *letters, const int64_t *sizes) {
    atx_array *array = &stack->shape.array;
    const char *colour = strpbrk(letters, "CS"), *time = strrchr(letters, 'T');
    const int count = (int)strlen(letters), rank = array->rank + count - (colour != NULL);
    stack->shape.layered = time && rank <= WORLD_AXES + 1;
    stack->digits = count;
    stack->pages = 1;
    for (int i = 0; i < count; i++) {
        const bool is_layers = stack->shape.layered && letters + i == time;
        const int axis = letters + i == colour ? -1 : is_layers ? rank - 1 : array->rank++;
        *(axis < 0 ? &stack->channel_pages : &array->size[axis]) = sizes[i];
        stack->digit_axis[i] = axis;
        stack->pages *= (double)sizes[i];
    }
    array->rank = rank;
}

int64_t stack_offset(const tiff_stack *stack, const atx_array *texels, int64_t page) {
    int64_t offset = 0;
    for (int i = 0; i < stack->digits; i++) {
        const int axis = stack->digit_axis[i];
        const int64_t size = axis < 0 ? stack->channel_pages : texels->size[axis];
        offset += page % size * (axis < 0 ? texels->stride[0] / size : texels->stride[axis]);
        page /= size;
    }
    return offset;
}

static bool is_positive(double number) { return number > 0 && isfinite(number); }

void stack_set_spacing(tiff_stack *stack, const double *millimetres) {
    if (is_positive(millimetres[0]) && is_positive(millimetres[1]) && is_positive(millimetres[2]))
        geometry_set(&stack->shape.place, GEOMETRY_SPACING,
                     affine_scaling(millimetres[0], millimetres[1], millimetres[2]));
}

void stack_set_interval(tiff_stack *stack, double seconds) {
    stack->shape.place.layer_step = is_positive(seconds) ? seconds : 0;
}

bool stack_takes_size(double number) {
    return number >= 1 && number <= UINT32_MAX && number == floor(number);
}
