"""Mean shift beside scikit-learn's: time, memory and agreement.

    python benchmarks/meanshift_bench.py [--repeats 1]

Both get the same bandwidth and one thread, and times are processor time. The gap is the
largest distance from a mode of either to the nearest of the other's, in bandwidths.
"""

import argparse
import tracemalloc
from collections.abc import Iterator
from time import process_time

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from sklearn import cluster
from threadpoolctl import threadpool_limits

from kmlearn import MeanShift
from kmlearn.datasets import make_mixture


def workloads() -> Iterator[tuple[str, list[np.ndarray], float, bool]]:
    """Yield a name, the tables to fit one by one, the bandwidth, and whether to use bins."""
    for d, h in [(2, 3.0), (10, 5.0)]:
        yield f"3,000 × {d}", [make_mixture(3000, 8, d, random_state=0).X], h, False
    large = make_mixture(200_000, 8, random_state=0).X
    for h in (3.0, 1.0):
        yield "200,000 × 2", [large], h, True
    rng = np.random.default_rng(0)
    towns = (rng.normal(scale=1000, size=(rng.integers(1, 50), 3)) for _ in range(200))
    yield "200 tables of 64 × 3", [rng.choice(rows, 64) for rows in towns], 100.0, True


def fit_all(method: type, tables: list[np.ndarray], **options: object) -> tuple[float, list]:
    """Return the seconds that it takes to fit every table, and the modes of each."""
    start = process_time()
    modes = [method(**options).fit(X).cluster_centers_ for X in tables]
    return process_time() - start, modes


def compare(tables: list[np.ndarray], h: float, bins: bool, repeats: int) -> dict[str, float]:
    """Return one row of the report."""
    options, times = {"bandwidth": h, "bin_seeding": bins}, []
    for _ in range(repeats):
        our_time, ours = fit_all(MeanShift, tables, **options)
        their_time, theirs = fit_all(cluster.MeanShift, tables, **options)
        times.append((our_time, their_time, their_time / our_time))
    tracemalloc.start()
    fit_all(MeanShift, tables[:1], **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    gaps = [cdist(a, b) / h for a, b in zip(ours, theirs, strict=True)]
    return {
        **dict(zip(["ours (s)", "theirs (s)", "ratio"], np.median(times, axis=0), strict=True)),
        "our peak (MB)": peak / 1e6,
        "our modes": sum(map(len, ours)),
        "theirs": sum(map(len, theirs)),
        "gap": max(gap.min(axis=axis).max() for gap in gaps for axis in (0, 1)),
    }


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=1, help="report the median of this many")
    options = parser.parse_args()
    with threadpool_limits(1):
        rows = [
            {
                "data": name,
                "bandwidth": h,
                "bins": bins,
                **compare(tables, h, bins, options.repeats),
            }
            for name, tables, h, bins in workloads()
        ]
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
