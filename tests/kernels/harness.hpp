/* What lets one source test anytex.hpp on the CPU and, under nvcc, on CUDA. */
#ifndef TESTS_KERNELS_HARNESS_HPP
#define TESTS_KERNELS_HARNESS_HPP

#include <anytex/anytex.hpp>
#include <cstdio>
#include <cstring>
#include <string>

#include "skip.h"

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__, __LINE__)

inline void expect(bool holds, const char *condition, int line) {
    if (!holds)
        throw std::logic_error("line " + std::to_string(line) + ": " + condition);
}

template <class A, class B>
bool same_bits(const A &a, const B &b) {
    static_assert(sizeof a == sizeof b);
    return std::memcmp(static_cast<const void *>(&a), static_cast<const void *>(&b), sizeof a) == 0;
}

template <class Call>
bool throws(atx_status status, const char *word, Call call) try {
    call();
    return false;
} catch (const atx::error &failure) {
    return failure.status() == status && std::strstr(failure.what(), word);
}

#if defined(__CUDACC__)
#define KERNEL [=] __host__ __device__
constexpr const char *device_name = "cuda:0";
constexpr atx_memory device_memory = ATX_DEVICE;

inline void check_cuda(cudaError_t status) {
    if (status != cudaSuccess)
        throw std::runtime_error(cudaGetErrorString(status));
}

template <class Kernel>
__global__ void launch(Kernel kernel) {
    kernel(blockIdx.x);
}

/* Calls the kernel with 0 to count - 1, and waits. */
template <class Kernel>
void for_each(unsigned count, Kernel kernel) {
    launch<<<count, 1>>>(kernel);
    check_cuda(cudaGetLastError());
    check_cuda(cudaDeviceSynchronize());
}

/* Zeroed memory that the host and the device can both use. */
template <class T>
auto shared(size_t count) {
    T *memory = nullptr;
    check_cuda(cudaMallocManaged(&memory, count * sizeof(T)));
    std::memset(memory, 0, count * sizeof(T));
    return std::unique_ptr<T[], decltype(&cudaFree)>(memory, cudaFree);
}
#else
#define KERNEL [=]
constexpr const char *device_name = "cpu";
constexpr atx_memory device_memory = ATX_HOST;

template <class Kernel>
void for_each(unsigned count, Kernel kernel) {
    for (unsigned i = 0; i < count; i++)
        kernel(i);
}

template <class T>
auto shared(size_t count) {
    return std::make_unique<T[]>(count);
}
#endif

struct test {
    const char *name;
    void (*run)(const atx::device &);
};
#define TEST(function)                                                                             \
    { #function, function }

inline bool passes(const test &each, const atx::device &device) try {
    each.run(device);
    std::printf("passed: %s\n", each.name);
    return true;
} catch (const std::exception &failure) {
    std::printf("FAILED: %s: %s\n", each.name, failure.what());
    return false;
}

inline int run_tests(std::initializer_list<test> tests) try {
    if (device_memory == ATX_HOST && !runs_fma_builds()) {
        std::puts("skipped: this processor lacks AVX2 or FMA");
        return SKIPPED;
    }
    const atx::device device(device_name);
    int failures = 0;
    for (const test &each : tests)
        failures += !passes(each, device);
    return failures > 0;
} catch (const atx::error &failure) {
    const bool absent = failure.status() == ATX_ERROR_NO_DEVICE;
    std::printf("%s: %s\n", absent ? "skipped" : "FAILED", failure.what());
    return absent ? SKIPPED : 1;
}

#endif
