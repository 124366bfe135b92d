"""The rows of the grid of trials: kinds of data, each a function of a random generator.

A kind returns the rows and their true clusters, with −1 for an outlier. In `APART` the centres
are at least 8σ apart, where σ is the largest standard deviation of a cluster in any feature.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group
from sklearn.preprocessing import scale

from kmlearn import datasets
from kmlearn.tables import Preparer

Sample = tuple[np.ndarray, np.ndarray]
Kind = Callable[[Generator], Sample]


def mixture(n: int, k: int, d: int, **options: float) -> Kind:
    """Return a kind that `make_mixture` draws."""
    return lambda rng: datasets.make_mixture(n, k, d, random_state=rng, **options)[:2]


def any_mixture(rng: Generator, separation: float = 8, outliers: float = 0) -> Sample:
    """Draw 600 to 5,000 rows in 3 to 15 clusters and 2 to 10 features, in any unit."""
    n, k, d = rng.integers([600, 3, 2], [5000, 15, 10], endpoint=True).tolist()
    options = {"size_ratio": rng.choice([1, 10]), "outlier_box": rng.choice([1.5, 5])}
    share = rng.uniform(0, outliers)
    X, labels = mixture(n, k, d, separation=separation, outliers=share, **options)(rng)
    return X * 10 ** rng.uniform(-6, 6), labels


def sized(sizes: list[int], d: int, spreads: float | list[float] = 1) -> Kind:
    """Return a kind whose clusters have these sizes and standard deviations."""

    def draw(rng: Generator) -> Sample:
        centers = datasets.make_mixture(len(sizes), len(sizes), d, random_state=rng).centers
        labels = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        return rng.normal(centers[labels], np.resize(spreads, len(sizes))[labels, None]), labels

    return draw


def along_one_feature(n: int, k: int, d: int) -> Kind:
    """Return a kind whose clusters differ in the first feature alone."""

    def draw(rng: Generator) -> Sample:
        labels = np.arange(n) % k
        return rng.normal(8 * np.outer(labels, np.eye(d)[0])), labels

    return draw


def spaced(draw: Callable[[], np.ndarray], sigma: float) -> np.ndarray:
    """Draw centres until all are 8σ apart."""
    while pdist(centers := draw()).min() < 8 * sigma:
        pass
    return centers


def counts(rng: Generator) -> Sample:
    """Draw Poisson counts, at rates of up to 30."""
    rates = spaced(lambda: rng.choice([0.5, 3, 30], (4, 8)), np.sqrt(30))
    labels = rng.integers(4, size=800)
    return rng.poisson(rates[labels]).astype(float), labels


def ratings(rng: Generator) -> Sample:
    """Draw ratings from 1 to 5."""
    tastes, labels = spaced(lambda: rng.uniform(1, 5, (4, 10)), 0.6), rng.integers(4, size=600)
    return rng.normal(tastes[labels], 0.5).round().clip(1, 5), labels


def flags(rng: Generator, k: int = 5, d: int = 16, flipped: float = 0.05) -> Sample:
    """Draw yes/no columns: each cluster's pattern, with some values flipped."""
    patterns = spaced(lambda: rng.integers(2, size=(k, d)), np.sqrt(flipped * (1 - flipped)))
    labels = rng.integers(k, size=600)
    return (patterns[labels] ^ (rng.random((600, d)) < flipped)).astype(float), labels


def rounded(rng: Generator, k: int = 5, d: int = 2, step: float = 2) -> Sample:
    """Draw blobs that are rounded to a step of so many σ."""
    X, labels = mixture(800, k, d)(rng)
    return np.round(X / step), labels


def skewed(rng: Generator) -> Sample:
    """Draw clusters whose features are exponential."""
    _, labels, centers = datasets.make_mixture(900, 4, 3, random_state=rng)
    return centers[labels] + rng.exponential(size=(900, 3)), labels


def far_groups(rng: Generator) -> Sample:
    """Draw two groups of three blobs, with the groups 60σ apart."""
    (A, a), (B, b) = mixture(300, 3, 2)(rng), mixture(300, 3, 2)(rng)
    return np.vstack([A, B + np.array([60, 0])]), np.r_[a, b + 3]


APART: dict[str, Kind] = {
    "any mixture": any_mixture,
    "2 clusters": mixture(400, 2, 2),
    "4 clusters": mixture(600, 4, 5),
    "40 clusters": mixture(1600, 40, 2),
    "150 clusters": mixture(3000, 150, 8),
    "60 clusters, 300 features": mixture(1200, 60, 300),
    "a grid of 64": lambda rng: datasets.make_grid(8, 8, 25, separation=8, random_state=rng)[
        :2
    ],
    "clusters in far groups": far_groups,
    "sizes 10:1": mixture(1000, 6, 3, size_ratio=10),
    "sizes 100:1": mixture(2500, 6, 3, size_ratio=100),
    "sizes 2,000 and 20": sized([2000, 20], 2),
    "sizes 2,400 and 4 × 60": sized([2400, 60, 60, 60, 60], 6),
    "sizes 3,000 and 9 × 100": sized([3000] + [100] * 9, 10),
    "sizes 500 and 5": sized([500, 5], 3),
    "sizes 1,000 and 10, 1 feature": sized([1000, 10], 1),
    "sizes 30, 5 and 5": sized([30, 5, 5], 2),
    "spreads 1 to 0.1": sized([200] * 4, 3, [1, 0.5, 0.2, 0.1]),
    "6 rows": mixture(6, 2, 2),
    "12 rows": mixture(12, 3, 2),
    "30 rows": mixture(30, 3, 4),
    "20 rows, apart in one feature": along_one_feature(20, 2, 3),
    "100,000 rows": mixture(100_000, 8, 3, size_ratio=10),
    "1 feature": mixture(300, 5, 1),
    "1 feature, 2 clusters": mixture(60, 2, 1),
    "1 feature, whole numbers": partial(rounded, k=2, d=1, step=1),
    "50 features": mixture(400, 5, 50),
    "500 features": mixture(400, 3, 500),
    "40 rows, 200 features": mixture(40, 2, 200),
    "24 rows, 100 features": mixture(24, 4, 100),
    "sizes 10:1, 150 features": mixture(600, 4, 150, size_ratio=10),
    "counts": counts,
    "ratings": ratings,
    "flags": flags,
    "flags, 2 clusters": partial(flags, k=2, d=8, flipped=0.02),
    "25 flags": partial(flags, d=25),
    "heaps of equal rows": sized([40] * 20, 3, 0),
    "rounded": rounded,
    "skewed clusters": skewed,
    "2% outliers": mixture(1000, 5, 3, outliers=0.02, outlier_box=3),
    "15% outliers": mixture(1000, 4, 2, outliers=0.15),
}
NOISY: dict[str, Kind] = {
    "up to 30% outliers, 8σ": partial(any_mixture, outliers=0.3),
    "up to 30% outliers, 4σ": partial(any_mixture, separation=4, outliers=0.3),
}
SHAPES: dict[str, Kind] = {
    "moons": lambda rng: datasets.make_moons(random_state=rng),
    "rings": lambda rng: datasets.make_rings(random_state=rng),
    "spirals": lambda rng: datasets.make_spirals(random_state=rng),
}


def cloud(draw: Callable[[Generator, tuple[int, int]], np.ndarray], most: int = 10) -> Kind:
    """Return a kind with no clusters, of 100 to 2,000 rows and 2 to `most` features."""

    def sample(rng: Generator) -> Sample:
        n, d = int(100 * 20 ** rng.random()), int(rng.integers(2, most + 1))
        return draw(rng, (n, d)).astype(float), np.zeros(n, int)

    return sample


def shaped(n: int, d: int, distribution: str) -> Kind:
    """Return a kind with no clusters, of exactly this shape."""
    return lambda rng: (getattr(rng, distribution)(size=(n, d)), np.zeros(n, int))


def correlated(rng: Generator, shape: tuple[int, int]) -> np.ndarray:
    """Draw Gaussian columns that share one factor."""
    return 0.7 * rng.normal(size=(shape[0], 1)) + 0.7 * rng.normal(size=shape)


def shuffled_customers(rng: Generator, shape: tuple[int, int]) -> np.ndarray:
    """Draw independent money, counts and categories, and prepare them as chapter 14 does."""
    n = shape[0]
    table = {
        "income": rng.lognormal(10, 0.6, n),
        "debt": rng.lognormal(7, 1, n).round(-1) * (rng.random(n) < 0.3),
        "children": rng.poisson(0.7, n),
        "age": rng.integers(18, 80, n),
        "home": rng.choice(["own", "rent", "other"], n, p=[0.5, 0.3, 0.2]),
        "region": rng.choice(["north", "south", "east", "west"], n),
        "member": rng.choice(["yes", "no"], n),
    }
    return np.asarray(Preparer(trust=list(table)[:4]).fit_transform(pd.DataFrame(table)))


def turned(X: np.ndarray, rng: Generator) -> np.ndarray:
    """Stretch the columns up to fivefold, and rotate them."""
    return X * rng.uniform(1, 5, X.shape[1]) @ ortho_group.rvs(X.shape[1], random_state=rng)


def curve(path: Callable[[np.ndarray], list[np.ndarray]], noise: float) -> Kind:
    """Return a kind whose rows lie along a curve, which `path` traces from 0 to 1."""

    def draw(rng: Generator, shape: tuple[int, int]) -> np.ndarray:
        return rng.normal(np.transpose(path(rng.random(shape[0]))), noise)

    return cloud(draw)


NO_CLUSTERS: dict[str, Kind] = {
    "Gaussian": cloud(lambda rng, shape: rng.normal(size=shape)),
    "uniform": cloud(lambda rng, shape: rng.random(shape) * rng.uniform(1, 3, shape[1])),
    "lognormal": cloud(lambda rng, shape: scale(rng.lognormal(size=shape))),
    "heavy tails": cloud(lambda rng, shape: rng.standard_t(3, shape)),
    "independent counts": cloud(lambda rng, shape: rng.poisson(rng.uniform(0.2, 5), shape)),
    "independent ratings": cloud(lambda rng, shape: rng.integers(1, 6, shape), most=4),
    "coin flips": cloud(lambda rng, shape: rng.integers(2, size=(shape[0], shape[1] + 1))),
    "correlated ratings": cloud(lambda rng, shape: correlated(rng, shape).round().clip(-2, 2)),
    "correlated lognormal": cloud(lambda rng, shape: scale(np.exp(correlated(rng, shape)))),
    "shuffled customers": cloud(shuffled_customers),
    "one skewed feature": shaped(500, 1, "exponential"),
    "10 Gaussian rows": shaped(10, 2, "normal"),
    "200 skewed features": shaped(100, 200, "exponential"),
}
CURVED: dict[str, Kind] = {
    "rotated Gaussian": cloud(lambda rng, shape: turned(rng.normal(size=shape), rng), most=30),
    "rotated box": cloud(lambda rng, shape: turned(rng.random(shape), rng)),
    "triangle": cloud(lambda rng, shape: np.sort(rng.random((shape[0], 2)))),
    "parabola": curve(lambda t: [2 * t, 2 * (2 * t - 1) ** 2], 0.08),
    "ring": curve(lambda t: [np.cos(2 * np.pi * t), np.sin(2 * np.pi * t)], 0.08),
    "wave": curve(lambda t: [4 * np.pi * t, 2 * np.sin(4 * np.pi * t)], 0.25),
    "spiral": curve(lambda t: [(0.5 + t) * np.cos(9 * t), (0.5 + t) * np.sin(9 * t)], 0.05),
    "helix": curve(lambda t: [np.cos(12 * t), np.sin(12 * t), 4 * t], 0.08),
}
KINDS = APART | NOISY | SHAPES | NO_CLUSTERS | CURVED
