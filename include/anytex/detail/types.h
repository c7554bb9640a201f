/* The table of texel types, and the facts that follow from it. Each look-up is a shift of one
 * constant, so it folds away for a known type and needs no memory for an unknown one. */
#ifndef ANYTEX_DETAIL_TYPES_H
#define ANYTEX_DETAIL_TYPES_H

#include "anytex/detail/dialect.h"

/* type, name, bytes, integer, signed, normalized */
#define ATX_TYPES(X)                                                                               \
    X(ATX_F32, "f32", 4, 0, 1, 0)                                                                  \
    X(ATX_F16, "f16", 2, 0, 1, 0)                                                                  \
    X(ATX_F64, "f64", 8, 0, 1, 0)                                                                  \
    X(ATX_U8, "u8", 1, 1, 0, 0)                                                                    \
    X(ATX_I8, "i8", 1, 1, 1, 0)                                                                    \
    X(ATX_U16, "u16", 2, 1, 0, 0)                                                                  \
    X(ATX_I16, "i16", 2, 1, 1, 0)                                                                  \
    X(ATX_U32, "u32", 4, 1, 0, 0)                                                                  \
    X(ATX_I32, "i32", 4, 1, 1, 0)                                                                  \
    X(ATX_UNORM8, "unorm8", 1, 1, 0, 1)                                                            \
    X(ATX_SNORM8, "snorm8", 1, 1, 1, 1)                                                            \
    X(ATX_UNORM16, "unorm16", 2, 1, 0, 1)                                                          \
    X(ATX_SNORM16, "snorm16", 2, 1, 1, 1)

#define ATX_TYPE_LOG_BYTES(type, name, bytes, integer, sign, norm)                                 \
    | (atx_u32)(((bytes) > 1) + ((bytes) > 2) + ((bytes) > 4)) << 2 * (type)
#define ATX_TYPE_INTEGER(type, name, bytes, integer, sign, norm) | (integer) << (type)
#define ATX_TYPE_SIGNED(type, name, bytes, integer, sign, norm) | (sign) << (type)
#define ATX_TYPE_NORMALIZED(type, name, bytes, integer, sign, norm) | (norm) << (type)

ATX_FN int atx_type_bytes(atx_type type) {
    return 1 << ((0U ATX_TYPES(ATX_TYPE_LOG_BYTES)) >> 2 * type & 3);
}
ATX_FN int atx_type_is_integer(atx_type type) {
    return (0 ATX_TYPES(ATX_TYPE_INTEGER)) >> type & 1;
}
ATX_FN int atx_type_is_signed(atx_type type) { return (0 ATX_TYPES(ATX_TYPE_SIGNED)) >> type & 1; }
ATX_FN int atx_type_is_normalized(atx_type type) {
    return (0 ATX_TYPES(ATX_TYPE_NORMALIZED)) >> type & 1;
}

/* An integer in its own units. */
ATX_FN int atx_type_is_count(atx_type type) {
    return atx_type_is_integer(type) && !atx_type_is_normalized(type);
}

/* Whether float32 cannot hold every value of the type. */
ATX_FN int atx_type_is_wide(atx_type type) {
    return type == ATX_F64 || (atx_type_is_integer(type) && atx_type_bytes(type) == 4);
}

/* All the bits, and the largest value, of an 8- or 16-bit integer type. */
ATX_FN atx_i32 atx_type_mask(atx_type type) { return atx_type_bytes(type) == 1 ? 0xff : 0xffff; }
ATX_FN atx_i32 atx_type_highest(atx_type type) {
    return atx_type_mask(type) >> atx_type_is_signed(type);
}

#endif
