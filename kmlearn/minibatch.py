"""Mini-batch k-means: running means of small random batches, or of a stream of pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from kmlearn._core.base import warn_not_converged, warn_too_few_rows
from kmlearn._core.means import cluster_means
from kmlearn._core.sparse import SparseRows, stack
from kmlearn._core.ties import rounded
from kmlearn._core.types import Floats, Ints, Seed
from kmlearn._core.validation import (
    check_aligned,
    check_centers,
    check_data,
    check_integer,
    check_n_clusters,
    check_number,
    check_random_state,
    check_stopping,
    drop_weightless,
)
from kmlearn.accelerated import MAX_ITER, Iterate, accelerated_steps, run_lloyd
from kmlearn.distances import nearest_center, squared_distances, squared_errors
from kmlearn.kmeans import BestOfStarts, drop_empty
from kmlearn.refine import improve, summarize
from kmlearn.seeding import Init, check_init, draw, initial_centers, kmeans_plusplus, maximin

_SAMPLED = 100  # rows per cluster in the sample that gives the initial centres
_SMALLEST_SAMPLE = 2048
_MISJUDGED = 2  # the factor by which a sample may get the gain of a swap wrong
_PARTS = 3  # per cluster, on average, when the sample's centres are checked on all the rows
_ROUGH = 5  # Lloyd iterations for those parts, which need not be the best
_CHECKS = 30  # failed swaps that end that check
_KEPT = 20  # weighted points per cluster that stand for a stream's past
_PATIENCE = 3  # failed swaps per piece of a stream: the next piece will try again


@dataclass(frozen=True, eq=False)
class BatchState:
    """Where mini-batch k-means stands after one batch.

    Attributes
    ----------
    iteration : int
        The number of batches so far.
    rows : ndarray of shape (batch_size,)
        The indices of the rows in this batch.
    labels : ndarray of shape (batch_size,)
        The centres that they were given to.
    centers : ndarray of shape (K, d)
        The centres, having absorbed them.
    objective : float
        The batch's estimate of J, for the centres before they moved.
    shift : float
        The mean squared move of a batch row's centre, on the same scale as J.
    """

    iteration: int
    rows: Ints
    labels: Ints
    centers: Floats
    objective: float
    shift: float


def absorb(
    batch: Floats, labels: Ints, weights: Floats, centers: Floats, mass: Floats
) -> tuple[Floats, Floats]:
    """Return each centre and its mass, once it has absorbed its rows of the batch.

    >>> batch, centers = np.array([[10.0]]), np.array([[2.0]])
    >>> absorb(batch, np.array([0]), np.ones(1), centers, mass=np.array([3.0]))
    (array([[4.]]), array([4.]))
    """
    gained = np.bincount(labels, weights, len(centers))
    means = cluster_means(batch, labels, weights, centers)
    total = mass + gained
    kept = (mass / np.where(total > 0, total, 1))[:, None]
    # c ← (M c + m μ) / (M + m), written to keep its digits far from the origin
    return means + kept * (centers - means), total


def minibatch_steps(
    X: ArrayLike,
    centers: ArrayLike,
    weights: ArrayLike | None = None,
    *,
    batch_size: int = 1024,
    start_mass: float = 0.0,
    random_state: Seed = None,
) -> Iterator[BatchState]:
    """Yield the state after each batch, for ever.

    Parameters
    ----------
    X : array-like of shape (n, d)
    centers : array-like of shape (K, d)
        The initial centres.
    weights : array-like of shape (n,), optional
        Rows are drawn with replacement, with probability proportional to their weights.
    batch_size : int
    start_mass : float
        How many rows each initial centre counts as. With 0, a centre's first rows replace it.
    random_state : int, Generator or None

    Examples
    --------
    >>> next(minibatch_steps([[0], [9]], [[2], [5]], random_state=0)).centers.ravel()
    array([0., 9.])
    """
    X, weights = check_data(X, weights, widen=False)
    centers, rng = check_centers(centers, X), check_random_state(random_state)
    ones = np.ones(check_integer(batch_size, "batch_size"))
    mass = np.full(len(centers), check_number(start_mass, "start_mass", at_least=0))
    running = np.cumsum(weights)  # summed once, so that a batch never reads all the rows
    total, shares = running[-1], running / running[-1]
    for iteration in count(1):
        rows = shares.searchsorted(np.sort(rng.random(batch_size)), side="right")
        batch, old = X[rows], centers
        labels = nearest_center(batch, old)
        centers, mass = absorb(batch, labels, ones, old, mass)
        errors, moves = squared_errors(batch, old, labels), np.sum((centers - old) ** 2, axis=1)
        J, shift = (float(total * np.sum(e / batch_size)) for e in (errors, moves[labels]))
        yield BatchState(iteration, rows, labels, centers, J, shift)


def _top_up(X: Floats, centers: Floats, n_clusters: int) -> Floats:
    """Add the farthest rows as centres, until there are K or every row is a centre."""
    while len(centers) < n_clusters:
        errors = squared_errors(X, centers, nearest_center(X, centers))
        if not errors.any():
            break
        centers = np.vstack([centers, X[rounded(errors).argmax()]])
    return centers


def _seed(X: Floats, n_clusters: int, weights: Floats, rng: np.random.Generator) -> Floats:
    """Return k-means++ centres, from a sample that may have fewer than K rows."""
    return kmeans_plusplus(X, min(n_clusters, len(X)), weights / weights.max(), rng)


def _search(
    X: Floats, start: Floats, weights: Floats, rng: np.random.Generator, patience: int | None
) -> Iterate:
    """Return the best fixed point that Lloyd's algorithm and swaps find from `start`."""
    state = run_lloyd(X, start, weights)
    return [state, *improve(state, rng, patience)][-1]


def _sampled_start(
    X: Floats, n_clusters: int, weights: Floats, rng: np.random.Generator
) -> Floats:
    """Return refined k-means centres of a sample that favours rows far from any centre."""
    size = max(_SMALLEST_SAMPLE, _SAMPLED * n_clusters)
    if len(X) <= size:
        return _search(X, _seed(X, n_clusters, weights, rng), weights, rng, None).centers
    centers = _seed(X[draw(weights, size, rng)], n_clusters, np.ones(size), rng)
    pilot = next(accelerated_steps(X, centers, weights))
    while True:
        sample, stands_for = summarize(pilot, size, rng)
        found = _search(
            sample, _seed(sample, n_clusters, stands_for, rng), stands_for, rng, None
        )
        if 4 * found.objective >= pilot.objective:
            break
        # Something very far took most of the draws, and may have hidden something nearer.
        previous, pilot = pilot, next(accelerated_steps(X, found.centers, weights))
        if pilot.objective >= previous.objective:
            break
    return _check_on_all_rows(X, weights, found, rng) if _in_doubt(found) else found.centers


def _in_doubt(state: Iterate) -> bool:
    """Say whether a centre might do nearly as much good on some cluster's outlying rows.

    Merging two clusters frees a centre, and costs ‖c_a − c_b‖² M_a M_b / (M_a + M_b).
    On outlying rows it would save about Σ w_i max(0, e_i − u), where the e_i are their squared
    errors, and an error is usual up to u, the mean plus a standard deviation.
    """
    labels, weights = state.labels, state.weights / state.weights.sum()
    errors = squared_errors(state.X, state.centers, labels)
    unit = errors.max() or 1.0  # so that the variance cannot overflow
    mean = np.sum(weights * errors)
    usual = mean + unit * np.sqrt(np.sum(weights * ((errors - mean) / unit) ** 2))
    savings = np.bincount(labels, weights * np.maximum(errors - usual, 0))
    centers, mass = drop_weightless(
        state.centers, np.bincount(labels, weights, len(state.centers)).astype(np.float64)
    )
    costs = squared_distances(centers, centers) / np.add.outer(1 / mass, 1 / mass)
    np.fill_diagonal(costs, np.inf)
    return bool(_MISJUDGED * savings.max() > costs.min())


def _check_on_all_rows(
    X: Floats, weights: Floats, found: Iterate, rng: np.random.Generator
) -> Floats:
    """Return a sample's centres, after any swaps that lower J on all the rows.

    A sample overrates the gain from halving a large cluster, and may prefer that to a centre
    for a small one. So cut each cluster into a few parts. While a part P stays together, it
    costs Σ w_i ‖x_i − μ_P‖² + M_P ‖μ_P − c‖², and only the last term depends on the centre c.
    A swap that lowers J on the parts' weighted means therefore lowers it on all the rows.
    """
    sample, centers, K = found.X, found.centers, len(found.centers)
    # The farthest rows seed the parts, so that a small, distant group gets a part of its own.
    seeds = maximin(sample, min(_PARTS * K, len(sample)), None, rng)
    sites = run_lloyd(sample, seeds, found.weights, max_iter=_ROUGH).centers
    labels, nearest = nearest_center(X, centers), nearest_center(X, sites)
    # No part may cross a boundary: a row whose site lies beyond one stays with its centre.
    inside = nearest_center(sites, centers)[nearest] == labels
    parts = np.where(inside, K + nearest, labels)
    means, mass = _gather(X, np.vstack([centers, sites]), weights, parts)
    return _search(means, centers, mass, rng, _CHECKS).centers


def _condense(state: Iterate, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return a bounded number of weighted means that stand for the rows of `state`."""
    size = _KEPT * len(state.centers)
    if len(state.X) <= 2 * size:
        return state.X, state.weights
    X, sites = state.X, stack(state.centers, summarize(state, size, rng)[0])
    if isinstance(X, SparseRows):  # means are dense, so leave out the unused columns
        few, _, columns = X.compact(state.centers)
        means, mass = _gather(few, sites.matrix[:, columns].toarray(), state.weights)
        return X.expand(means, columns), mass
    return _gather(X, sites, state.weights)


def _gather(
    X: Floats, sites: Floats, weights: Floats, labels: Ints | None = None
) -> tuple[Floats, Floats]:
    """Return the mean and the weight of each site's rows: by default, those nearest to it."""
    labels = nearest_center(X, sites) if labels is None else labels
    mass = np.bincount(labels, weights, len(sites)).astype(np.float64)
    return drop_weightless(cluster_means(X, labels, weights, sites), mass)


class MiniBatchKMeans(BestOfStarts):
    """K-means from small random batches of the rows, or from pieces as they arrive.

    `fit` moves the centres batch by batch, and ends with one Lloyd iteration on all the
    rows. The result is near a fixed point of Lloyd's algorithm, but need not be at one.
    Sparse rows stay sparse.

    Parameters
    ----------
    n_clusters, n_init, random_state, verbose
        As for `KMeans`, but with a random `init`, ``n_init="auto"`` means 3 runs and not 10.
    batch_size : int, default 1024
        The rows that `fit` draws for each batch, with probability proportional to weight.
    init : str, array-like of shape (K, d) or callable, default "auto"
        ``"auto"`` is refined k-means on a sample that favours distant rows, so that a rare
        cluster is not lost, and its result is checked on all the rows. Any other initialization
        of `KMeans` gives the plain algorithm.
    max_iter : int, default 10000
        The most batches. Reaching it gives a ``ConvergenceWarning``.
    tol : float, default 1e-5
        Stop when a batch moves its rows' centres by a squared distance that is at most
        this fraction of those rows' errors.
    compute_labels, init_size, max_no_improvement, reassignment_ratio
        Accepted for scikit-learn's scripts, and not used.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (K, d)
    labels_ : ndarray of shape (n,)
        Each row's nearest centre. After `partial_fit`, for the latest piece.
    inertia_ : float
        J for those same rows.
    n_iter_ : int
        The number of batches and pieces so far.

    Examples
    --------
    >>> model = MiniBatchKMeans(n_clusters=2, random_state=0).fit([[0], [1], [10], [11]])
    >>> model.cluster_centers_.ravel(), model.inertia_
    (array([10.5,  0.5]), 1.0)
    >>> model.partial_fit([[2]]).cluster_centers_.ravel()
    array([10.5,  1. ])
    """

    _past: tuple[Floats, Floats]  # weighted points that stand for all the rows seen
    _rng: np.random.Generator

    def __init__(
        self,
        n_clusters: int = 8,
        batch_size: int = 1024,
        init: Init = "auto",
        max_iter: int = MAX_ITER,
        tol: float = 1e-5,
        random_state: Seed = None,
        *,
        n_init: int | Literal["auto"] = 1,
        verbose: int = 0,
        compute_labels: bool = True,
        init_size: int | None = None,
        max_no_improvement: int | None = 10,
        reassignment_ratio: float = 0.01,
    ) -> None:
        self.n_clusters = n_clusters
        self.batch_size = batch_size
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_init = n_init
        self.verbose = verbose
        self.compute_labels = compute_labels
        self.init_size = init_size
        self.max_no_improvement = max_no_improvement
        self.reassignment_ratio = reassignment_ratio

    def fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Cluster the rows of `X`, each counted `sample_weight` times. `y` is ignored."""
        all_points, all_weights, points, weights = self._check_fit(
            X, sample_weight, widen=False
        )
        self._check_parameters(X)
        rng = check_random_state(self.random_state)
        runs = (self._run(points, weights, rng) for _ in range(self._n_starts(3)))
        last, n_iter = self._best(runs)
        centers, labels = drop_empty(last, all_points)
        mass = np.bincount(labels, all_weights, len(centers)).astype(np.float64)
        if len(centers) < self.n_clusters:
            warn_too_few_rows(len(centers), self.n_clusters)
        elif not last.converged:
            warn_not_converged("MiniBatchKMeans", self.max_iter)

        self._remember_columns(X)
        self._past, self._rng, self.n_iter_ = (centers, mass), rng, n_iter
        self.cluster_centers_, self.labels_, self.inertia_ = centers, labels, last.objective
        return self

    def partial_fit(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from one more piece of the data. The first needs at least K rows.

        With ``init="auto"`` the pieces may come in any order. The past is kept as at most
        40 K weighted points, and centres are swapped to clusters that turn up late. With
        any other initialization the piece is one plain batch, which is much quicker, but needs
        every piece to be a fair sample of the whole.
        """
        check_aligned(X, sample_weight, "sample_weight")
        first = not hasattr(self, "labels_")
        given, all_weights = check_data(
            X if first else self._check_new_points(X, widen=False), sample_weight, widen=False
        )
        points, weights = drop_weightless(given, all_weights)
        self._check_parameters(X)
        if first:
            rng, past = check_random_state(self.random_state), (points[:0], weights[:0])
            centers = self._start(points, weights, rng)
        else:
            rng, past, centers = self._rng, self._past, self.cluster_centers_
        if len(centers) > self.n_clusters:
            raise ValueError("n_clusters was lowered between pieces. Start a new model.")
        centers, past = self._learn(points, weights, centers, past, rng)
        labels = nearest_center(given, centers)
        J = float(np.sum(all_weights * squared_errors(given, centers, labels)))
        if len(centers) < self.n_clusters:
            warn_too_few_rows(len(centers), self.n_clusters)

        if first:
            self._remember_columns(X)
        self._past, self._rng, self.n_iter_ = past, rng, 1 if first else self.n_iter_ + 1
        self.cluster_centers_, self.labels_, self.inertia_ = centers, labels, J
        return self

    def _run(self, X: Floats, weights: Floats, rng: np.random.Generator) -> tuple[Iterate, int]:
        """Return the result of one initialization, and its number of batches."""
        start, size = self._start(X, weights, rng), self.batch_size
        # A refined centre has the weight of its sample, so that one batch cannot undo it.
        worth = _SAMPLED if self._auto else 0
        for state in minibatch_steps(
            X, start, weights, batch_size=size, start_mass=worth, random_state=rng
        ):
            settled = state.shift <= self.tol * state.objective
            if settled or state.iteration == self.max_iter:
                break
        # Labelling reads every row anyway. This also relocates any centre that has none.
        last = run_lloyd(X, state.centers, weights, max_iter=1)
        return replace(last, converged=settled), state.iteration

    def _check_parameters(self, X: ArrayLike) -> None:
        check_integer(self.n_clusters, "n_clusters")
        check_integer(self.batch_size, "batch_size")
        check_init(self.init, X)
        check_stopping(self.max_iter, self.tol)

    def _start(self, X: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
        K = check_n_clusters(self.n_clusters, len(X))
        if self._auto:
            return _top_up(X, _sampled_start(X, K, weights, rng), K)
        return initial_centers(self.init, X, K, weights, rng)

    def _learn(
        self,
        X: Floats,
        weights: Floats,
        centers: Floats,
        past: tuple[Floats, Floats],
        rng: np.random.Generator,
    ) -> tuple[Floats, tuple[Floats, Floats]]:
        """Return the centres, and the points that stand for the past, after one piece."""
        rows, counts = check_data(stack(past[0], X), np.r_[past[1], weights], widen=False)
        centers = _top_up(rows, centers, self.n_clusters)
        if self._auto:
            state = _search(rows, centers, counts, rng, _PATIENCE)
            if _in_doubt(state):  # a few swaps are too few to settle a close call
                state = run_lloyd(rows, _check_on_all_rows(rows, counts, state, rng), counts)
            return state.centers[np.unique(state.labels)], _condense(state, rng)
        mass = np.zeros(len(centers))
        if len(past[0]):
            np.add.at(mass, nearest_center(past[0], centers), past[1])
        centers, mass = absorb(X, nearest_center(X, centers), weights, centers, mass)
        return centers, drop_weightless(centers, mass)
