"""Volumes with a place in the world, through nibabel. Their arrays are x first."""

import nibabel
import numpy as np
from scipy.spatial.transform import Rotation


def placed(spacing=(1, 1, 1), angles=(0, 0, 0), shift=(0, 0, 0)):
    """An affine that float32 holds, as a header does."""
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_euler("xyz", angles).as_matrix() * spacing
    affine[:3, 3] = shift
    return affine.astype(np.float32).astype(float)


def save_scan(name, values, affine):
    nibabel.save(nibabel.Nifti1Image(values, affine, dtype=values.dtype), name)
    return name


def load_scan(name):
    image = nibabel.load(name, mmap=False)
    return np.asarray(image.dataobj), image.affine
