"""anytex.dask beside dask-image: a turn of a volume that the workers cannot hold, Zarr to Zarr."""

import importlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from .binding import Device
from .costs import MIB, Ratio
from .machines import Machine

WORKERS, WORKER_MEMORY = 2, 512 * MIB
SIDE, CHUNK = 1024, 128  # 4 GiB of float32
SPEED_UP, TOLERANCE = 3, 1e-5
STRAYS = 1e-3  # dask-image rounds some positions on the volume's faces to the other side
TURN = [[0.98, -0.17, 0.1, 46], [0.18, 0.98, -0.05, -56], [-0.09, 0.07, 0.99, 15]]
MODULES = ("anytex.dask", "dask_image.ndinterp")


def _store(path: Path) -> Any:
    """Without compression, which would cost both sides the same."""
    return importlib.import_module("zarr").create_array(
        path, shape=(SIDE,) * 3, chunks=(CHUNK,) * 3, dtype="float32", compressors=None
    )


def _run(folder: Path) -> None:
    """Prints the seconds of each library, from the making of its graph to its last write."""
    da, distributed = (importlib.import_module(name) for name in ("dask.array", "distributed"))
    source, matrix, checks = _store(folder / "in"), np.array(TURN), []
    da.random.default_rng(0).random(source.shape, np.float32, chunks=CHUNK).store(
        source, lock=False
    )
    for name in MODULES:
        with (
            tempfile.TemporaryDirectory(dir=folder) as own,
            distributed.LocalCluster(
                n_workers=WORKERS,
                threads_per_worker=1,
                memory_limit=WORKER_MEMORY,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                local_directory=own,
                silence_logs="ERROR",
            ) as cluster,
            distributed.Client(cluster),
        ):
            module, result = importlib.import_module(name), _store(Path(own) / "out")
            start = time.perf_counter()
            module.affine_transform(
                source if name == MODULES[0] else da.from_zarr(source),
                matrix[:, :3],
                matrix[:, 3],
                order=1,
                output_chunks=(CHUNK,) * 3,
            ).store(result, lock=False)
            print(time.perf_counter() - start, flush=True)
            checks.append(result[SIDE // 2])
    if not (abs(checks[0] - checks[1]) <= TOLERANCE).mean() > 1 - STRAYS:
        sys.exit("anytex.dask and dask-image differ")


def measure(device: Device, machine: Machine) -> Iterator[Ratio]:
    """The cluster starts from a process of its own, as the benchmark's may have no children."""
    if machine.name != "cpu":
        return
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
        output = subprocess.check_output([sys.executable, "-m", __name__, folder], env=environment)
    seconds, peer_seconds = map(float, output.split())
    name = f"affine_transform of {SIDE}^3 f32 on {WORKERS} workers of {WORKER_MEMORY // MIB} MiB"
    yield Ratio(f"{name}, against dask-image", seconds, peer_seconds, 1 / SPEED_UP, "ms")


if __name__ == "__main__":
    _run(Path(sys.argv[1]))
