"""Defaults, chapters 5 and 7: how many standard deviations lie between groups of rows.

`kmlearn.separation` counts rows to find a valley, so it needs five or more on each side, and
can say only whether there is one. `RobustKMeans` and `ISODATA` must judge groups of two, so
they measure a distance instead.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kmlearn._core.means import weighted_mean
from kmlearn._core.ties import rounded
from kmlearn._core.types import Floats, Ints
from kmlearn.accelerated import Iterate
from kmlearn.distances import squared_distances_to

PAIR = 2  # the fewest rows that can be a cluster
APART = 5  # deviations that leave no doubt: real classes have lumps at 4, and uniform data 3.46


@dataclass(frozen=True, eq=False)
class Group:
    """Some `rows` of `X`, in which row i stands for ``counts[i]`` points."""

    X: Floats
    counts: Floats
    rows: Ints

    def only(self, rows: Ints) -> Self:
        """Return the group of these rows of the same data."""
        return type(self)(self.X, self.counts, rows)

    def without(self, other: Self) -> Self:
        """Return this group, less the rows of the other."""
        return self.only(np.setdiff1d(self.rows, other.rows, assume_unique=True))

    @cached_property
    def size(self) -> float:
        """The number of points."""
        return float(self.counts[self.rows].sum())

    @cached_property
    def center(self) -> Floats:
        """Their mean."""
        return weighted_mean(self.X[self.rows], self.counts[self.rows])

    @cached_property
    def variance(self) -> float:
        """Their mean squared distance from it."""
        return float(self.counts[self.rows] @ self.distances**2 / self.size)

    @cached_property
    def distances(self) -> Floats:
        """Each row's distance from it."""
        return np.sqrt(squared_distances_to(self.X[self.rows], self.center))

    def variances_along(self, lines: Floats) -> Floats:
        """Return the variance of their projections on each of these unit vectors."""
        places = (self.X[self.rows] - self.center) @ lines.T
        return np.asarray(self.counts[self.rows] @ places**2 / self.size)


def clusters_of(fit: Iterate) -> list[Group]:
    """Return a group for each cluster of a k-means fit."""
    members = (np.flatnonzero(fit.labels == j) for j in range(len(fit.centers)))
    return [Group(fit.X, fit.weights, rows) for rows in members]


def deviations(groups: Sequence[Group], steps: Floats) -> Floats:
    """Return the table of Δⱼₗ / σⱼₗ, with ∞ on the diagonal.

    Δⱼₗ is the distance between two means, and σⱼₗ is the spread of group j along their line.
    Two corrections keep one cluster's halves from looking apart. Chance adds each mean's own
    variance to Δ², which matters with many features. And a value that is rounded to a step h
    stands for an interval, whose variance is h²/12.

    >>> X = np.array([[-1.0], [1], [8], [12]])
    >>> deviations([Group(X, np.full(4, 500), rows) for rows in ([0, 1], [2, 3])], 0).round()
    array([[inf, 10.],
           [ 5., inf]])
    """
    centers = np.array([group.center for group in groups])
    chance = np.array([group.variance / max(group.size - 1, 1) for group in groups])
    table = np.empty((len(groups), len(groups)))
    with np.errstate(divide="ignore", invalid="ignore"):  # equal means have no line
        for j, group in enumerate(groups):
            gaps = np.sqrt(squared_distances_to(centers, group.center))
            lines = (centers - group.center) / gaps[:, None]
            rounding = np.sum((lines * steps) ** 2, axis=1) / 12
            spreads = np.sqrt(np.maximum(group.variances_along(lines), rounding))
            table[j] = np.fmax((gaps - (chance[j] + chance) / gaps) / spreads, 0)
    np.fill_diagonal(table, np.inf)
    return rounded(table)


def least_size(noise: float) -> int:
    """Return how many rows make a cluster, beside this many noise rows.

    Each further row makes a chance clump about four times rarer, so the bound is 2 + ⌊log₄⌋.

    >>> least_size(0), least_size(1000)
    (2, 6)
    """
    return PAIR + int(np.log2(1 + noise) / 2)
