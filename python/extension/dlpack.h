/* DLPack's tensor, as its specification lays it out. A capsule named "dltensor" points at one. */
#ifndef ANYTEX_PYTHON_DLPACK_H
#define ANYTEX_PYTHON_DLPACK_H

#include <stdint.h>

#define DLPACK_CAPSULE "dltensor"

enum { DL_CPU = 1, DL_CUDA = 2, DL_CUDA_HOST = 3, DL_CUDA_MANAGED = 13 };
enum { DL_INT = 0, DL_UINT = 1, DL_FLOAT = 2, DL_BFLOAT = 4, DL_BOOL = 6 };

typedef struct dl_tensor {
    void *data;
    int32_t device_type, device_id;
    int32_t ndim;
    uint8_t code, bits;
    uint16_t lanes;
    const int64_t *shape;
    const int64_t *strides; /* in items; NULL in C order */
    uint64_t byte_offset;
} dl_tensor;

#endif
