/* The check that ends each deflated strip or tile. */
#include "io/tiff/checksum.h"

#if ANYTEX_HAVE_TIFF

#include <inttypes.h>
#include <tiffio.h>
#include <zlib.h>

enum { BLOCK_BYTES = 1 << 16, SUM_BYTES = 4 };

static bool read_at(tiff_handle *handle, uint64_t offset, uint8_t *to, size_t count) {
    uint16_t fill_order = FILLORDER_MSB2LSB;
    if (fseeko(handle->stream, (off_t)offset, SEEK_SET) != 0 ||
        fread(to, 1, count, handle->stream) != count)
        return false;
    if (TIFFGetField(handle->tiff, TIFFTAG_FILLORDER, &fill_order) &&
        fill_order == FILLORDER_LSB2MSB)
        TIFFReverseBits(to, (tmsize_t)count);
    return true;
}

static bool ends_in_sum_of(tiff_handle *handle, uint64_t end, const uint8_t *decoded,
                           size_t bytes) {
    uint8_t sum[SUM_BYTES];
    return decoded && end >= SUM_BYTES && read_at(handle, end - SUM_BYTES, sum, SUM_BYTES) &&
           adler32_z(1, decoded, bytes) ==
               ((uLong)sum[0] << 24 | (uLong)sum[1] << 16 | (uLong)sum[2] << 8 | sum[3]);
}

static bool inflates_to_end(tiff_handle *handle, uint64_t offset, uint64_t end) {
    uint8_t in[BLOCK_BYTES], out[BLOCK_BYTES];
    z_stream stream = {0};
    int status = inflateInit(&stream);
    while (status == Z_OK) {
        if (stream.avail_in == 0 && offset < end) {
            stream.next_in = in;
            stream.avail_in = end - offset < sizeof in ? (uInt)(end - offset) : sizeof in;
            if (!read_at(handle, offset, in, stream.avail_in))
                break;
            offset += stream.avail_in;
        }
        stream.next_out = out;
        stream.avail_out = sizeof out;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

bool checksum_verify(tiff_handle *handle, const tiff_page *page, uint32_t piece,
                     const uint8_t *decoded, size_t bytes) {
    if (page->compression != COMPRESSION_ADOBE_DEFLATE && page->compression != COMPRESSION_DEFLATE)
        return true;
    const uint64_t offset = TIFFGetStrileOffset(handle->tiff, piece);
    const uint64_t end = offset + TIFFGetStrileByteCount(handle->tiff, piece);
    return ends_in_sum_of(handle, end, decoded, bytes) || inflates_to_end(handle, offset, end) ||
           FAIL("%s: the TIFF is damaged: %s %" PRIu32 " fails its checksum", handle->file->path,
                page->is_tiled ? "tile" : "strip", piece);
}

#endif
