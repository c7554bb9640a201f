"""PyTorch's grid_sample, on either machine.

It takes only float texels, and allocates its own result: its `out` form adds a copy to that.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch.utils.dlpack import from_dlpack

from ..machines import Array
from ..oracle import FLOAT32_POSITIONS
from ..problem import Problem
from ..race import Contender

PADDING = {"clamp": "border", "border": "zeros"}
# On the CPU only the batch is split among threads, so the samples form a batch on one image.
BATCH = {"cpu": 64, "cuda": 1}


def version() -> str:
    return str(torch.__version__)


def _contender(
    setting: str, problem: Problem, image: torch.Tensor, grid: torch.Tensor
) -> Contender:
    images = image.expand(len(grid), *image.shape)

    def run() -> torch.Tensor:
        return torch.nn.functional.grid_sample(
            images, grid, padding_mode=PADDING[problem.address], align_corners=False
        )

    def values() -> Array:
        return problem.machine.xp.from_dlpack(run().movedim(1, -1).contiguous())

    return Contender(setting, run, FLOAT32_POSITIONS, values, torch.set_num_threads)


def contenders(problem: Problem) -> Iterator[Contender]:
    if problem.is_table or problem.filter != "linear":
        return
    machine = problem.machine
    size = machine.xp.asarray(problem.size, dtype=np.float32)
    grid = from_dlpack(machine.packed((2 * problem.positions + 1) / size - 1))
    grid = grid.reshape(BATCH[machine.name], *[1] * (problem.rank - 1), -1, problem.rank)
    image = from_dlpack(problem.texels).float().movedim(-1, 0)
    yield _contender("grid_sample", problem, image.contiguous(), grid)
    if problem.channels > 1:
        yield _contender("grid_sample, channels last", problem, image, grid)
