"""Sweeps a kernel's macros and block shapes on a Dask cluster. It needs nvcc, and no GPU.

python sweep_on_dask.py [SCHEDULER_ADDRESS]        without an address, a local cluster
"""

import sys
from pathlib import Path

from distributed import Client, LocalCluster

import warpsim

N = 2048


def main() -> None:
    # As text, so that the workers need not see this folder.
    source = warpsim.Source(Path(__file__).with_name("transpose.cu").read_text())
    matrix = warpsim.Buffer("f32", N * N)
    cluster = sys.argv[1] if sys.argv[1:] else LocalCluster(dashboard_address=None)

    with Client(cluster) as client:
        rows = warpsim.sweep(
            source,
            "h100",
            lambda c: warpsim.Launch(
                grid=(N // c["TILE"], N // c["TILE"]),
                block=(c["TILE"], c["rows"]),
                args=[N, matrix, matrix],
            ),
            defines={"TILE": [32, 64], "PAD": [0, 1]},
            params={"rows": [4, 8, 32]},
            executor=client.get_executor(),
        )
    for row in rows:
        print(row.config, f"{row.time_us:.1f} us" if row.prediction else row.outcome)


if __name__ == "__main__":
    main()
