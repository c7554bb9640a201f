/* The texture unit's instructions. They are written as PTX because CUDA has no function for a
 * layered gather, and NVRTC has no headers. */
#ifndef ANYTEX_DETAIL_FETCH_CUDA_H
#define ANYTEX_DETAIL_FETCH_CUDA_H

/* One 32-bit word of the texel at `index` of gather storage. */
ATX_FN atx_u32 atx_unit_fetch(atx_u64 object, int rank, const atx_i32 *index, int word) {
    const atx_f32 x = atx_f32_from_small(index[0]) + 0.5F, y = atx_f32_from_small(index[1]) + 0.5F;
    atx_u32 r, g, b, a;
    if (rank == 2)
        asm("tex.2d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}];"
            : "=r"(r), "=r"(g), "=r"(b), "=r"(a)
            : "l"(object), "f"(x), "f"(y));
    else
        asm("tex.a2d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%7,%5,%6,%6}];"
            : "=r"(r), "=r"(g), "=r"(b), "=r"(a)
            : "l"(object), "f"(x), "f"(y), "r"(index[2]));
    return word == 0 ? r : word == 1 ? g : word == 2 ? b : a;
}

/* The unit returns (x0,y1), (x1,y1), (x1,y0), (x0,y0). */
#define ATX_UNIT_GATHER(component)                                                                 \
    if (rank == 2)                                                                                 \
        asm("tld4." component ".2d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}];"                       \
            : "=r"(taps[2]), "=r"(taps[3]), "=r"(taps[1]), "=r"(taps[0])                           \
            : "l"(object), "f"(x), "f"(y));                                                        \
    else                                                                                           \
        asm("tld4." component ".a2d.v4.u32.f32 {%0,%1,%2,%3}, [%4, {%7,%5,%6,%6}];"                \
            : "=r"(taps[2]), "=r"(taps[3]), "=r"(taps[1]), "=r"(taps[0])                           \
            : "l"(object), "f"(x), "f"(y), "r"(layer))

/* One word of each of the four texels of a cell in one layer. It aims at the corner that they
 * share, so that the unit's rounding cannot pick another cell. */
ATX_FN void atx_unit_gather(atx_u64 object, int rank, const atx_i32 *cell, atx_i32 layer, int word,
                            atx_u32 *taps) {
    const atx_f32 x = atx_f32_from_small(cell[0] + 1), y = atx_f32_from_small(cell[1] + 1);
    switch (word) {
    case 0: ATX_UNIT_GATHER("r"); break;
    case 1: ATX_UNIT_GATHER("g"); break;
    case 2: ATX_UNIT_GATHER("b"); break;
    default: ATX_UNIT_GATHER("a"); break;
    }
}

/* One channel of filter storage, blended by the unit at texel coordinates `at`. */
ATX_FN atx_f32 atx_unit_filter(atx_u64 object, atx_form form, const atx_f32 *at, atx_i32 channel) {
    atx_f32 r, g, b, a;
    if (form.rank == 1)
        asm("tex.1d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5}];"
            : "=f"(r), "=f"(g), "=f"(b), "=f"(a)
            : "l"(object), "f"(at[0]));
    else if (form.rank == 2)
        asm("tex.2d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6}];"
            : "=f"(r), "=f"(g), "=f"(b), "=f"(a)
            : "l"(object), "f"(at[0]), "f"(at[1]));
    else
        asm("tex.3d.v4.f32.f32 {%0,%1,%2,%3}, [%4, {%5,%6,%7,%7}];"
            : "=f"(r), "=f"(g), "=f"(b), "=f"(a)
            : "l"(object), "f"(at[0]), "f"(at[1]), "f"(at[2]));
    const atx_f32 value = channel == 0 ? r : channel == 1 ? g : channel == 2 ? b : a;
    /* The unit blends integers only as normalized ones. */
    if (atx_type_is_integer(form.type) && !atx_type_is_normalized(form.type))
        return value * (atx_f32)atx_type_highest(form.type);
    return value;
}

#endif
