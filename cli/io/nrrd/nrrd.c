/* The NRRD format. Teem parses and checks a header's fields. The data are read here, as Teem would
 * open any file that a header names, and cannot stream. */
#include "io/nrrd/nrrd.h"

#if ANYTEX_HAVE_NRRD

const nrrd_type nrrd_types[] = {
    {"uint8", ATX_U8, false},  {"int8", ATX_I8, false},    {"uint16", ATX_U16, false},
    {"int16", ATX_I16, false}, {"uint32", ATX_U32, false}, {"int32", ATX_I32, false},
    {"float", ATX_F32, false}, {"double", ATX_F64, false}, {"uint64", ATX_U32, true},
    {"int64", ATX_I32, true},  {NULL, ATX_U8, false}};

const codec *nrrd_codec(file_encoding encoding) {
    return encoding == ENCODING_GZIP    ? &gzip_codec
           : encoding == ENCODING_BZIP2 ? &bzip2_codec
                                        : NULL;
}

#endif

/* An editor may have added a byte-order mark to a header. */
static bool is_nrrd(const input_file *file) {
    return INPUT_STARTS(file, "NRRD") || INPUT_STARTS(file, UTF8_BOM "NRRD");
}

const file_format nrrd_format = {
    .name = "NRRD",
    .extensions = {".nrrd", ".nhdr"},
    .library = "Teem (libteem-dev)",
    .recognises = is_nrrd,
    .types = EVERY_TYPE_BUT_F16,
    .kinds = BIT(CHANNELS_COLOUR),
    .encodings = BIT(ENCODING_RAW) | BIT(ENCODING_GZIP) | BIT(ENCODING_BZIP2) |
                 BIT(ENCODING_ASCII) | BIT(ENCODING_HEX),
    .geometry = GEOMETRY_WORLD,
#if ANYTEX_HAVE_NRRD
    .read = read_nrrd,
    .can_hold = can_write_nrrd,
    .streams = always_streams,
    .write = write_nrrd,
#endif
};
