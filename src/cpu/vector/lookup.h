/* Template: a look-up, at the width of its blend. Positions are found for a run of points, and then
 * each vector of them is summed and written. */

#if ATX_BITS == 32
#define RUN_VECTORS 8
#define RUN (RUN_VECTORS * ATX_WIDTH)

/* Lanes past `count` repeat the last point. */
typedef struct {
    const atx_lookup *lookup;
    atx_i32 first[ATX_JOB_RANK];
    int count, vectors;
} point_run;

ATX_FN char *run_address(const atx_grid *grid, const point_run *run, int point) {
    return atx_grid_address(grid, run->first) + point * grid->stride[0];
}
#endif

#define lanes_places ATX_R(places)
typedef struct {
    atx_spot spots[RUN_VECTORS][ATX_MAX_RANK];
    atx_real rates[RUN_VECTORS][ATX_MAX_RANK];
} lanes_places;

/* Splits one axis of a run's positions, which are this wide, if that takes no lane on its own. */
STAGE bool ATX_R(place_quickly)(const point_run *run, int a, lanes_places *places) {
    const atx_lookup *l = run->lookup;
    const atx_axis *axis = atx_axis_of(&l->source, &l->more, a);
    const atx_units *units = atx_units_of(&l->source, &l->more, a);
    const atx_coords coords = l->coords == ATX_GRID ? ATX_INDEX : l->coords;
    if (!l->points.data || (l->coords == ATX_GRID && units->knots))
        return false;
    union {
        atx_scalar lane[RUN];
        atx_real vector[RUN_VECTORS];
    } x;
    const char *at = run_address(&l->points, run, 0) + a * l->points.channel_stride;
    const atx_i64 stride = l->points.stride[0];
    if (ATX_BITS == 32 || l->points.type == ATX_F32)
        for (int i = 0; i < run->count; i++, at += stride)
            x.lane[i] = atx_f32_unpack(atx_load_bits(at, 4), ATX_F32);
    else
        for (int i = 0; i < run->count; i++, at += stride)
            x.lane[i] = (atx_scalar)atx_f64_from_bits(atx_load_bits(at, 8));
    for (int i = run->count; i < run->vectors * ATX_WIDTH; i++)
        x.lane[i] = x.lane[run->count - 1];
    const atx_real rate =
        atx_splat(ATX_JOIN(atx_, f, ATX_BITS, _even_rate)(l->coords, axis, units));
    atx_int near = atx_vi32_splat(-1);
    for (int v = 0; v < run->vectors; v++) {
        const atx_real p =
            l->coords == ATX_GRID ? ATX_R(grid_index)(x.vector[v], units) : x.vector[v];
        near &= ATX_R(is_near)(p, coords, axis->size);
        places->spots[v][a] = ATX_R(split_near)(p, coords, axis->size);
        places->rates[v][a] = rate;
    }
    return atx_vi32_all(near);
}

STAGE void ATX_R(place_each_lane)(const point_run *run, int a, lanes_places *places) {
    for (int v = 0; v < run->vectors; v++) {
        atx_scalar fracs[ATX_WIDTH], rates[ATX_WIDTH];
        for (int lane = 0; lane < ATX_WIDTH; lane++) {
            const atx_i32 index[ATX_JOB_RANK] = {
                run->first[0] + atx_i32_min(v * ATX_WIDTH + lane, run->count - 1), run->first[1],
                run->first[2]};
            const ATX_JOIN(atx_, f, ATX_BITS, _spot) one =
                ATX_JOIN(atx_, f, ATX_BITS, _lookup_spot)(run->lookup, index, a, &rates[lane]);
            places->spots[v][a].cell[lane] = one.cell;
            fracs[lane] = one.frac;
        }
        memcpy(&places->spots[v][a].frac, fracs, sizeof fracs);
        memcpy(&places->rates[v][a], rates, sizeof rates);
    }
}

#if ATX_BITS == 32
static bool place_narrowed(const point_run *run, int a, atx_vf32_places *places);
#else
/* float64 positions, for a float32 blend. */
STAGE bool place_narrowed(const point_run *run, int a, atx_vf32_places *places) {
    atx_vf64_places wide;
    if (!atx_vf64_place_quickly(run, a, &wide))
        return false;
    for (int v = 0; v < run->vectors; v++) {
        places->spots[v][a] = atx_vf32_from_wide_spot(wide.spots[v][a]);
        places->rates[v][a] = atx_vf64_to_f32(wide.rates[v][a]);
    }
    return true;
}
#endif

STAGE void ATX_R(settle_run)(const sum_plan *plan, const point_run *run, int a,
                             lanes_places *places) {
    const atx_axis *axis = plan->axis[a];
    const atx_filter filter = plan->view->form.filter;
    for (int v = 0; v < run->vectors; v++) {
        atx_spot *spot = &places->spots[v][a];
        if (plan->with_slopes)
            places->rates[v][a] =
                ATX_R(settled_rate)(*spot, axis, filter, run->lookup->coords, places->rates[v][a]);
        if (filter == ATX_NEAREST || !atx_vi32_all(ATX_R(is_interior)(*spot, axis)))
            *spot = ATX_R(settle)(*spot, axis, filter);
    }
}

/* Writes one channel of a vector's points. */
STAGE void ATX_R(put_lanes)(const atx_grid *grid, const point_run *run, int v, atx_i64 channel,
                            const atx_real *values) {
    char *to = run_address(grid, run, v * ATX_WIDTH) + channel * grid->channel_stride;
    const int count = atx_i32_min(run->count - v * ATX_WIDTH, ATX_WIDTH);
    const int bytes = atx_type_bytes(grid->type);
    if (grid->type == ATX_BY_WIDTH(ATX_F32, ATX_F64)) {
        if (count == ATX_WIDTH && grid->stride[0] == sizeof(atx_scalar))
            memcpy(to, values, sizeof *values);
        else
            atx_copy_run(to, grid->stride[0], (const char *)values, bytes, count, bytes);
        return;
    }
    const atx_int words = ATX_R(encode)(*values, grid->type);
    atx_copy_run(to, grid->stride[0], (const char *)&words, sizeof(atx_i32), count, bytes);
}

static void ATX_R(put_slopes)(const point_run *run, int v, const lanes_places *places, int channel,
                              const lanes_sums *sums) {
    const int rank = run->lookup->source.form.rank;
    const atx_int outside = ATX_R(is_outside)(places->spots[v], rank),
                  invalid = ATX_R(is_invalid)(places->spots[v], rank);
    for (int a = 0; a < rank; a++) {
        const atx_real scaled = ATX_R(scale_slope)(sums->part[1 + a], places->rates[v][a]);
        const atx_real slope =
            atx_select(invalid, sums->part[0], atx_select(outside, atx_splat(0), scaled));
        ATX_R(put_lanes)(&run->lookup->slopes, run, v, (atx_i64)channel * rank + a, &slope);
    }
}

static void ATX_R(look_up_run)(const sum_plan *plan, const point_run *run) {
    const atx_lookup *l = run->lookup;
    const atx_form form = l->source.form;
    lanes_places places;
    for (int a = 0; a < form.rank; a++) {
#if ATX_BITS == 32
        const bool placed = atx_lookup_is_narrow(l) ? atx_vf32_place_quickly(run, a, &places)
                                                    : place_narrowed(run, a, &places);
#else
        const bool placed = atx_vf64_place_quickly(run, a, &places);
#endif
        if (!placed)
            ATX_R(place_each_lane)(run, a, &places);
        ATX_R(settle_run)(plan, run, a, &places);
    }
    for (int first = 0; first < form.channels;) {
        const chunk c = chunk_at(first, atx_i32_min(first + GROUP, form.channels), form.type,
                                 l->source.channel_stride);
        for (int v = 0; v < run->vectors; v++) {
            lanes_sums sums[GROUP];
            ATX_R(sum_vector)(plan, places.spots[v], c, sums);
            for (int i = 0; i < c.channels; i++) {
                if (l->values.data)
                    ATX_R(put_lanes)(&l->values, run, v, first + i, &sums[i].part[0]);
                if (l->slopes.data)
                    ATX_R(put_slopes)(run, v, &places, first + i, &sums[i]);
            }
        }
        first += c.channels;
    }
}

#if ATX_BITS == 64
static void run_lookup(const atx_lookup *l) {
    sum_plan plan;
    plan_sums(&plan, &l->source, &l->more, l->slopes.data != NULL);
    point_run run = {.lookup = l};
    for (run.first[2] = 0; run.first[2] < l->size[2]; run.first[2]++)
        for (run.first[1] = 0; run.first[1] < l->size[1]; run.first[1]++)
            for (run.first[0] = 0; run.first[0] < l->size[0]; run.first[0] += RUN) {
                run.count = atx_i32_min(l->size[0] - run.first[0], RUN);
                run.vectors = (run.count + ATX_WIDTH - 1) / ATX_WIDTH;
                (l->wide ? atx_vf64_look_up_run : atx_vf32_look_up_run)(&plan, &run);
            }
}
#endif
