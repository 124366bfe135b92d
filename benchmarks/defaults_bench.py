"""What the defaults of `choose_k`, `RobustKMeans` and `KernelKMeans` cost, beside a peer.

    python benchmarks/defaults_bench.py

Times are processor time on one thread. Memory is our peak allocation beyond the input.
"""

import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn import cluster
from sklearn.metrics import silhouette_score
from threadpoolctl import threadpool_limits

from kmlearn import KernelKMeans, RobustKMeans, choose_k
from kmlearn.datasets import make_mixture, make_moons

Call = Callable[[np.ndarray], object]


def silhouette_sweep(X: np.ndarray) -> list[float]:
    """Score scikit-learn's best of ten runs at each K that `choose_k` tries."""
    models = (cluster.KMeans(k, n_init=10, random_state=0) for k in range(2, 21))
    return [silhouette_score(X, model.fit_predict(X)) for model in models]


def races() -> Iterator[tuple[str, np.ndarray, Call, Call]]:
    """Yield a name, the data, our call and the peer's."""
    tables = [make_mixture(*size, random_state=0).X for size in [(150, 3, 4), (3000, 6, 10)]]
    for X in [*tables, np.random.default_rng(0).lognormal(size=(500, 50))]:
        yield "choose_k", X, lambda X: choose_k(X, random_state=0), silhouette_sweep
    for n in (20_000, 200_000):
        X = make_mixture(n, 10, 5, outliers=0.2, random_state=0).X
        peer = cluster.KMeans(10, n_init=10, random_state=0)
        yield "RobustKMeans", X, RobustKMeans(10, random_state=0).fit, peer.fit
    peer = cluster.SpectralClustering(2, affinity="nearest_neighbors", random_state=0)
    X = make_moons(10_000, random_state=0)[0]
    yield "KernelKMeans", X, KernelKMeans(2, random_state=0).fit, peer.fit


def seconds(call: Call, X: np.ndarray) -> float:
    """Return the processor time of one call."""
    began = time.process_time()
    call(X)
    return time.process_time() - began


def megabytes(call: Call, X: np.ndarray) -> float:
    """Return the peak allocation of one call."""
    tracemalloc.start()
    call(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "Graph is not fully connected")
    with threadpool_limits(1):
        rows = [
            (name, X.shape, own := seconds(ours, X), own / seconds(peer, X), megabytes(ours, X))
            for name, X, ours, peer in races()
        ]
    table = pd.DataFrame(rows, columns=["call", "data", "ours (s)", "ours / peer", "MB"])
    print(table.to_string(index=False, float_format="{:.2f}".format))
