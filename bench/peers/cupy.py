"""CuPy's ndimage. Its texture_memory option is left off, as it copies the texels in each call."""

from functools import partial

import cupy
import cupyx.scipy.ndimage

from . import ndimage

contenders = partial(ndimage.contenders, cupyx.scipy.ndimage)


def version() -> str:
    return cupy.__version__
