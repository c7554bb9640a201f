/* Makes a grid of an NRRD header: which axes are space, channels and layers, and where it lies. */
#include "io/nrrd/header.h"

#if ANYTEX_HAVE_NRRD

#include "base/units.h"

#include <math.h>

static bool has_direction(const NrrdAxisInfo *axis) { return !isnan(axis->spaceDirection[0]); }

static bool has_directions(const Nrrd *fields) {
    for (unsigned a = 0; fields->spaceDim > 0 && a < fields->dim; a++)
        if (has_direction(&fields->axis[a]))
            return true;
    return false;
}

static bool is_space(const Nrrd *fields, const NrrdAxisInfo *axis) {
    if (has_directions(fields))
        return has_direction(axis);
    return axis->kind == nrrdKindUnknown || axis->kind == nrrdKindDomain ||
           axis->kind == nrrdKindSpace;
}

/* One that is named as components, such as a vector; else a list that is not the slowest axis. */
static int find_channel_axis(const Nrrd *fields) {
    int list = -1;
    for (unsigned a = 0; fields->dim > 1 && a < fields->dim; a++) {
        const int kind = fields->axis[a].kind;
        if (is_space(fields, &fields->axis[a]) || kind == nrrdKindTime)
            continue;
        if (kind != nrrdKindUnknown && kind != nrrdKindList && !nrrdKindIsDomain(kind))
            return (int)a;
        if (list < 0 && a + 1 < fields->dim)
            list = (int)a;
    }
    return list;
}

/* A unit that is absent or not known is taken as the millimetre. */
static double millimetres_in(const char *unit) {
    const double size = unit_millimetres(unit, 1);
    return size > 0 ? size : 1;
}

/* A space with no anatomical name is LPS, as in ITK. */
static affine to_ras(const Nrrd *fields) {
    double x = -1, y = -1, unit[WORLD_AXES];
    if (fields->space == nrrdSpaceRightAnteriorSuperior ||
        fields->space == nrrdSpaceRightAnteriorSuperiorTime)
        x = y = 1;
    if (fields->space == nrrdSpaceLeftAnteriorSuperior ||
        fields->space == nrrdSpaceLeftAnteriorSuperiorTime)
        y = 1;
    for (int r = 0; r < WORLD_AXES; r++)
        unit[r] = millimetres_in(fields->spaceUnits[r]);
    return affine_scaling(x * unit[0], y * unit[1], unit[2]);
}

static bool place_by_directions(const Nrrd *fields, const NrrdAxisInfo *const *axes, int count,
                                geometry *place) {
    affine map = {0};
    bool only_scales = fields->space == nrrdSpaceUnknown && isnan(fields->spaceOrigin[0]);
    for (int r = 0; r < WORLD_AXES && r < (int)fields->spaceDim; r++) {
        for (int c = 0; c < count; c++) {
            map.m[r][c] = axes[c]->spaceDirection[r];
            only_scales &= r == c ? map.m[r][c] > 0 : map.m[r][c] == 0;
        }
        map.m[r][WORLD_AXES] = isnan(fields->spaceOrigin[r]) ? 0 : fields->spaceOrigin[r];
    }
    map = affine_completed(affine_product(to_ras(fields), map), count);
    return only_scales ? geometry_set(place, GEOMETRY_SPACING, affine_product(affine_lps(), map))
                       : geometry_set(place, GEOMETRY_WORLD, map);
}

/* NaN if the axis gives neither its spacing nor both its ends. */
static double spacing_of(const NrrdAxisInfo *axis) {
    const double steps = (double)axis->size - (axis->center == nrrdCenterNode);
    const double derived = (axis->max - axis->min) / steps;
    return isnan(axis->spacing) && isnormal(derived) ? derived : axis->spacing;
}

/* As in ITK, the axes lie along those of the space, and an axis's minimum is the edge of a cell. */
static void place_by_spacings(const Nrrd *fields, const NrrdAxisInfo *const *axes, int count,
                              geometry *place) {
    affine map = affine_scaling(1, 1, 1);
    bool is_spaced = false, is_placed = false;
    for (int c = 0; c < count; c++) {
        const NrrdAxisInfo *axis = axes[c];
        const double unit = millimetres_in(axis->units), given = spacing_of(axis);
        const double spacing = isnan(given) ? 1 : given;
        const double origin = isnan(fields->spaceOrigin[c])
                                  ? axis->min + (axis->center == nrrdCenterNode ? 0 : spacing / 2)
                                  : fields->spaceOrigin[c];
        is_spaced |= !isnan(given);
        is_placed |= !isnan(origin) || spacing < 0;
        map.m[c][c] = spacing * unit;
        map.m[c][WORLD_AXES] = isnan(origin) ? 0 : origin * unit;
    }
    if (is_placed)
        geometry_set(place, GEOMETRY_WORLD, affine_product(to_ras(fields), map));
    else if (is_spaced)
        geometry_set(place, GEOMETRY_SPACING, map);
}

/* ITK writes a series as four axes, in a space of four dimensions. */
static void read_layers(const Nrrd *fields, const NrrdAxisInfo *last, grid *values) {
    const int rank = values->array.rank;
    const bool is_fourth =
        rank == WORLD_AXES + 1 && fields->spaceDim == WORLD_AXES + 1 && has_direction(last);
    values->layered = is_fourth || (rank > 1 && rank <= WORLD_AXES + 1 && !is_space(fields, last));
    const double step =
        is_fourth
            ? last->spaceDirection[WORLD_AXES] * unit_seconds(fields->spaceUnits[WORLD_AXES], 1)
            : spacing_of(last) * unit_seconds(last->units, last->kind == nrrdKindTime);
    values->place.layer_step = values->layered && step > 0 ? step : 0;
}

static void warn_of_units(const Nrrd *fields, const char *path, const NrrdAxisInfo *const *axes,
                          int count) {
    for (int a = 0; a < count; a++) {
        const char *unit = fields->spaceUnits[a] ? fields->spaceUnits[a] : axes[a]->units;
        if (unit_millimetres(unit, 1) == 0) {
            report("warning: %s: the unit '%.40s' is not known, and is taken as mm", path, unit);
            return;
        }
    }
}

static void read_geometry(const nrrd_header *head, const char *path,
                          const NrrdAxisInfo *const *axes, grid *values) {
    const int rank = values->array.rank - values->layered;
    const int count = rank < WORLD_AXES ? rank : WORLD_AXES;
    if (!has_directions(head->fields))
        place_by_spacings(head->fields, axes, count, &values->place);
    else if (place_by_directions(head->fields, axes, count, &values->place))
        values->place.space = head->space;
    else
        report("warning: %s: the directions of its first axes are missing or singular, so its "
               "geometry is left out",
               path);
    if (values->place.kind != GEOMETRY_NONE)
        warn_of_units(head->fields, path, axes, count);
}

static channel_kind kind_of(int kind) {
    return kind == nrrdKindRGBColor || kind == nrrdKindRGBAColor || kind == nrrdKind3Color
               ? CHANNELS_COLOUR
               : CHANNELS_PLAIN;
}

static bool read_shape(const nrrd_header *head, const char *path, grid *values, payload *rest) {
    const Nrrd *fields = head->fields;
    const int channel_axis = find_channel_axis(fields);
    const NrrdAxisInfo *axes[ATX_MAX_RANK] = {&fields->axis[0]};
    atx_array *array = &values->array;
    *array = ATX_ARRAY(.channels = 1);
    for (int a = 0; a < (int)fields->dim; a++) {
        const NrrdAxisInfo *axis = &fields->axis[a];
        const int64_t size = axis->size < INT64_MAX ? (int64_t)axis->size : INT64_MAX;
        if (a == channel_axis) {
            array->channels = size;
            values->kind = kind_of(axis->kind);
            rest->channel_place = a;
        } else if (array->rank < ATX_MAX_RANK) {
            axes[array->rank] = axis;
            array->size[array->rank++] = size;
        } else {
            return FAIL("%s: the array has more than %d axes; save a part of it", path,
                        ATX_MAX_RANK);
        }
    }
    read_layers(fields, axes[array->rank > 0 ? array->rank - 1 : 0], values);
    read_geometry(head, path, axes, values);
    return true;
}

static bool read_type(nrrd_header *head, const char *path, grid *values, payload *rest) {
    const nrrd_type *type = nrrd_types;
    while (type->name && airEnumVal(nrrdType, type->name) != head->fields->type)
        type++;
    if (!type->name)
        return FAIL("%s: its items are blocks, not numbers; save it with a numeric type", path);
    head->storage.type = type;
    values->array.type = type->type;
    rest->is_64_bit = type->is_64_bit;
    rest->swapped = head->storage.swapped;
    return true;
}

bool read_nrrd(input_file *file, const read_options *options, grid *values, payload *rest) {
    nrrd_header head;
    const bool ok = nrrd_header_read(file, &head) && read_shape(&head, file->path, values, rest) &&
                    read_type(&head, file->path, values, rest) &&
                    (rest->bytes = nrrd_data_source(file, &head.storage, values, options));
    nrrd_header_free(&head);
    return ok;
}

#endif
