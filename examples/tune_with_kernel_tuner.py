"""Tunes a kernel with Kernel Tuner, wholly on predictions. It needs nvcc, and no GPU.

With `**shortlist(5)` as the last argument instead, it measures the best five on the GPU at hand.
"""

from pathlib import Path

import numpy as np
from kernel_tuner import tune_kernel

from warpsim.kernel_tuner import predicted

N = 2048
matrix = np.random.default_rng(0).random((N, N), dtype=np.float32)

tune_kernel(
    "transpose",
    Path(__file__).with_name("transpose.cu").read_text(),
    (N, N),
    [np.int32(N), matrix, np.zeros_like(matrix)],
    {"TILE": [32, 64], "PAD": [0, 1], "block_size_x": [32, 64], "block_size_y": [4, 16]},
    restrictions=["block_size_x == TILE"],
    grid_div_x=["TILE"],
    grid_div_y=["TILE"],
    **predicted("h100"),
)
