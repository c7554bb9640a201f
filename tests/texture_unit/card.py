"""Asks an NVIDIA card's texture unit, through CuPy and with no part of Anytex.

`python card.py OUT.npz` records the cases of h100.npz again.
"""

import sys
from functools import cache

import cupy
import numpy as np
from cases import LONG_SIZES, TYPES, draw, save
from cupy.cuda import runtime, texture

SOURCE = """
extern "C" __global__ void ask(cudaTextureObject_t unit, const float *points, int rank, int count,
                               float4 *results) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const float *p = points + rank * i;
    if (i < count)
        results[i] = rank == 1   ? tex1D<float4>(unit, p[0])
                     : rank == 2 ? tex2D<float4>(unit, p[0], p[1])
                                 : tex3D<float4>(unit, p[0], p[1], p[2]);
}"""
KINDS = {
    "f": runtime.cudaChannelFormatKindFloat,
    "u": runtime.cudaChannelFormatKindUnsigned,
    "i": runtime.cudaChannelFormatKindSigned,
}
MODES = {
    "clamp": runtime.cudaAddressModeClamp,
    "border": runtime.cudaAddressModeBorder,
    "wrap": runtime.cudaAddressModeWrap,
    "mirror": runtime.cudaAddressModeMirror,
}
BLOCK = 256


@cache
def _kernel():
    return cupy.RawKernel(SOURCE, "ask")


def _array(texels):
    *shape, channels = texels.shape
    bits = [8 * texels.itemsize * (c < channels) for c in range(4)]
    form = texture.ChannelFormatDescriptor(*bits, KINDS[texels.dtype.kind])
    array = texture.CUDAarray(form, *shape[::-1])
    array.copy_from(texels.reshape(*shape[:-1], -1))
    return array


def ask(case):
    """What the unit gives at the case's points."""
    count, rank = case.points.shape
    channels = case.texels.shape[-1]
    is_float = case.texels.dtype.kind == "f"
    sampler = texture.TextureDescriptor(
        [MODES[mode] for mode in case.address],
        runtime.cudaFilterModeLinear if case.linear else runtime.cudaFilterModePoint,
        runtime.cudaReadModeElementType if is_float else runtime.cudaReadModeNormalizedFloat,
        borderColors=[*case.border_values, *[0] * (4 - channels)],
        normalizedCoords=int(case.normalized),
    )
    resource = texture.ResourceDescriptor(runtime.cudaResourceTypeArray, cuArr=_array(case.texels))
    unit = texture.TextureObject(resource, sampler)
    results = cupy.zeros((count, 4), np.float32)
    arguments = (unit, cupy.asarray(case.points), np.int32(rank), np.int32(count), results)
    _kernel()((count // BLOCK + 1,), (BLOCK,), arguments)
    return results.get()[:, :channels]


def record(path):
    rng = np.random.default_rng(1)
    cases = [draw(rng, dtype, 24) for dtype in TYPES for _ in range(16)]
    for size in LONG_SIZES:
        cases.append(draw(rng, "uint8", 96, size))
        texels = cases[-1].texels  # a checkerboard shows every weight, and takes no room
        texels[:] = np.indices(texels.shape).sum(axis=0) % 2 * 255
        cases[-1].linear = True
    for case in cases:
        case.expected = ask(case)
    save(path, cases)


if __name__ == "__main__":
    record(sys.argv[1])
