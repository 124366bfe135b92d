"""Local search beyond Lloyd's fixed points: centre swaps and single-point moves."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count, islice

import numpy as np
from numpy.typing import ArrayLike

from kmlearn._core.base import last_state
from kmlearn._core.blocks import team
from kmlearn._core.means import offset_sums, weighted_mean
from kmlearn._core.types import Floats, Ints, Seed
from kmlearn._core.validation import (
    check_centers,
    check_data,
    check_integer,
    check_n_clusters,
    check_random_state,
    drop_weightless,
)
from kmlearn.accelerated import MAX_ITER, Iterate, accelerated_steps, run_lloyd
from kmlearn.distances import (
    nearest_and_next,
    nearest_center,
    squared_errors,
)
from kmlearn.hartigan import HOPE, ROUNDING, move_gains, move_points, move_together
from kmlearn.seeding import draw

__all__ = ["move_gains", "propose_swaps", "rank_centers", "refine_steps"]

_SMALL = 20_000  # single-point moves are affordable up to this many point-centre pairs,
_SMALL_WORK = 2**24  # and this many pairs times features
_WIDE = 100  # from this many features, a centre on a row is nearest to little else
_POWER_STEPS = 2  # enough to find a cluster's long axis, and few enough that trials differ
_FAINT = 0.1  # wide clusters are faint if B, the sum of squares between them, is under this × J
_FAINT_BUDGET = 200  # Lloyd iterations for those, whose first run is too short to go by
_REPAIR = 0.1  # a swap that gains this × B / K has found a cluster that was missed
_SET_UP = 5  # setting up a trial costs about this many Lloyd iterations
_BUDGET = 2**33  # operations that any search may spend: a few tenths of a second


def _between(state: Iterate) -> float:
    """Return the sum of squares between the clusters, B = Σ m_j ‖c_j − mean‖²."""
    mass = np.bincount(state.labels, state.weights, len(state.centers)).astype(np.float64)
    offsets = state.centers - weighted_mean(state.centers, mass)
    return float(np.einsum("j,jf,jf->", mass, offsets, offsets))


def rank_centers(state: Iterate) -> tuple[Ints, Ints, Floats]:
    """Return the centres by rising loss, the clusters by falling error, and the errors."""
    weights, n_clusters = state.weights, len(state.centers)
    labels, first, second = nearest_and_next(state.X, state.centers)
    loss = np.bincount(labels, weights * (second - first), n_clusters)
    error = np.bincount(labels, weights * first, n_clusters)
    costliest = np.argsort(-error, kind="stable")[: np.count_nonzero(error)]
    return np.argsort(loss, kind="stable"), costliest, weights * first


def propose_swaps(
    state: Iterate, rng: np.random.Generator, failures: int = 0
) -> Iterator[Floats]:
    """Yield initial centres in which one, cheap to lose, has moved to a costly cluster.

    The first moves the cheapest centre to the costliest cluster. Each later one draws
    both from a longer list.
    """
    cheapest, costliest, errors = rank_centers(state)
    for attempt in count(failures):
        width = 1 + attempt // 2
        target = rng.choice(costliest[:width])
        source = rng.choice(cheapest[cheapest != target][:width])
        members = np.flatnonzero(state.labels == target)
        centers = state.centers.copy()
        centers[source] = state.X[members[draw(errors[members], 1, rng)[0]]]
        yield centers


def _long_axis(state: Iterate, j: int, axis: Floats) -> Floats:
    """Turn `axis` towards the principal axis of cluster j, by v ← Σ w (r · v) r, r = x − c."""
    members = np.flatnonzero(state.labels == j)
    X, weights, c = state.X[members], state.weights[members], state.centers[[j]]
    own, shares = np.zeros_like(members), weights / weights.sum()
    for _ in range(_POWER_STEPS):
        # 4 r · v = ‖r + v‖² − ‖r − v‖², and distances keep sparse rows sparse.
        along = squared_errors(X, c - axis, own) - squared_errors(X, c + axis, own)
        if along.any():
            axis = offset_sums(X, own, shares * (along / np.abs(along).max()), c)[0]
    return axis


def propose_splits(
    state: Iterate, size: int, rng: np.random.Generator, failures: int
) -> Iterator[Floats]:
    """Yield initial centres in which `size` cheap ones each split a costly cluster in two.

    A centre goes just beside the cluster's own, towards one of its rows. With many features a
    row is nearly at right angles to the others, so that direction is first turned towards
    the cluster's long axis.
    """
    cheapest, costliest, errors = rank_centers(state)
    for attempt in count(failures):
        width = 2 * size if size > 1 else 1 + attempt // 2
        targets = rng.permutation(costliest[:width])[:size]
        sources = rng.permutation(cheapest[~np.isin(cheapest, targets)][:width])
        centers = state.centers.copy()
        for source, target in zip(sources, targets, strict=False):
            members = np.flatnonzero(state.labels == target)
            axis = state.X[members[draw(errors[members], 1, rng)[0]]] - centers[target]
            if len(axis) >= _WIDE:
                axis = _long_axis(state, target, axis)
            centers[source] = centers[target] + axis / 64
        yield centers


def _proposals(
    state: Iterate, size: int, rng: np.random.Generator, failures: int
) -> Iterator[Floats]:
    """Return the swaps to try. A centre goes on a row only alone, and in few features."""
    if size > 1 or state.X.shape[1] >= _WIDE:
        return propose_splits(state, max(size, 1), rng, failures)
    return propose_swaps(state, rng, failures)


def _try_swap(centers: Floats, best: Iterate) -> Iterate:
    """Run Lloyd from swapped centres, and stop early if it is unlikely to beat `best`."""
    previous, steps = np.inf, accelerated_steps(best.X, centers, best.weights)
    with team(best.X.size):
        for state in steps:
            behind, pace = state.objective - best.objective, previous - state.objective
            if behind < 0:
                return last_state(chain([state], islice(steps, MAX_ITER)))
            if behind >= HOPE * pace:
                break
            previous = state.objective
    return state


def swap_search(
    best: Iterate, rng: np.random.Generator, patience: int | None, iterations: float
) -> Iterator[Iterate]:
    """Yield ever better fixed points, until `patience` swaps in a row gain next to nothing.

    The search also ends after this many Lloyd `iterations`, or more if they are cheap. On
    large data it first swaps K/8 centres at a time, and half as many after each failure.
    With many features the first run misses many clusters, so finding one is not charged.
    """
    (n, d), n_clusters = best.X.shape, len(best.centers)
    small, wide = n * n_clusters <= min(_SMALL, _SMALL_WORK / d), d >= _WIDE
    # Then a point's pull on its own centre can outweigh the differences between the clusters.
    faint = wide and _between(best) < _FAINT * best.objective
    affordable = _BUDGET / (n * (n_clusters + 32) * (d + 24))
    iterations = max(iterations, affordable, _FAINT_BUDGET if faint else 0)
    if patience is None:
        patience = min(100, 12 * n_clusters) if small else 20

    def follow_with_moves(state: Iterate, budget: float) -> Iterate:
        if small:
            return move_points(state)
        return move_together(state, best.objective, budget) if faint else state

    if (moved := follow_with_moves(best, iterations / 4)).objective < best.objective:
        iterations -= moved.iteration - best.iteration
        yield (best := moved)

    failures, size = 0, 1 if small else n_clusters // 8
    swaps = _proposals(best, size, rng, failures)
    while failures < patience and iterations > 0 and best.objective > 0:
        start = next(swaps)
        trial = run_lloyd(best.X, start, best.weights) if small else _try_swap(start, best)
        trial = follow_with_moves(trial, iterations)
        gain = 1 - trial.objective / best.objective
        if not (wide and gain * best.objective > _REPAIR * _between(trial) / n_clusters):
            iterations -= trial.iteration + _SET_UP
        # Data without clusters offers tiny gains for ever. They count as failures.
        if gain > (ROUNDING if small else 0.01 / n_clusters):
            failures = 0
        elif size > 1:
            swaps = _proposals(best, size := size // 2, rng, failures)
        else:
            failures += 1
        if gain > ROUNDING and trial.converged:
            yield (best := trial)
            swaps = _proposals(best, size, rng, failures)


def summarize(state: Iterate, size: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return at most `size` rows, and weights with which they stand in for all the data.

    Half the draws go by squared error, so that a distant group is not missed, and half
    are shared equally among the clusters, so that a small one is not.
    """
    weights, labels = state.weights, state.labels
    errors = weights * squared_errors(state.X, state.centers, labels)
    shares = weights / np.bincount(labels, weights)[labels]
    chances = shares / shares.sum() + (errors / errors.sum() if errors.any() else 0)
    rows, times = np.unique(draw(chances, size, rng), return_counts=True)
    return state.X[rows], weights[rows] * (times * chances.sum() / (size * chances[rows]))


def improve(
    state: Iterate, rng: np.random.Generator, patience: int | None = None
) -> Iterator[Iterate]:
    """Yield fixed points of all the data, each with a lower J than `state` and the last."""
    n_clusters = len(state.centers)
    size = max(10_000, 200 * n_clusters)
    if n_clusters == 1 or state.objective == 0:
        return
    work = 3 * (state.iteration + 10)  # the initialization costs about ten iterations
    if len(state.X) <= 2 * size:
        yield from swap_search(state, rng, patience, work)
        return
    sample, weights = summarize(state, size, rng)
    start = run_lloyd(sample, state.centers, weights)
    search = swap_search(start, rng, patience, work * len(state.X) / len(sample))
    for found in deque(search, maxlen=1):
        final = run_lloyd(state.X, found.centers, state.weights)
        if final.converged and final.objective < (1 - ROUNDING) * state.objective:
            yield final


def refine_steps(
    X: ArrayLike,
    centers: ArrayLike,
    weights: ArrayLike | None = None,
    random_state: Seed = None,
    *,
    patience: int | None = None,
) -> Iterator[Iterate]:
    """Yield Lloyd's fixed point from `centers`, and then each better one that is found.

    Small data gets single-point moves as well as swaps. So do faint clusters in 100 features
    or more, such as those of short texts. Large data is searched on a sample, and only the
    outcome is yielded. The search has a budget of work, counted in operations: three times that
    of the first run, or a few tenths of a second if that is more. Faint clusters get at least
    200 iterations.

    Parameters
    ----------
    X, centers, weights
        As for `kmlearn.lloyd.lloyd_steps`. Rows of weight zero take no part, and get the label
        of their nearest centre.
    random_state : int, Generator or None
    patience : int, optional
        Stop after this many failed swaps in a row. The default is 20, and up to 100 on
        small data.

    Examples
    --------
    >>> X = [[0], [1], [10], [11], [20], [21]]
    >>> [state.objective for state in refine_steps(X, [[0], [1], [15]], random_state=0)]
    [101.0, 1.5]
    """
    X, weights = check_data(X, weights)
    points, positive = drop_weightless(X, weights)
    centers, rng = check_centers(centers, X), check_random_state(random_state)
    check_n_clusters(len(centers), len(points), "len(centers)")
    if patience is not None:
        check_integer(patience, "patience", minimum=0)
    start = run_lloyd(points, centers, positive)
    for state in chain([start], improve(start, rng, patience)):
        yield replace(state, X=X, weights=weights, labels=nearest_center(X, state.centers))
