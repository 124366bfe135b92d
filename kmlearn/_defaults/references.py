"""Data without clusters, for the gap statistic to compare the real data with."""

from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata

from kmlearn._core.blocks import one_thread
from kmlearn._core.ties import principal_axes
from kmlearn._core.types import Floats
from kmlearn._defaults.one_hot import as_variables, variable_of_each_column

_CORRECTIONS = 4  # of the copula's correlations: more change the gap by less than its error


def principal_spreads(X: Floats) -> Floats:
    """Return the root sum of squares of `X` along each of its principal axes."""
    centered = X - X[0]  # small numbers, however far X is from the origin
    with one_thread():
        spreads: Floats = np.linalg.svdvals(centered - centered.mean(axis=0))
    return spreads[: len(X) - 1]  # n rows span at most n − 1 directions


def _uncorrelated(noise: Floats) -> Floats:
    """Return columns of mean 0 and length 1 that are uncorrelated, by Gram–Schmidt."""
    return np.linalg.qr(noise - noise.mean(axis=0)).Q


def matched_noise(n_rows: int, spreads: Floats, rng: np.random.Generator) -> Floats:
    """Draw uniform noise, and stretch it to have exactly these `principal_spreads`.

    >>> noise = matched_noise(50, np.array([3.0, 1.0]), np.random.default_rng(0))
    >>> principal_spreads(noise).round(6)
    array([3., 1.])
    """
    with one_thread():
        return _uncorrelated(rng.random((n_rows, len(spreads)))) * spreads


def _standardized(X: Floats) -> Floats:
    """Return columns of mean 0 and length 1, so that XᵀX holds the correlations."""
    centered = X - X.mean(axis=0)
    lengths = np.linalg.norm(centered, axis=0)
    return np.asarray(centered / np.where(lengths > 0, lengths, 1))


def _loadings(X: Floats) -> Floats:
    """Return L, of fewer rows than `X`, such that LᵀL is the correlation matrix of `X`."""
    spreads, axes = principal_axes(_standardized(X))
    return (axes * spreads).T[: len(X) - 1]


def _gaussian(n_rows: int, loadings: Floats, rng: np.random.Generator) -> Floats:
    """Draw one Gaussian cloud whose correlations are exactly LᵀL."""
    return _uncorrelated(rng.normal(size=(n_rows, len(loadings)))) @ loadings


def _in_order_of(cloud: Floats, ascending: Floats) -> Floats:
    """Give each column's least value to the row where `cloud` is least, and so on."""
    dealt = np.empty_like(ascending)
    np.put_along_axis(dealt, cloud.argsort(axis=0, kind="stable"), ascending, axis=0)
    return dealt


def _copula_loadings(X: Floats, rng: np.random.Generator) -> Floats:
    """Return the loadings of a cloud that, given the values of `X`, has its correlations.

    Skewed or discrete values weaken a cloud's correlations. So draw, see what is missing, and
    add that to the cloud, as Ruscio and Kaczetow (2008) do to a correlation matrix.
    """
    wanted, ascending = _loadings(X), np.sort(_standardized(X), axis=0)
    loadings = _loadings(ndtri(rankdata(X, axis=0) / (len(X) + 1)))
    for _ in range(_CORRECTIONS):
        cloud = _gaussian(len(X), loadings, rng)
        drawn = _in_order_of(cloud, ascending)
        # The nearest table to `drawn` with the wanted correlations (orthogonal Procrustes).
        U, _, Vt = np.linalg.svd(drawn @ wanted.T, full_matrices=False)
        loadings = _loadings(cloud + U @ Vt @ wanted - drawn)
    return loadings


def copula_references(X: Floats, rng: np.random.Generator) -> Iterator[Floats]:
    """Yield tables that have each column's own values, and about the same correlations.

    The values are dealt out in the order of one Gaussian cloud (a Gaussian copula). A
    category's one-hot columns are dealt together.

    >>> X = np.array([[0.0, 10], [1, 30], [2, 20], [9, 40]])
    >>> np.sort(next(copula_references(X, np.random.default_rng(0))), axis=0).T
    array([[ 0.,  1.,  2.,  9.],
           [10., 20., 30., 40.]])
    """
    variables, variable_of = as_variables(X - X[0]), variable_of_each_column(X - X[0])
    order = variables.argsort(axis=0, kind="stable")
    ascending = np.take_along_axis(X, order[:, variable_of], axis=0)
    with one_thread():
        loadings = _copula_loadings(variables, rng)
    while True:
        with one_thread():
            cloud = _gaussian(len(X), loadings, rng)
        yield _in_order_of(cloud[:, variable_of], ascending)
