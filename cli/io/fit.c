/* Fits a grid to what a format can hold, and says what is lost. */
#include "io/fit.h"

#include "io/raw.h"

#include <inttypes.h>
#include <math.h>

static bool holds_type(const file_format *format, atx_type type) {
    return format->types == EVERY_TYPE || format->types & BIT(stored_type(type));
}

static bool needs_rgb(const file_format *format, const grid *shape) {
    return shape->kind == CHANNELS_CMYK && format->is_picture &&
           !(format->kinds & BIT(CHANNELS_CMYK));
}

static bool needs_flattening(const file_format *format, const grid *shape) {
    return format->lacks_alpha && shape->kind != CHANNELS_CMYK && shape->array.channels % 2 == 0;
}

static bool needs_straight_alpha(const file_format *format, const grid *shape) {
    return shape->kind == CHANNELS_ASSOCIATED && format->kinds & BIT(CHANNELS_COLOUR) &&
           !(format->kinds & BIT(CHANNELS_ASSOCIATED));
}

bool fit_changes_texels(const file_format *format, const grid *shape) {
    return !holds_type(format, shape->array.type) || needs_rgb(format, shape) ||
           needs_flattening(format, shape) || needs_straight_alpha(format, shape);
}

static phrase type_list(const file_format *format) {
    phrase list = {""};
    for (atx_type type = 0; atx_type_name(type); type++)
        if (format->types & BIT(type))
            phrase_add(&list, "%s%s", list.text[0] ? ", " : "", atx_type_name(type));
    return list;
}

bool fit_is_allowed(const write_target *target, const grid *shape) {
    return !target->keeps_type || holds_type(target->format, shape->array.type) ||
           FAIL("%s: %s holds %s, not %s; give one of those as --type, or write another format",
                target->path, target->format->name, type_list(target->format).text,
                atx_type_name(stored_type(shape->array.type)));
}

/* Makes `values` the new grid. */
static bool replace(grid *values, grid *made, bool ok) {
    grid_free(values);
    *values = *made;
    return ok;
}

static bool retype(const char *path, atx_type type, grid *values) {
    grid made = grid_shape(values);
    made.array.type = type;
    if (!grid_allocate(&made, path))
        return false;
    if (type != values->array.type)
        return replace(values, &made, array_convert(&values->array, &made.array));
    array_gather(&values->array, 0, (size_t)array_items(&made.array), made.array.data);
    return replace(values, &made, true);
}

/* Divides colour by alpha. It works in floats, so that the way back rounds and clips. */
static bool straighten(const char *path, grid *values) {
    atx_array *array = &values->array;
    const atx_type type = array->type;
    const double opaque = type_is_float(type) ? 1 : type_highest(type);
    const int64_t channels = array->channels, items = array_items(array);
    array->type = stored_type(type);
    if (!retype(path, blend_type(type), values))
        return false;
    for (int64_t first = 0; first < items; first += channels) {
        char *at = (char *)array->data + first * array->channel_stride;
        double texel[4];
        numbers_load(at, array->channel_stride, array->type, (size_t)channels, texel);
        for (int64_t c = 0; c + 1 < channels && texel[channels - 1] > 0; c++) {
            const double colour = texel[c] * opaque / texel[channels - 1];
            if (array->type == ATX_F64)
                ((double *)at)[c] = colour;
            else
                ((float *)at)[c] = (float)colour;
        }
    }
    const bool ok = retype(path, stored_type(type), values);
    array->type = type;
    values->kind = CHANNELS_COLOUR;
    return ok;
}

/* ---- Pictures, which hold u8 and perhaps u16 ---- */

static void put_level(grid *picture, int64_t item, double level) {
    const double white = type_highest(picture->array.type);
    level = nearbyint(level > 0 ? fmin(level, white) : 0);
    if (white == 255)
        ((uint8_t *)picture->array.data)[item] = (uint8_t)level;
    else
        ((uint16_t *)picture->array.data)[item] = (uint16_t)level;
}

/* Finds the values that become black and white, and the type. Whole numbers are kept if they fit.
 */
static phrase choose_levels(const file_format *format, const atx_array *array, double *ends,
                            atx_type *type) {
    number_range range = {0};
    range_add(&range, array);
    const bool positive = range.finite == 0 || range.lowest >= 0;
    const bool is_whole = positive && !range.fractions && array->type != ATX_U16;
    *type = holds_type(format, ATX_U16) && !(is_whole && range.highest <= 255) ? ATX_U16 : ATX_U8;
    const double white = type_highest(*type);
    phrase loss = {""};
    ends[0] = 0;
    ends[1] = white;
    if (stored_type(array->type) == ATX_U16)
        ends[1] = 65535;
    else if (positive && range.fractions && range.highest <= 1)
        ends[1] = 1;
    else if (positive && range.fractions && range.highest <= 255)
        ends[1] = 255;
    else if (!is_whole || range.highest > white) {
        ends[0] = range.lowest < range.highest ? range.lowest : fmin(range.lowest, 0);
        ends[1] = range.lowest < range.highest ? range.highest : fmax(range.highest, 0);
    }
    if (ends[0] != 0 || ends[1] != white || range.fractions)
        phrase_add(&loss, "values from %g to %g became 0 to %g", ends[0], ends[1], white);
    if (range.nans + range.infinities > 0)
        phrase_add(&loss, "%s%" PRId64 " that were not finite became 0 or %g",
                   loss.text[0] ? ", and " : "", range.nans + range.infinities, white);
    return loss;
}

static bool quantise(const write_target *target, grid *values, phrase *loss) {
    grid made = grid_shape(values);
    double ends[2], block[NUMBER_BLOCK];
    const phrase change = choose_levels(target->format, &values->array, ends, &made.array.type);
    if (change.text[0])
        phrase_add(loss, "holds %s, not %s, so %s; --type and --normalize choose otherwise",
                   type_list(target->format).text, atx_type_name(stored_type(values->array.type)),
                   change.text);
    if (!grid_allocate(&made, target->path))
        return false;
    const double factor = type_highest(made.array.type) / (ends[1] / 2 - ends[0] / 2);
    size_t count;
    for (int64_t first = 0; (count = array_numbers(&values->array, first, block)) > 0;
         first += (int64_t)count)
        for (size_t i = 0; i < count; i++)
            put_level(&made, first + (int64_t)i, (block[i] / 2 - ends[0] / 2) * factor);
    return replace(values, &made, true);
}

/* Takes the last channel into the others: black ink, or alpha over white. */
static bool merge_last_channel(const char *path, grid *values) {
    grid made = grid_shape(values);
    const int64_t kept = --made.array.channels, count = (int64_t)grid_count(values);
    const double white = type_highest(values->array.type);
    made.kind = CHANNELS_COLOUR;
    if (!grid_allocate(&made, path))
        return false;
    for (int64_t i = 0; i < count; i++) {
        double texel[4];
        numbers_load((char *)values->array.data + i * values->array.stride[0],
                     values->array.channel_stride, values->array.type, (size_t)kept + 1, texel);
        const double share = texel[kept] / white;
        for (int64_t c = 0; c < kept; c++)
            put_level(&made, i * kept + c,
                      values->kind == CHANNELS_CMYK ? (white - texel[c]) * (1 - share)
                                                    : white + (texel[c] - white) * share);
    }
    return replace(values, &made, true);
}

bool fit_texels(const write_target *target, grid *values, fit_losses *losses) {
    const file_format *format = target->format;
    if (needs_straight_alpha(format, values) && !straighten(target->path, values))
        return false;
    bool ok = true;
    if (!holds_type(format, values->array.type))
        ok = holds_type(format, ATX_F32) ? retype(target->path, ATX_F32, values) /* from f16 */
                                         : quantise(target, values, &losses->range);
    else if (!array_is_packed(&values->array))
        ok = retype(target->path, values->array.type, values);
    if (needs_rgb(format, values))
        phrase_add(&losses->channels, "holds no CMYK, so the inks became RGB, with no profile");
    else if (needs_flattening(format, values))
        phrase_add(&losses->channels, "holds no alpha, so the picture was laid over white");
    return ok && (!losses->channels.text[0] || merge_last_channel(target->path, values));
}

static void warn(const write_target *target, const char *loss) {
    if (loss[0])
        report("warning: %s: %s %s", target->path, target->format->name, loss);
}

void fit_warn_of_losses(const write_target *target, const fit_losses *losses) {
    warn(target, losses->range.text);
    warn(target, losses->channels.text);
}

void fit_warn_of_description(const write_target *target, const grid *shape) {
    const file_format *format = target->format;
    if (shape->place.kind > format->geometry)
        warn(target,
             format->geometry == GEOMETRY_SPACING
                 ? "keeps the spacing, and the rest of the geometry is lost: the origin and "
                   "the orientation; NIfTI and NRRD keep it"
                 : "holds no geometry, so the spacing and any orientation are lost; NIfTI "
                   "and NRRD keep them");
    if (shape->kind == CHANNELS_CMYK && format->kinds && !(format->kinds & BIT(shape->kind)))
        warn(target, "cannot mark the channels as CMYK, so they may be taken for RGBA");
    if (shape->kind == CHANNELS_RAS_VECTORS && !(format->kinds & BIT(shape->kind)))
        warn(target, "cannot mark the vectors as RAS, so --displacement would take them as LPS");
    if (format == &raw_format)
        report("warning: %s has no header; read it with --raw %s", target->path,
               raw_description(shape).text);
}
