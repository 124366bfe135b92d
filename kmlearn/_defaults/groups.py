"""Defaults, chapter 5: how many standard deviations lie between two groups of rows.

`kmlearn.separation` counts rows to find a valley, so it needs five or more on each side, and
can say only whether there is one. `RobustKMeans` must judge groups of two, and rank its pairs
of clusters, so it measures a distance instead.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from kmlearn._core.means import weighted_mean
from kmlearn._core.ties import rounded
from kmlearn._core.types import Floats, Ints
from kmlearn.distances import squared_distances_to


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
        squares = squared_distances_to(self.X[self.rows], self.center)
        return float(np.average(squares, weights=self.counts[self.rows]))

    def variance_along(self, direction: Floats) -> float:
        """Return the variance of their projections on a unit vector."""
        places = np.einsum("if,f->i", self.X[self.rows] - self.center, direction)
        return float(np.average(places**2, weights=self.counts[self.rows]))


def deviations_apart(a: Group, b: Group, steps: Floats) -> float:
    """Return Δ / σ: the distance between the means, over the larger spread along their line.

    Two corrections keep one cluster's halves from looking apart. Chance adds each mean's own
    variance to Δ², which matters with many features. And a value that is rounded to a step h
    stands for an interval, whose variance is h²/12.

    >>> both = Group(np.arange(1000.0)[:, None], np.ones(1000), np.arange(1000))
    >>> half = both.only(np.arange(500))
    >>> round(deviations_apart(half, both.without(half), steps=1), 1)
    3.5
    """
    if not (gap := np.linalg.norm(a.center - b.center)):
        return 0.0
    line = (a.center - b.center) / gap
    chance = sum(group.variance / max(group.size - 1, 1) for group in (a, b))
    variance = max(
        a.variance_along(line), b.variance_along(line), np.sum((line * steps) ** 2) / 12
    )
    with np.errstate(divide="ignore"):  # a step's square can underflow
        return float(rounded((gap - chance / gap) / np.sqrt(variance)))
