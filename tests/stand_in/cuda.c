/* A stand-in for the CUDA driver, with which a machine that has no GPU tests the back end's
 * book-keeping. It runs no kernel, and memory reads as the byte that it was last set to. It ends
 * the process at what would break a real context: a dead handle, a copy out of range, no current
 * context, or an array destroyed while a kernel may be running. It serves one thread. */
#include <cuda.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CAPACITY ((size_t)1 << 30)
#define MODULE_BYTES ((size_t)4 << 20)
#define SPACING ((uint64_t)1 << 32) /* between handles, which are also addresses */
#define FIRST_HANDLE ((uint64_t)1 << 52)
enum { MOST_OBJECTS = 1024, MOST_CONTEXTS = 16 };

typedef enum { DEAD, MEMORY, ARRAY, READER, MODULE, POOL, STREAM, EVENT } kind;

typedef struct object {
    kind kind;
    unsigned char content;
    size_t bytes;
    long queued, finished; /* a stream's counts of kernels; for an event, the first when recorded */
    struct object *stream; /* an event's */
} object;

static object objects[MOST_OBJECTS], default_stream = {.kind = STREAM};
static size_t used;
static int depth; /* of the stack of contexts */

#define NEED(condition, fault)                                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            (void)fprintf(stderr, "The CUDA stand-in found %s\n", fault);                          \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* Slots are used in rotation, so that a dead handle stays dead for a while. */
static CUresult make(void *handle, kind what, size_t bytes) {
    static int slot;
    NEED(depth > 0, "no current context");
    if (bytes > CAPACITY - used)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (int tries = 0; objects[slot = (slot + 1) % MOST_OBJECTS].kind != DEAD; tries++)
        NEED(tries < MOST_OBJECTS, "too many objects");
    objects[slot] = (object){.kind = what, .bytes = bytes};
    used += bytes;
    memcpy(handle, &(uint64_t){FIRST_HANDLE + slot * SPACING}, sizeof(uint64_t));
    return CUDA_SUCCESS;
}

static object *at(uint64_t handle, kind what) {
    const uint64_t slot = (handle - FIRST_HANDLE) / SPACING;
    return slot < MOST_OBJECTS && objects[slot].kind == what ? &objects[slot] : NULL;
}

static object *find(uint64_t handle, kind what) {
    NEED(depth > 0, "no current context");
    object *found = what == STREAM && !handle ? &default_stream : at(handle, what);
    NEED(found, "a dead handle");
    return found;
}
#define FIND(handle, what) find((uintptr_t)(handle), what)

static CUresult destroy(object *o) {
    bool is_busy = default_stream.finished < default_stream.queued;
    for (int i = 0; i < MOST_OBJECTS; i++)
        is_busy |= objects[i].kind == STREAM && objects[i].finished < objects[i].queued;
    NEED(!is_busy || (o->kind != ARRAY && o->kind != READER),
         "an array or its object destroyed while a kernel may be running");
    used -= o->bytes;
    o->kind = DEAD;
    return CUDA_SUCCESS;
}

static CUresult touch(CUdeviceptr address, size_t bytes) {
    NEED(address % SPACING + bytes <= FIND(address, MEMORY)->bytes, "an access out of range");
    return CUDA_SUCCESS;
}

#define SET(place, value) (*(place) = (value), CUDA_SUCCESS)

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter,
 * readability-inconsistent-declaration-parameter-name): cuda.h declares these */

/* ---- The device and its context ---- */

CUresult cuInit(unsigned flags) { return CUDA_SUCCESS; }
CUresult cuGetErrorName(CUresult error, const char **name) { return SET(name, "an error"); }
CUresult cuGetErrorString(CUresult error, const char **text) { return SET(text, "a stand-in's"); }
CUresult cuDeviceGetCount(int *count) { return SET(count, 1); }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return SET(device, 0); }
CUresult cuCtxGetDevice(CUdevice *device) { return SET(device, 0); }
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device) { return SET(bytes, CAPACITY); }
CUresult cuDevicePrimaryCtxRetain(CUcontext *c, CUdevice d) { return SET(c, (CUcontext)&depth); }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return CUDA_SUCCESS; }
CUresult cuCtxPopCurrent(CUcontext *context) { return SET(&depth, depth - 1); }
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) { return CUDA_SUCCESS; }

CUresult cuCtxPushCurrent(CUcontext context) {
    NEED(depth < MOST_CONTEXTS, "contexts that were pushed and never popped");
    return SET(&depth, depth + 1);
}

/* NVRTC asks for the driver's cache. A table starts with its size. */
CUresult cuGetExportTable(const void **table, const CUuuid *which) {
    static const size_t empty;
    return SET(table, &empty);
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
    (void)snprintf(name, (size_t)length, "a stand-in that runs no kernel");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return SET(value, 9);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return SET(value, 0);
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT: return SET(value, 512);
    case CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT: return SET(value, 32);
    default: return SET(value, 1 << 17); /* a limit of size */
    }
}

/* ---- Kernels ---- */

CUresult cuModuleLoadData(CUmodule *m, const void *code) { return make(m, MODULE, MODULE_BYTES); }
CUresult cuModuleUnload(CUmodule module) { return destroy(FIND(module, MODULE)); }
CUresult cuModuleGetFunction(CUfunction *f, CUmodule m, const char *name) {
    return SET(f, (CUfunction)m);
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute a, CUfunction f) {
    return SET(value, 80);
}
CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute a, int value) {
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream stream,
                        void **arguments, void **extra) {
    FIND(f, MODULE);
    FIND(stream, STREAM)->queued++;
    return CUDA_SUCCESS;
}

/* ---- Memory ---- */

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes) { return make(address, MEMORY, bytes); }
CUresult cuMemFree(CUdeviceptr address) { return destroy(FIND(address, MEMORY)); }
CUresult cuMemFreeAsync(CUdeviceptr address, CUstream s) { return destroy(FIND(address, MEMORY)); }
CUresult cuMemAllocHost(void **memory, size_t bytes) { return SET(memory, malloc(bytes)); }
CUresult cuMemFreeHost(void *memory) { return free(memory), CUDA_SUCCESS; }
CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *p) {
    return make(pool, POOL, 0);
}
CUresult cuMemPoolDestroy(CUmemoryPool pool) { return destroy(FIND(pool, POOL)); }
CUresult cuMemPoolSetAttribute(CUmemoryPool p, CUmemPool_attribute a, void *v) {
    return CUDA_SUCCESS;
}
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t kept) { return CUDA_SUCCESS; }

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream s) {
    FIND(pool, POOL);
    return make(address, MEMORY, bytes);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream) {
    FIND(to, MEMORY)->content = byte;
    return touch(to, bytes);
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t n) { return touch(to, n); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t n, CUstream s) {
    return touch(to, n);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    memset(to, FIND(from, MEMORY)->content, bytes);
    return touch(from, bytes);
}
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t n) {
    return cuMemcpyDtoHAsync(to, from, n, NULL);
}

/* The caller's values start as zeros, which stand for an address that the driver does not know. */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr address) {
    const object *memory = at(address, MEMORY);
    for (unsigned i = 0; memory && i < count; i++)
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: *(unsigned *)values[i] = CU_MEMORYTYPE_DEVICE; break;
        case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: *(CUdeviceptr *)values[i] = address; break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
            *(CUdeviceptr *)values[i] = address / SPACING * SPACING;
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)values[i] = memory->bytes; break;
        default: break;
        }
    return CUDA_SUCCESS;
}

/* ---- Arrays, and the objects that read them ---- */

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *shape) {
    return make(array, ARRAY,
                shape->Width * (shape->Height ? shape->Height : 1) *
                    (shape->Depth ? shape->Depth : 1) * shape->NumChannels * sizeof(float));
}

CUresult cuSurfObjectCreate(CUsurfObject *surface, const CUDA_RESOURCE_DESC *resource) {
    if (resource->resType == CU_RESOURCE_TYPE_ARRAY)
        FIND(resource->res.array.hArray, ARRAY);
    return make(surface, READER, 0);
}

CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *resource,
                           const CUDA_TEXTURE_DESC *sampling, const CUDA_RESOURCE_VIEW_DESC *view) {
    return cuSurfObjectCreate(texture, resource);
}

CUresult cuArrayDestroy(CUarray array) { return destroy(FIND(array, ARRAY)); }
CUresult cuSurfObjectDestroy(CUsurfObject surface) { return destroy(FIND(surface, READER)); }
CUresult cuTexObjectDestroy(CUtexObject texture) { return destroy(FIND(texture, READER)); }

/* ---- Streams and events. A kernel runs until something waits for it. ---- */

CUresult cuStreamCreate(CUstream *stream, unsigned flags) { return make(stream, STREAM, 0); }
CUresult cuStreamDestroy(CUstream stream) { return destroy(FIND(stream, STREAM)); }
CUresult cuStreamIsCapturing(CUstream s, CUstreamCaptureStatus *status) {
    return SET(status, CU_STREAM_CAPTURE_STATUS_NONE);
}
CUresult cuEventCreate(CUevent *event, unsigned flags) { return make(event, EVENT, 0); }
CUresult cuEventDestroy(CUevent event) { return destroy(FIND(event, EVENT)); }
CUresult cuEventQuery(CUevent event) { return CUDA_ERROR_NOT_READY; }

CUresult cuStreamSynchronize(CUstream stream) {
    object *s = FIND(stream, STREAM);
    return SET(&s->finished, s->queued);
}

CUresult cuCtxSynchronize(void) {
    for (int i = 0; i < MOST_OBJECTS; i++)
        objects[i].finished = objects[i].queued;
    return cuStreamSynchronize(NULL);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    object *e = FIND(event, EVENT);
    e->stream = FIND(stream, STREAM);
    return SET(&e->queued, e->stream->queued);
}

CUresult cuEventSynchronize(CUevent event) {
    const object *e = FIND(event, EVENT);
    if (e->stream && e->stream->finished < e->queued)
        e->stream->finished = e->queued;
    return CUDA_SUCCESS;
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter,
 * readability-inconsistent-declaration-parameter-name) */
