/* Template: loads a block's points, and splits positions into spots. */

/* Lanes `from` and on of one row, a component at a time. */
ATX_FN void ATX_R(load_rest)(lanes_plane *planes, const atx_grid *grid, const block *b, int row,
                             int from, int rank) {
    const char *first = row_address(grid, b, row);
    const atx_i64 stride = grid->stride[0], last = b->width - 1,
                  end = (atx_i64)b->across * ATX_WIDTH;
    const atx_type type = ATX_BY_WIDTH(ATX_F32, grid->type);
    for (int a = 0; a < rank; a++) {
        const char *at = first + a * grid->channel_stride;
        atx_scalar *lanes = planes[a].lane + row * end;
        for (atx_i64 x = from; x < end; x++) {
            const char *component = at + (x < last ? x : last) * stride;
            lanes[x] = type == ATX_F32 ? atx_f32_from_bits((atx_i32)atx_load_bits(component, 4))
                                       : (atx_scalar)atx_f64_from_bits(atx_load_bits(component, 8));
        }
    }
}

ATX_FN void ATX_R(load_each)(lanes_plane *planes, const atx_grid *grid, const block *b, int rank) {
    const atx_i64 stride = grid->stride[0], size = sizeof(float);
    const bool planar = stride == size,
               packed = stride == size * rank && grid->channel_stride == size;
    const int whole = grid->type == ATX_F32 && (planar || packed) ? b->width / ATX_WIDTH : 0;
    for (int row = 0; row < b->rows; row++) {
        const char *at = row_address(grid, b, row);
        for (int i = 0, v = row * b->across; i < whole; i++, v++, at += ATX_WIDTH * stride) {
            atx_vf32 components[ATX_VIEW_RANK];
            if (planar) {
                ATX_UNROLL
                for (int a = 0; a < rank; a++)
                    atx_vf32_load_interleaved(at + a * grid->channel_stride, 1, &components[a]);
            } else {
                atx_vf32_load_interleaved(at, rank, components);
            }
            ATX_UNROLL
            for (int a = 0; a < rank; a++)
                planes[a].vector[v] = ATX_R(from_f32)(components[a]);
        }
        if (whole < b->across)
            ATX_R(load_rest)(planes, grid, b, row, whole * ATX_WIDTH, rank);
    }
}

STAGE void ATX_R(load_vectors)(lanes_plane *planes, const atx_job *job, const block *b) {
    WITH_RANK(job->source.form.rank, ATX_R(load_each)(planes, &job->vectors, b, rank));
}

/* Splits anchor + x lane by lane, for a vector that has a far position. */
ATX_COLD void ATX_R(split_lanes)(atx_spot *spot, const atx_real *x, atx_coords coords,
                                 const atx_int *anchor, const atx_axis *axis) {
    atx_scalar lanes[ATX_WIDTH];
    memcpy(lanes, x, sizeof lanes);
    for (int lane = 0; lane < ATX_WIDTH; lane++) {
        const ATX_JOIN(atx_, f, ATX_BITS, _spot) one =
            ATX_JOIN(atx_, f, ATX_BITS, _split)(lanes[lane], coords, (*anchor)[lane], axis);
        spot->cell[lane] = one.cell;
        lanes[lane] = one.frac;
    }
    memcpy(&spot->frac, lanes, sizeof lanes);
}

ATX_FN void ATX_R(split)(atx_spot *spot, atx_real x, atx_coords coords, atx_int anchor,
                         const atx_axis *axis, atx_i32 size) {
    if (ATX_UNLIKELY(!atx_vi32_all(ATX_R(is_near)(x, coords, size)))) {
        ATX_R(split_lanes)(spot, (atx_real[]){x}, coords, (atx_int[]){anchor}, axis);
        return;
    }
    const atx_spot near = ATX_R(split_near)(x, coords, size);
    spot->cell = near.cell + anchor;
    spot->frac = near.frac;
}

ATX_FN void ATX_R(split_each)(lanes_work *w, const lanes_plane *plane, int a, int vectors,
                              atx_coords coords, const atx_axis *axis) {
    const atx_i32 size = axis->size;
    for (int v = 0; v < vectors; v++)
        ATX_R(split)(&w->spots[v][a], plane->vector[v], coords, atx_vi32_splat(0), axis, size);
}

STAGE void ATX_R(split_planes)(lanes_work *w, const lanes_plane *planes, int vectors,
                               atx_coords coords, const atx_view *view) {
    for (int a = 0; a < view->form.rank; a++) {
        if (coords == ATX_INDEX)
            ATX_R(split_each)(w, &planes[a], a, vectors, ATX_INDEX, &view->axis[a]);
        else if (coords == ATX_TEXEL)
            ATX_R(split_each)(w, &planes[a], a, vectors, ATX_TEXEL, &view->axis[a]);
        else
            ATX_R(split_each)(w, &planes[a], a, vectors, ATX_NORMALIZED, &view->axis[a]);
    }
}
