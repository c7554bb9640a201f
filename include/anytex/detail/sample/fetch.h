/* Loads and stores of stored bits, one lane at a time. */
#ifndef ANYTEX_DETAIL_SAMPLE_FETCH_H
#define ANYTEX_DETAIL_SAMPLE_FETCH_H

#include "anytex/detail/sample/fetch_cuda.h"

/* The most taps that a form's unrolled axes can have. */
#define ATX_UNROLLED_TAPS (ATX_MOST_TAPS * ATX_MOST_TAPS)

/* Only the library's kernels meet this storage. */
ATX_FN int atx_storage_is_words(atx_storage kind) {
    return ATX_KNOWN_GPU && ATX_IN_LIBRARY && kind == ATX_STORAGE_WORDS;
}

/* A user's kernel may sample what it has stored. */
#if ATX_CUDA && ATX_IN_LIBRARY
#define ATX_LOAD_READ_ONLY(T, to, from) ((to) = ATX_LDG((const T *)(from)))
#else
#define ATX_LOAD_READ_ONLY ATX_LOAD
#endif

/* Only host memory may be misaligned. */
#if ATX_CUDA || ATX_OPENCL
#define ATX_LOAD(T, to, from) ((to) = *(const ATX_GLOBAL T *)(from))
#define ATX_STORE(T, to, from) (*(ATX_GLOBAL T *)(to) = (from))
#else
#define ATX_LOAD(T, to, from) ATX_COPY(&(to), from, sizeof(T))
#define ATX_STORE(T, to, from) ATX_COPY(to, &(from), sizeof(T))
#endif

#define ATX_DEFINE_LOAD(name, load)                                                                \
    ATX_FN atx_u64 name(const ATX_GLOBAL char *at, int bytes) {                                    \
        atx_u8 byte;                                                                               \
        atx_u16 pair;                                                                              \
        atx_u32 word;                                                                              \
        atx_u64 wide;                                                                              \
        switch (bytes) {                                                                           \
        case 1: load(atx_u8, byte, at); return byte;                                               \
        case 2: load(atx_u16, pair, at); return pair;                                              \
        case 4: load(atx_u32, word, at); return word;                                              \
        default: load(atx_u64, wide, at); return wide;                                             \
        }                                                                                          \
    }
/* The first is for memory that does not change under the kernel. The second sees stores. */
ATX_DEFINE_LOAD(atx_load_bits, ATX_LOAD_READ_ONLY)
ATX_DEFINE_LOAD(atx_load_fresh_bits, ATX_LOAD)

ATX_FN void atx_store_bits(ATX_GLOBAL char *at, int bytes, atx_u64 bits) {
    atx_u8 byte = (atx_u8)bits;
    atx_u16 pair = (atx_u16)bits;
    atx_u32 word = (atx_u32)bits;
    switch (bytes) {
    case 1: ATX_STORE(atx_u8, at, byte); break;
    case 2: ATX_STORE(atx_u16, at, pair); break;
    case 4: ATX_STORE(atx_u32, at, word); break;
    default: ATX_STORE(atx_u64, at, bits); break;
    }
}

ATX_FN const ATX_GLOBAL char *atx_texel_address(const atx_source *source, int rank,
                                                const atx_i32 *index) {
    const ATX_GLOBAL char *at = source->texels;
    ATX_UNROLL
    for (int a = 0; a < ATX_LOW_RANK; a++)
        if (a < rank)
            at += (atx_u32)index[a] * source->axis[a].stride;
    return at;
}

/* The bytes from a cell's first texel to its tap number `tap`. */
ATX_FN atx_i64 atx_tap_offset(const atx_source *source, int rank, int tap) {
    atx_i64 offset = 0;
    ATX_UNROLL
    for (int a = 0; a < rank; a++)
        offset += tap >> a & 1 ? source->axis[a].stride : 0;
    return offset;
}

/* Where storage is read in words, channels share them. This is how far into its word one starts. */
ATX_FN int atx_channel_byte(atx_form form, atx_i32 channel) {
    if (!atx_storage_is_words(form.storage) && !(ATX_CUDA && form.storage == ATX_STORAGE_GATHER))
        return 0;
    return (int)((atx_u32)channel * (atx_u32)atx_type_step(form.type) % 4);
}

/* Whether a channel's bits came with those of the channel before it. */
ATX_FN int atx_channel_shares_bits(atx_form form, atx_i32 channel) {
    return atx_channel_byte(form, channel) > 0 || atx_type_is_packed(form.type);
}

/* The bits that hold a channel of the texel at `at` in memory. */
ATX_FN atx_u64 atx_load_channel(const atx_source *source, atx_form form, const ATX_GLOBAL char *at,
                                atx_i32 channel, int bytes) {
    if (atx_storage_is_words(form.storage))
        return atx_load_bits(at, 4);
    return atx_load_bits(at + channel * source->channel_stride, bytes);
}

/* The same for the first `count` of `room` texels, which lie at `offsets` from `at`. `room` is a
 * constant, and the width of the type is tested once, so all the loads are in flight together. */
ATX_FN void atx_load_channels(const atx_source *source, atx_form form, const ATX_GLOBAL char *at,
                              const atx_i64 *offsets, int count, int room, atx_i32 channel,
                              atx_u64 *bits) {
#define ATX_LOAD_EACH(bytes)                                                                       \
    ATX_UNROLL                                                                                     \
    for (int i = 0; i < room; i++)                                                                 \
        bits[i] = i < count ? atx_load_channel(source, form, at + offsets[i], channel, bytes) : 0; \
    break
    switch (atx_type_bytes(form.type)) {
    case 1: ATX_LOAD_EACH(1);
    case 2: ATX_LOAD_EACH(2);
    case 4: ATX_LOAD_EACH(4);
    default: ATX_LOAD_EACH(8);
    }
#undef ATX_LOAD_EACH
}

/* index[j], with no indexed memory on a GPU. */
ATX_FN atx_i32 atx_index_of_tap(const atx_i32 *index, int j, int room) {
    atx_i32 chosen = index[ATX_ON_DEVICE ? 0 : j];
    ATX_UNROLL
    for (int i = 1; i < (ATX_ON_DEVICE ? room : 0); i++)
        chosen = 1 << j >> i & 1 ? index[i] : chosen;
    return chosen;
}

/* The same for one form. */
ATX_FN int atx_unrolled_room(atx_form form) {
    return form.taps == ATX_ANY ? atx_form_room(form) : atx_power(form.taps, form.unrolled);
}

/* The bits that hold a channel for the unrolled taps, x fastest. In memory, the first is
 * `offset` bytes from the source's texels. A texture unit takes its index, `first`, and needs a
 * form with two axes unrolled. */
ATX_FN void atx_fetch_unrolled(const atx_source *source, atx_form form, const atx_i32 *first,
                               atx_i64 offset, atx_i32 channel, atx_u64 *bits) {
    const int room = atx_unrolled_room(form), taps = ATX_KNOWN_OR(form.taps, room);
#if ATX_CUDA
    if (form.unrolled > 1 && form.rank <= ATX_LOW_RANK && form.storage == ATX_STORAGE_GATHER) {
        atx_tex_gather_unrolled(source->object, form, first, channel, bits);
        return;
    }
    if (ATX_IN_LIBRARY && form.taps == 2 && form.rank > ATX_LOW_RANK &&
        form.storage == ATX_STORAGE_QUADS) {
        ATX_UNROLL
        for (int tap = 0; tap < room; tap += 4)
            atx_load_quad(source->texels + offset + atx_tap_offset(source, 4, tap), bits + tap);
        return;
    }
#endif
    (void)first;
    atx_i64 offsets[ATX_UNROLLED_TAPS];
    ATX_UNROLL
    for (int i = 0; i < room; i++) {
        offsets[i] = 0;
        ATX_UNROLL
        for (int a = 0; a < form.unrolled; a++)
            offsets[i] += i / atx_power(taps, a) % taps * source->axis[a].stride;
    }
    const int count = form.taps == ATX_ANY ? atx_form_taps(source, form, 0) : room;
    atx_load_channels(source, form, source->texels + offset, offsets, count, room, channel, bits);
}

#endif
