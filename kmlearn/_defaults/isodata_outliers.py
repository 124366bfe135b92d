"""The rows that ISODATA's defaults leave out (chapter 7): those far from every dense place.

K-means would give outliers centres of their own, and thresholds measured on such clusters would
be too wide to part the real ones.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from sklearn.neighbors import NearestNeighbors

from kmlearn._core.ties import rounded
from kmlearn._core.types import Floats
from kmlearn._defaults.isodata_thresholds import (
    FEW_ROWS,
    line_variances,
    rounding_variances,
    squared_gaps,
)
from kmlearn.accelerated import Iterate, run_lloyd
from kmlearn.distances import nearest_center, squared_errors
from kmlearn.seeding import kmeans_plusplus

_FAR = 4  # times the median distance: 4.7σ for a Gaussian in the plane
_ISOLATED = 6  # of its own deviations from other centres; a piece of uniform noise is 3.46
_SAMPLE_ROWS = 5000  # enough for five rows of a cluster that has a thousandth of the data
_ROWS_PER_CLUSTER = 20  # in the sample, of an average cluster at K = 2G, or one of `min_size`
_LLOYD_STEPS = 5  # the dense places need only be covered, and not fitted well


def shuffled_sample(
    X: Floats, guess: int, min_size: int | None, rng: np.random.Generator
) -> Floats:
    """Return enough rows to show every cluster, in random order: all, if few are distinct."""
    most_clusters = max(2 * guess, len(X) // min_size if min_size else 0)
    order = rng.permutation(len(X))
    sample = X[order[: max(_SAMPLE_ROWS, _ROWS_PER_CLUSTER * most_clusters)]]
    return sample if len(np.unique(sample, axis=0)) > 2 * guess else X[order]


def _distances(X: Floats, centers: Floats) -> Floats:
    """Return each row's distance to its nearest centre."""
    return rounded(np.sqrt(squared_errors(X, centers, nearest_center(X, centers))))


def _fence(distances: Floats) -> float:
    """Return 4 times the median distance. Repeats count once, or a heap would set it."""
    return _FAR * float(np.median(np.unique(distances)))


def dense_places(rows: Floats, guess: int, rng: np.random.Generator) -> Floats:
    """Return up to 2G centres for the dense ones of the distinct `rows`.

    A row is dense if its fourth neighbour is within 4 times the median of such distances.
    """
    neighbours = NearestNeighbors(n_neighbors=FEW_ROWS - 1).fit(rows - rows.mean(axis=0))
    radii = rounded(neighbours.kneighbors()[0][:, -1])
    dense = rows[radii <= _FAR * np.median(radii)]
    centers = kmeans_plusplus(dense, min(2 * guess, len(dense) // 3), random_state=rng)
    return run_lloyd(dense, centers, np.ones(len(dense)), _LLOYD_STEPS).centers


def isolated(fit: Iterate, fence: float, guess: int, rounding: Floats) -> NDArray[np.bool_]:
    """Mark the clusters that are 6 of their own standard deviations from every other centre.

    A few rows of noise can be so by chance. So a cluster must also have a root mean square
    radius within the `fence`, or have min(20, n / 4G) rows.
    """
    sizes = np.bincount(fit.labels)
    errors = np.bincount(fit.labels, squared_errors(fit.X, fit.centers, fit.labels))
    compact = errors <= sizes * fence**2
    large = sizes >= min(_ROWS_PER_CLUSTER, len(fit.X) / (4 * guess))
    apart = rounded(squared_gaps(fit)) >= rounded(_ISOLATED**2 * line_variances(fit, rounding))
    return np.logical_and(apart.all(axis=1), compact | large)


def find_outliers(
    X: Floats, guess: int, min_size: int, path: Iterable[Iterate], rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Mark the rows beyond the fence of the dense places, unless they are a cluster themselves.

    A rare or diffuse cluster is as sparse as noise, but only noise runs into its neighbours.
    So far rows are kept if, in any of the k-means fits `path` to `X`, they are most of an
    `isolated` cluster of `min_size` rows. With under 5G distinct rows, none is an outlier.
    """
    rows = np.unique(X, axis=0)
    if len(rows) < FEW_ROWS * max(guess, 2):
        return np.zeros(len(X), bool)
    distances = _distances(X, dense_places(rows, guess, rng))
    fence, rounding = _fence(distances), rounding_variances(X)
    far, in_cluster = distances > fence, np.zeros(len(X), bool)
    for fit in path if far.sum() >= min_size else []:
        sizes = np.bincount(fit.labels)
        sparse = (sizes >= min_size) & (np.bincount(fit.labels, far) > sizes / 2)
        if sparse.any():
            in_cluster |= (sparse & isolated(fit, fence, guess, rounding))[fit.labels]
    return far & ~in_cluster


def beyond_reach(X: Floats, fit: Iterate) -> NDArray[np.bool_]:
    """Mark the rows beyond both the fence of `fit` and its nearest cluster's farthest row."""
    own = _distances(fit.X, fit.centers)
    reach = np.full(len(fit.centers), _fence(own))
    np.maximum.at(reach, fit.labels, own)
    return np.asarray(_distances(X, fit.centers) > reach[nearest_center(X, fit.centers)])
