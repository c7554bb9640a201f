/* Finds the orientation in EXIF data, which are laid out as a small TIFF. */
#include "io/picture.h"

#define SIGNATURE "Exif\0\0"

enum { ENTRY_BYTES = 12, ORIENTATION_TAG = 0x112, TYPE_SHORT = 3, TYPE_LONG = 4 };

typedef struct exif {
    const uint8_t *bytes;
    size_t size;
    bool is_big_endian;
} exif;

/* 0 past the end. */
static uint32_t number_at(const exif *data, uint64_t offset, unsigned bytes) {
    uint32_t number = 0;
    for (unsigned i = 0; offset + bytes <= data->size && i < bytes; i++)
        number = number << 8 | data->bytes[offset + (data->is_big_endian ? i : bytes - 1 - i)];
    return number;
}

unsigned exif_orientation(const uint8_t *bytes, size_t size) {
    const size_t length = sizeof SIGNATURE - 1;
    const size_t start = size > length && memcmp(bytes, SIGNATURE, length) == 0 ? length : 0;
    const exif data = {bytes + start, size - start, size > 0 && bytes[start] == 'M'};
    const uint64_t directory = number_at(&data, 4, 4);
    if (number_at(&data, 2, 2) != 42)
        return 0;
    for (uint32_t i = 0, count = number_at(&data, directory, 2); i < count; i++) {
        const uint64_t entry = directory + 2 + i * ENTRY_BYTES;
        const uint32_t type = number_at(&data, entry + 2, 2);
        if (number_at(&data, entry, 2) == ORIENTATION_TAG &&
            (type == TYPE_SHORT || type == TYPE_LONG) && number_at(&data, entry + 4, 4) == 1)
            return number_at(&data, entry + 8, type == TYPE_SHORT ? 2 : 4);
    }
    return 0;
}
