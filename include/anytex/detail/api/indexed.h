/* The calls of kernel.h that take one texel by its index. */
#ifndef ANYTEX_DETAIL_API_INDEXED_H
#define ANYTEX_DETAIL_API_INDEXED_H

#include "anytex/detail/api/calls.h"

/* The bits of a channel's value in any type, and the reverse. */
ATX_FN atx_u64 atx_pack_value(float value, atx_type type, int channel) {
    return type == ATX_F64 ? atx_f64_bits(value) : atx_f32_pack_channel(value, type, channel);
}
ATX_FN float atx_unpack_value(atx_u64 bits, atx_type type, int channel) {
    return atx_type_needs_f64(type) ? (float)atx_f64_unpack(bits, type)
                                    : atx_f32_unpack_channel(bits, type, channel);
}

/* The parts in which a texel is copied: its channels, or a packed one's word. */
ATX_FN int atx_texel_parts(atx_type type, int channels) {
    return atx_type_is_packed(type) ? 1 : channels;
}

/* One channel of a texel in the caller's variable, which may have any type and alignment. */
ATX_FN void atx_texel_put(void *texel, int channel, int bytes, atx_u64 bits) {
    ATX_COPY((char *)texel + (atx_i64)channel * bytes, &bits, (atx_u32)bytes);
}
ATX_FN atx_u64 atx_texel_get(const void *texel, int channel, int bytes) {
    atx_u64 bits = 0;
    ATX_COPY(&bits, (const char *)texel + (atx_i64)channel * bytes, (atx_u32)bytes);
    return bits;
}

/* Sets a channel of such a texel to bits that are in their place. `word` is as store_channel's. */
ATX_FN void atx_texel_add(void *texel, atx_type type, int channel, atx_u64 bits, atx_u64 *word) {
    *word = atx_type_is_packed(type) ? *word | bits : bits;
    atx_texel_put(texel, atx_type_is_packed(type) ? 0 : channel, atx_type_bytes(type), *word);
}

/* The usual case of plain data: one channel of a packed view, at an index inside it. */
ATX_FN int atx_try_packed_texel(const atx_view *view, int rank, atx_type type, const atx_i32 *index,
                                atx_u64 *bits) {
    const int bytes = atx_type_bytes(type);
    int usual = (view->key & ~(ATX_KEY_FILTER | ATX_KEY_UNSCALED)) ==
                (atx_view_key(rank, ATX_ON_DEVICE, 0, type) | ATX_KEY_CONTIGUOUS);
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        usual &= atx_i32_within(index[a], view->axis[a].size);
    if (ATX_LIKELY(usual))
        *bits = atx_load_bits(view->texels + atx_packed_offset(view, rank, bytes, index), bytes);
    return usual;
}

/* atx_address_index at any rank. It gives the indices on the low axes, and the bytes that the
 * others add. */
ATX_FN int atx_address_any_index(const atx_source *source, int rank, const atx_i32 *index,
                                 atx_i32 *low, atx_i64 *further) {
    ATX_UNROLL
    for (int a = 0; a < ATX_LOW_RANK; a++)
        low[a] = a < rank ? index[a] : 0;
    int is_stored = atx_address_index(source, rank, low);
    *further = 0;
    ATX_UNROLL
    for (int a = ATX_LOW_RANK; a < rank; a++) {
        atx_i32 own[ATX_LOW_RANK] = {index[a], 0, 0};
        atx_source alone;
        alone.axis[0] = source->axis[a];
        is_stored &= atx_address_index(&alone, 1, own);
        *further += own[0] * source->axis[a].stride;
    }
    return is_stored;
}

ATX_FN float atx_fetch_value(const atx_source *source, atx_form form, const atx_i32 *index,
                             int channel) {
    if (form.type == ATX_F32) {
        form.type = ATX_F32; /* as a constant */
        return atx_f32_texel(source, form, index, 0, channel);
    }
    return atx_type_needs_f64(form.type) ? (float)atx_f64_texel(source, form, index, 0, channel)
                                         : atx_f32_texel(source, form, index, 0, channel);
}

ATX_FN atx_vec4 atx_fetch_untyped(const atx_view *view, int rank, int i, int j, int k, int count) {
    atx_i32 index[ATX_LOW_RANK] = {i, j, k};
    atx_u64 bits = 0;
    if (ATX_LIKELY(atx_try_packed_texel(view, rank, ATX_F32, index, &bits)))
        return atx_vec4_of(atx_f32_unpack(bits, ATX_F32), 0, 0, 0);
    if (ATX_UNLIKELY(!atx_view_has_rank(view, rank)))
        return atx_refusal();
    const atx_form form = atx_untyped_form(view, rank, 0);
    atx_source source;
    atx_view_unpack(view, form, &source);
    const int stored = atx_address_index(&source, rank, index);
    atx_vec4 result = {0, 0, 0, 0};
    ATX_ROLLED
    for (int c = count == 1 ? 0 : atx_i32_min(count, source.outputs) - 1; c >= 0; c--) {
        const int channel = atx_swizzled(view->swizzle, c);
        const float value = channel < 0 ? atx_swizzle_constant(channel, view->opaque)
                            : stored    ? atx_fetch_value(&source, form, index, channel)
                                        : atx_f32_border(&source, channel);
        result = atx_vec4_of(value, result.x, result.y, result.z);
    }
    return result;
}

ATX_FN int atx_view_holds(const atx_view *view, int rank, atx_type type, int channels) {
    const int view_has_this_type_and_channels =
        (atx_key_type(view->key) == type) & (view->channels == channels);
    ATX_ASSERT(view_has_this_type_and_channels);
    return view_has_this_type_and_channels & atx_view_has_rank(view, rank);
}

ATX_FN void atx_fetch_stored(const atx_source *source, atx_form form, const atx_i32 *index,
                             atx_i64 further, void *texel) {
    const int bytes = atx_type_bytes(form.type);
#if ATX_CUDA
    if (atx_storage_is_texture(form.storage)) {
        atx_u32 words[4];
        atx_tex_texel(source->object, form, index, words);
        atx_u64 word = 0;
        for (int c = 0; c < form.channels; c++)
            atx_texel_add(
                texel, form.type, c,
                form.storage == ATX_STORAGE_GATHER
                    ? atx_tex_channel(words, form.type, c)
                    : atx_f32_pack_channel(atx_tex_value(atx_pick_word(words, c), form.type),
                                           form.type, c),
                &word);
        return;
    }
#endif
    const ATX_GLOBAL char *at = atx_texel_address(source, form.rank, index) + further;
    for (int c = 0; c < atx_texel_parts(form.type, form.channels); c++)
        atx_texel_put(texel, c, bytes, atx_load_channel(source, form, at, c, bytes));
}

ATX_FN void atx_fetch_texel_at(const atx_view *view, int rank, atx_type type, int channels,
                               const atx_i32 *index, void *texel) {
    atx_u64 bits = 0;
    if (ATX_LIKELY(channels == 1 && rank <= ATX_LOW_RANK &&
                   atx_try_packed_texel(view, rank, type, index, &bits))) {
        atx_texel_put(texel, 0, atx_type_bytes(type), bits);
        return;
    }
    atx_form form = atx_view_form(view, rank, ATX_NEAREST, type);
    form.channels = channels;
    if (ATX_UNLIKELY(!atx_view_holds(view, rank, type, channels))) {
        for (int c = 0; c < channels; c++)
            atx_texel_add(texel, type, c, 0, &bits);
        return;
    }
    atx_source source;
    atx_i32 low[ATX_LOW_RANK];
    atx_i64 further;
    atx_view_unpack(view, form, &source);
    if (ATX_LIKELY(atx_address_any_index(&source, rank, index, low, &further))) {
        atx_fetch_stored(&source, form, low, further, texel);
        return;
    }
    for (int c = 0; c < channels; c++) {
        const atx_u64 border = atx_type_needs_f64(type)
                                   ? atx_f64_pack(atx_f64_border(&source, c), type)
                                   : atx_f32_pack_channel(atx_f32_border(&source, c), type, c);
        atx_texel_add(texel, type, c, border, &bits);
    }
}

ATX_FN void atx_fetch_texel(const atx_view *view, int rank, atx_type type, int channels, int i,
                            int j, int k, void *texel) {
    const atx_i32 index[ATX_LOW_RANK] = {i, j, k};
    atx_fetch_texel_at(view, rank, type, channels, index, texel);
}

#endif
