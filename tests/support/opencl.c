#include "support/opencl.h"

#include "support/gpu.h"

#if TESTS_HAVE_OPENCL
struct opencl cl;

cl_mem buffer_at(const void *address, int64_t *offset) {
    cl_mem buffer = NULL;
    CHECK_OK(atx_opencl_buffer(address, &buffer, offset));
    return buffer;
}

cl_kernel kernel_from(atx_device *device, const char *source, const char *options,
                      const char *name) {
    cl_program program = NULL;
    if (!CHECK_OK(atx_opencl_build(device, source, options, &program)))
        return NULL;
    cl_int result = 0;
    cl_kernel kernel = clCreateKernel(program, name, &result);
    CL(result);
    CL(clReleaseProgram(program));
    return kernel;
}

bool run_kernel(cl_kernel kernel, size_t threads) {
    return CL(clEnqueueNDRangeKernel(cl.queue, kernel, 1, NULL, &threads, &(size_t){1}, 0, NULL,
                                     NULL)) &&
           CL(clFinish(cl.queue));
}

static bool open_opencl(atx_device *device) {
    return CHECK_OK(atx_opencl_queue(device, &cl.queue)) &&
           CL(clGetCommandQueueInfo(cl.queue, CL_QUEUE_CONTEXT, sizeof(void *), &cl.context,
                                    NULL)) &&
           CL(clGetCommandQueueInfo(cl.queue, CL_QUEUE_DEVICE, sizeof(void *), &cl.device, NULL));
}

static bool take(uint64_t *address, size_t bytes) {
    cl_int result = 0;
    void *first = NULL;
    cl_mem buffer = clCreateBuffer(cl.context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    const bool made = CL(result) && CHECK_OK(atx_opencl_address(buffer, &first));
    *address = (uintptr_t)first;
    return made;
}

static cl_mem place_of(uint64_t address, int64_t *offset) {
    return buffer_at((void *)(uintptr_t)address, offset);
}
static void release(uint64_t address) { CL(clReleaseMemObject(place_of(address, NULL))); }
static bool wait_for(void *stream) { return CL(clFinish(stream ? stream : cl.queue)); }
static bool survives(void) { return wait_for(NULL); }

static void clear(uint64_t address, size_t bytes) {
    int64_t offset = 0;
    cl_mem buffer = place_of(address, &offset);
    if (CL(clEnqueueFillBuffer(cl.queue, buffer, &(cl_uint16){0}, sizeof(cl_uint16), offset, bytes,
                               0, NULL, NULL)))
        wait_for(NULL);
}

static void upload(uint64_t to, const void *from, size_t bytes) {
    int64_t offset = 0;
    cl_mem buffer = place_of(to, &offset);
    if (CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, offset, bytes, from, 0, NULL, NULL)))
        wait_for(NULL);
}

static void download(void *to, uint64_t from, size_t bytes) {
    int64_t offset = 0;
    cl_mem buffer = place_of(from, &offset);
    CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, offset, bytes, to, 0, NULL, NULL));
}

static void *stream_open(void) {
    cl_int result = 0;
    cl_command_queue queue = clCreateCommandQueue(cl.context, cl.device, 0, &result);
    CL(result);
    return queue;
}

static void stream_close(void *stream) {
    if (stream && wait_for(stream))
        CL(clReleaseCommandQueue(stream));
}

const gpu_calls opencl_calls = {open_opencl, take,        release,      clear,    upload,
                                download,    stream_open, stream_close, wait_for, survives};
#else
static bool open_opencl(atx_device *device) {
    (void)device;
    check_skip("opencl", "the suite was built without OpenCL's headers and library");
    return false;
}

const gpu_calls opencl_calls = {.open = open_opencl};
#endif
