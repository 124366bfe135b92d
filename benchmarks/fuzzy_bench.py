"""Fuzzy c-means beside scikit-fuzzy: time per iteration.

    pip install ".[bench]"
    python benchmarks/fuzzy_bench.py [--repeats 5] [--clock wall|cpu]

Both take the same iterations from the same start, and must reach the same centres. The
times include each library's set-up and its final table of memberships.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
from skfuzzy import cmeans

from kmlearn.datasets import make_mixture
from kmlearn.fuzzy import fuzzy_steps, memberships

ITERATIONS = 20
CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}


def race(m: float, repeats: int, clock: Callable[[], float]) -> tuple[float, float]:
    """Return our best time per iteration and scikit-fuzzy's, in milliseconds."""
    X = make_mixture(100_000, 10, 8, separation=4, random_state=0).X
    start = X[:10] + 0.5
    shares = np.ascontiguousarray(memberships(X, start, m).T)
    times = []
    for _ in range(repeats):
        began = clock()
        steps = fuzzy_steps(X, start, m=m, tol=0)
        ours = next(state for state in steps if state.iteration > ITERATIONS)
        assert ours.memberships.shape == (len(X), 10)
        between = clock()
        theirs = cmeans(X.T, 10, m, error=0, maxiter=ITERATIONS, init=shares)[0]
        times.append((between - began, clock() - between))
        np.testing.assert_allclose(ours.centers, theirs, atol=1e-8)
    return tuple(1000 * np.min(times, axis=0) / ITERATIONS)


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--clock", choices=CLOCKS, default="wall")
    options = parser.parse_args()

    print("Milliseconds per iteration, 100,000 × 8, ten clusters")
    for m in [2, 1.5, 1.7]:
        ours, theirs = race(m, options.repeats, CLOCKS[options.clock])
        print(f"m = {m:3}: kmlearn {ours:.1f}, scikit-fuzzy {theirs:.1f}, {theirs / ours:.1f}×")


if __name__ == "__main__":
    main()
