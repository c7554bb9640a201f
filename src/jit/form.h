/* A view's form as one number, and the way back from that to constants. */
#ifndef ANYTEX_JIT_FORM_H
#define ANYTEX_JIT_FORM_H

#include "anytex/kernel.h"

/* A form's fields, as (lowest bit, bits). A change here needs a new ATX_VIEW_LAYOUT. */
#define FORM_KEY 0, 32
#define FORM_COORDS 32, 3
#define FORM_STORAGE 35, 3
#define FORM_EXTRAS 38, 6
#define FORM_ADDRESS(a) 44 + 3 * (a), 3 /* of the first three axes */
#define FORM_CHANNELS 53, 4             /* as stored, or 0 for more than FORM_MOST_CHANNELS */
#define FORM_SWIZZLED 57, 1
#define FORM_AS_UNIT 58, 1
#define FORM_FROM_ONE 59, 1 /* the first three axes are a grid of indexes that count from 1 */
#define FORM_LAYERED 60, 1
#define FORM_RULES 61, 1 /* one of the first three axes has any */
#define FORM_MOST_CHANNELS 8

ATX_FN atx_i32 field_of(atx_u64 form, int lowest, int bits) {
    return (atx_i32)(form >> lowest & (((atx_u64)1 << bits) - 1));
}

ATX_FN atx_u64 as_field(atx_i32 value, int lowest, int bits) {
    return ((atx_u64)value & (((atx_u64)1 << bits) - 1)) << lowest;
}

ATX_FN void know_axis(atx_view_axis *axis, atx_u64 form, int a) {
    axis->address = (atx_u8)field_of(form, FORM_ADDRESS(a));
    axis->rules = field_of(form, FORM_RULES) ? axis->rules : 0;
    if (field_of(form, FORM_FROM_ONE)) {
        axis->origin = axis->step = 1;
        axis->grid[0] = axis->grid[2] = 1;
        axis->grid[1] = 0;
    }
}

/* The view of one layer, with all that the form says written over it. Once the copy is in
 * registers, those fields are constants. */
ATX_FN atx_view known_view(const atx_view *given, atx_u64 form, atx_i32 layer) {
    atx_view view = *given;
    view.key = field_of(form, FORM_KEY);
    view.coords = (atx_u8)field_of(form, FORM_COORDS);
    view.storage = (atx_u8)field_of(form, FORM_STORAGE);
    view.extras = (atx_u8)field_of(form, FORM_EXTRAS);
    view.as_texture_unit = (atx_u8)field_of(form, FORM_AS_UNIT);
    view.channels = field_of(form, FORM_CHANNELS) ? field_of(form, FORM_CHANNELS) : view.channels;
    view.swizzle = field_of(form, FORM_SWIZZLED) ? view.swizzle : 0;
    know_axis(&view.axis[0], form, 0);
    know_axis(&view.axis[1], form, 1);
    know_axis(&view.axis[2], form, 2);
    if (field_of(form, FORM_LAYERED))
        atx_view_choose_layer(&view, layer);
    return view;
}

ATX_FN atx_form known_form(const atx_view *view, int order) {
    return atx_typed_form(view, atx_key_rank(view->key), atx_key_named_filter(view->key),
                          atx_key_type(view->key), order);
}

/* The channels of a result, if the form says how many; otherwise 0. */
ATX_FN int known_outputs(atx_u64 form) {
    return field_of(form, FORM_SWIZZLED) ? 4 : field_of(form, FORM_CHANNELS);
}

ATX_FN int outputs_of(const atx_view *view, atx_u64 form) {
    return known_outputs(form) ? known_outputs(form) : view->channels;
}

#endif
