/* The kernels that are built into the library. */
#include "cuda/transfer.cuh"
#include "cuda/warp.cuh"

#define NARROW(kind, rank, storage, texels)                                                        \
    ATX_KERNEL(ATX_BLOCKS_AT(rank))                                                                \
    atx_##kind##_##rank##_##storage##_##texels(ATX_ARGUMENT atx_job job,                           \
                                               ATX_ARGUMENT atx_view field) {                      \
        atx_narrow<ATX_VARIANT(kind, rank, storage, texels)>::run(job, &field, nullptr);           \
    }
ATX_KERNELS(NARROW)

#define GENERAL(rank)                                                                              \
    ATX_KERNEL(ATX_GENERAL_BLOCKS)                                                                 \
    atx_general_##rank(ATX_ARGUMENT atx_job job, ATX_ARGUMENT atx_chain chain) {                   \
        atx_run_general(job, chain, rank);                                                         \
    }
GENERAL(1)
GENERAL(2)
GENERAL(3)

ATX_KERNEL(1) atx_transfer_texels(ATX_ARGUMENT atx_transfer transfer) {
    atx_run_transfer(transfer);
}
