/* Lays grids out in guarded memory. */
#include "support/buffer.h"

#include <stdlib.h>
#include <string.h>

#include "support/gpu.h"
#include "support/system.h"

#ifdef _WIN32
#include <malloc.h>
#define ALIGNED_ALLOCATE _aligned_malloc
#define ALIGNED_FREE _aligned_free
#else
#define ALIGNED_ALLOCATE(bytes, alignment) aligned_alloc(alignment, bytes)
#define ALIGNED_FREE free
#endif

enum { GUARD = 0xa5, GUARD_BYTES = 512, UNIT_PITCH = 512 };

static size_t round_up(size_t n, size_t step) { return (n + step - 1) / step * step; }

static int64_t padded_stride(layout kind, int axis, int64_t tight, int64_t value_bytes) {
    switch (kind) {
    case PITCHED: return tight + (axis ? 3 * value_bytes : 0);
    case MISALIGNED: return tight + (axis ? 1 : 0);
    case ALIGNED: return axis ? (int64_t)round_up(tight, UNIT_PITCH) : tight;
    case SUBVIEW: return axis ? tight + 5 * value_bytes : 2 * (tight + value_bytes);
    default: return tight;
    }
}

static void choose_strides(buffer *b, layout kind) {
    const grid *g = &b->shape;
    int64_t value_bytes = types[g->type].bytes;
    int64_t step = kind == PLANAR ? value_bytes : value_bytes * g->channels;
    for (int i = 0; i < g->rank; i++) {
        int axis = kind == TRANSPOSED ? g->rank - 1 - i : i;
        b->stride[axis] = padded_stride(kind, axis, step, value_bytes);
        step = b->stride[axis] * g->size[axis];
        if (kind == FLIPPED || (kind == BOTTOM_UP && axis == g->rank - 1))
            b->stride[axis] *= -1;
    }
    if (kind == BROADCAST)
        b->stride[g->rank - 1] = 0;
    b->channel_stride = kind == PLANAR ? step : kind == FLIPPED ? -value_bytes : value_bytes;
}

/* Returns the bytes from the lowest to the highest, and sets the origin's place among them. */
static size_t measure(buffer *b) {
    int64_t below = 0, above = types[b->shape.type].bytes;
    for (int axis = 0; axis <= b->shape.rank; axis++) {
        int64_t reach = axis < b->shape.rank ? b->stride[axis] * (b->shape.size[axis] - 1)
                                             : b->channel_stride * (b->shape.channels - 1);
        *(reach < 0 ? &below : &above) += llabs(reach);
    }
    b->origin = below;
    return below + above;
}

static void map_between_fences(buffer *b, fence side) {
    size_t page = page_bytes(), inner = round_up(b->block_bytes, page);
    b->mapping_bytes = inner + 2 * page;
    b->mapping = pages_reserve(b->mapping_bytes);
    b->block = (unsigned char *)b->mapping + page;
    pages_open(b->block, inner);
    if (side == FENCE_AFTER)
        b->block += inner - b->block_bytes;
}

static bool is_packed(const buffer *b) {
    int64_t step = types[b->shape.type].bytes;
    bool packed = b->channel_stride == step;
    step *= b->shape.channels;
    for (int axis = 0; axis < b->shape.rank; step *= b->shape.size[axis++])
        packed = packed && b->stride[axis] == step;
    return packed;
}

/* Copies between a packed grid and the elements' places in `block`, a copy of the buffer's. */
static void transfer(const buffer *b, unsigned char *block, const grid *g, bool to_block) {
    size_t bytes = types[g->type].bytes;
    unsigned char *packed = g->bytes, *origin = block + b->origin;
    if (is_packed(b)) {
        memcpy(to_block ? origin : packed, to_block ? packed : origin, grid_bytes(g));
        return;
    }
    for (int64_t first = 0, n = grid_elements(g); first < n; first += g->size[0]) {
        int64_t index[ATX_MAX_RANK] = {0}, row = 0;
        grid_index(g, first, index);
        for (int axis = 1; axis < g->rank; axis++)
            row += index[axis] * b->stride[axis];
        for (int64_t x = 0; x < g->size[0]; x++)
            for (int64_t c = 0; c < g->channels; c++, packed += bytes) {
                unsigned char *place = origin + (row + x * b->stride[0] + c * b->channel_stride);
                memcpy(to_block ? place : packed, to_block ? packed : place, bytes);
            }
    }
}

void buffer_write(buffer *b, const grid *g) {
    memset(b->block, GUARD, b->block_bytes);
    if (g->bytes)
        transfer(b, b->block, g, true);
    if (b->device_block)
        gpu.upload(b->device_block, b->block, b->block_bytes);
}

buffer buffer_create(const grid *g, placement where) {
    bool on_device = where.memory == ATX_DEVICE;
    layout kind = on_device && where.layout == MISALIGNED ? PITCHED : where.layout;
    fence side = on_device ? NO_FENCE : where.fence;
    buffer b = {.array = grid_array(g), .shape = *g};
    b.shape.bytes = NULL;
    choose_strides(&b, kind);

    size_t skew = kind == PITCHED || kind == STRIDED ? types[g->type].bytes : kind == MISALIGNED;
    size_t before = side == FENCE_BEFORE ? 0 : GUARD_BYTES + skew;
    b.block_bytes = before + measure(&b) + (side == FENCE_AFTER ? 0 : GUARD_BYTES);
    b.origin += before;
    if (side == NO_FENCE)
        b.block = ALIGNED_ALLOCATE(round_up(b.block_bytes, UNIT_PITCH), UNIT_PITCH);
    else
        map_between_fences(&b, side);
    if (!b.block)
        abort();

    b.array.data = b.block + b.origin;
    b.array.memory = where.memory;
    if (on_device) {
        bool made = gpu.allocate(&b.device_block, b.block_bytes);
        b.array.data = made ? (void *)(uintptr_t)(b.device_block + b.origin) : NULL;
    }
    if (kind != PACKED) {
        memcpy(b.array.stride, b.stride, sizeof b.stride);
        b.array.channel_stride = b.channel_stride;
    }
    buffer_write(&b, g);
    return b;
}

buffer buffer_blank(grid shape, placement where) {
    shape.bytes = NULL;
    return buffer_create(&shape, where);
}

static void fetch(buffer *b) {
    if (b->device_block)
        gpu.download(b->block, b->device_block, b->block_bytes);
}

static bool check_only_guards(const buffer *b, const unsigned char *block) {
    if (block[0] == GUARD && memcmp(block, block + 1, b->block_bytes - 1) == 0)
        return true;
    size_t first = 0, changed = 0;
    for (size_t i = 0; i < b->block_bytes; i++)
        if (block[i] != GUARD && changed++ == 0)
            first = i;
    check_failed(__FILE__, __LINE__,
                 "%zu guard bytes changed, the first to 0x%02x at byte %td from the array's data",
                 changed, block[first], (ptrdiff_t)first - (ptrdiff_t)b->origin);
    return false;
}

grid buffer_read(buffer *b) {
    fetch(b);
    grid g = grid_zeros(b->shape);
    transfer(b, b->block, &g, false);

    grid blank = grid_zeros(b->shape);
    memset(blank.bytes, GUARD, grid_bytes(&blank));
    unsigned char *rest = memcpy(allocate(b->block_bytes), b->block, b->block_bytes);
    transfer(b, rest, &blank, true);
    check_only_guards(b, rest);
    free(rest);
    grid_free(&blank);
    return g;
}

bool buffer_check_blank(buffer *b) {
    fetch(b);
    return check_only_guards(b, b->block);
}

void buffer_free(buffer *b) {
    if (b->device_block)
        gpu.release(b->device_block);
    if (b->mapping)
        pages_free(b->mapping, b->mapping_bytes);
    else
        ALIGNED_FREE(b->block);
    *b = (buffer){0};
}

void placement_describe(placement where) {
    static const char *const names[] = {
        [PACKED] = "packed",         [STRIDED] = "strided",     [PITCHED] = "pitched",
        [ALIGNED] = "aligned",       [PLANAR] = "planar",       [FLIPPED] = "flipped",
        [BOTTOM_UP] = "bottom-up",   [SUBVIEW] = "sub-view",    [TRANSPOSED] = "transposed",
        [MISALIGNED] = "misaligned", [BROADCAST] = "broadcast",
    };
    static const char *const fences[] = {"", ", fence after", ", fence before"};
    context_add(" [%s, %s%s]", names[where.layout], where.memory == ATX_DEVICE ? "device" : "host",
                fences[where.fence]);
}
