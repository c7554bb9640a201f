"""SciPy's ndimage, which has no threads."""

from functools import partial

import scipy.ndimage

from . import ndimage

contenders = partial(ndimage.contenders, scipy.ndimage)


def version() -> str:
    return scipy.__version__
