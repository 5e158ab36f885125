"""Newton-CG, or the truncated Newton method (Nocedal and Wright, section 7.1).

With m weights, forming H and solving costs O(n·m² + m³). But H·v = C·Xᵀ(curvature·(X·v)) + v costs
only O(n·m), when it is read from right to left. Conjugate gradients solves H·s = −∇F from such
products, and improves s with each, so it can stop early: far from the minimum a rough step will do.

The SVMs of one-vs-rest are the rows of one w, and take their steps together.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from scratchml.backend import Array, array_module, fuse, to_host
from scratchml.linear_model.newton.fast.sparse import Entries
from scratchml.linear_model.newton.step import State, line_search, solve

Operator: TypeAlias = Callable[[Array], Array]


def newton_cg(
    F: Any, w: Array | None, mean_squares: Array, accuracy: float, end_exactly: bool
) -> Iterator[State]:
    """The states of the plain `newton`, by rough steps where they are cheaper.

    On ill-conditioned data a rough step can miss what is left to gain. With `end_exactly`, the
    steps are exact from when the rough ones find little.
    """
    # With more columns than rows, a line search halts at each row that meets the margin. Whole
    # steps find the support vectors far sooner (a primal-dual active set method).
    is_wide = len(F.X) <= F.X.shape[1]
    whole_steps = 8 if is_wide and w is None and F.is_piecewise_quadratic else 0
    budget = 24 if whole_steps else 4 if w is None else 16  # products for a step
    is_exact = end_exactly and w is not None  # a given start is near the minimum
    w, z, state = F.start(w)
    unfinished = list(range(len(w)))
    entries = None if F.is_softmax else Entries.of(F.X)
    while True:
        yield state
        gradient, h, size = F.gradient(w, z), F.C * F.curvature(z), yardstick(F, w, z)

        step, was_enough = array_module(w).zeros_like(w), True
        for k, part in groups(F, h, unfinished, is_sparse=bool(entries)):
            is_one = F.is_softmax or len(part.y) == 1
            if is_exact or (is_one and cost_of_solving(h[k], w.shape[1]) <= budget):
                step[k] = -solve(part.hessian(z[k]), gradient[k])
                continue
            if F.is_softmax:
                times, precondition = softmax_operators(part, z, h, mean_squares)
            else:
                times, precondition = separate_operators(part, h[k], mean_squares, entries)
            step[k], enough = conjugate_gradients(
                F, times, precondition, -gradient[k], size[k], budget
            )
            was_enough &= enough
        budget += 0 if was_enough else max(3, budget // 8)

        if whole_steps:
            (w, z, state), whole_steps = F.start(w + step), whole_steps - 1
        else:
            w, z, state = line_search(F, w, z, step, gradient)

        # The problem that is furthest from its minimum speaks for all.
        decrements = to_host(-F.total(gradient * step) / size).ravel()
        unfinished, worst = np.flatnonzero(decrements > accuracy).tolist(), float(decrements.max())
        if end_exactly and not is_exact and worst <= max(1e-4, accuracy):
            is_exact, worst = True, max(worst, 2 * accuracy)  # so that the caller does not stop yet
        state = state._replace(decrement=worst * abs(state.objective))


def yardstick(F: Any, w: Array, z: Array) -> Array:
    """What errors are measured against: F, or an SVM's loss, which a hard margin makes tiny."""
    share = 1 / 2  # of ‖w‖²
    if F.is_piecewise_quadratic:
        share = 1e-4 if w.dtype == np.float32 else 1e-6
    return abs(F.total(F.C * F.loss(z))) + share * F.total(F.l2 * w * w) + 1e-30


def groups(F: Any, h: Array, unfinished: list[int], is_sparse: bool) -> list[tuple[slice, Any]]:
    """The rows of w that find their step together, each with their part of F.

    On a CPU each SVM can read only its own support vectors. A GPU prefers one large product.
    """
    can_part = len(h) > 1 and not F.is_softmax and array_module(h) is np
    if can_part and (is_sparse or F.X.shape[1] < 200 or np.count_nonzero(h) < h.size / 2):
        rows = [slice(k, k + 1) for k in unfinished]
        return [(k, replace(F, y=F.y[k], C=F.C[k])) for k in rows]
    return [(slice(None), F)]


def conjugate_gradients(
    F: Any, times: Operator, precondition: Operator, b: Array, value: Array, budget: int
) -> tuple[Array, bool]:
    """An s with H·s ≈ b, and whether the `budget` of products was enough.

    Each round minimises ½sᵀHs − b·s along a direction that undoes none of the earlier rounds.
    """
    xp = array_module(b)
    tiny = xp.full((1, 1), np.finfo(b.dtype).tiny, b.dtype)  # so that 0 / 0 is 0
    s, residual, direction = xp.zeros_like(b), b, precondition(b)
    error = first_error = F.total(residual * direction)
    for count in range(1, budget + 1):
        product = times(direction)
        curvature = F.total(direction * product)
        s, residual = advance(s, residual, direction, product, error, curvature, tiny)
        guess = precondition(residual)
        last_error, error = error, F.total(residual * guess)
        direction = turn(direction, guess, error, last_error, tiny)
        if xp is np or count.bit_count() == 1:  # a check makes a GPU wait, so only at 1, 2, 4, ...
            # The error must be small beside the gradient, and beside what the step leaves.
            left = abs(value - F.total(s * b) / 2)
            if (error <= xp.minimum(1e-2 * first_error, 1e-4 * left)).all():
                return s, True
    return s, False


@fuse
def advance(
    s: Array, residual: Array, d: Array, Hd: Array, error: Array, dHd: Array, tiny: Array
) -> tuple[Array, Array]:
    """Go to the minimum along the direction d."""
    length = error / (abs(dHd) + tiny)
    return s + length * d, residual - length * Hd


@fuse
def turn(d: Array, guess: Array, error: Array, last_error: Array, tiny: Array) -> Array:
    """The next direction, which is conjugate to d."""
    return guess + error / (last_error + tiny) * d


def separate_operators(
    F: Any, h: Array, mean_squares: Array, entries: Entries | None
) -> tuple[Operator, Operator]:
    """v ↦ H·v and the preconditioner, for problems of one score. h is C times the curvature."""
    X, diagonal = F.X, h.sum(axis=1, keepdims=True) * mean_squares + F.l2 + 1e-30
    if entries and len(h) == 1:
        return entries.hessian_times(h, F.l2), lambda v: v / diagonal
    curved = array_module(h).flatnonzero((h != 0).any(axis=0))
    if len(curved) < 0.7 * len(X):
        X, h = X.take(curved, axis=0), h.take(curved, axis=1)
    return lambda v: (scores(v, X) * h) @ X + F.l2 * v, lambda v: v / diagonal


def softmax_operators(F: Any, z: Array, h: Array, mean_squares: Array) -> tuple[Operator, Operator]:
    """The same under a softmax, where each row's curvature is the matrix diag(p) − p·pᵀ."""
    xp, X, C, p = array_module(z), F.X, F.C, F.probabilities(z)

    # If all rows shared one such matrix, H would be diagonal on its eigenvectors. One of them
    # raises every score alike, which changes nothing: lift that to the top, and leave it out.
    between = (C * p) @ p.T * (1 - xp.eye(len(p), dtype=p.dtype))
    shared = xp.diag(between.sum(axis=1)) - between
    values, vectors = xp.linalg.eigh(shared + 2 * shared.trace() / len(p) + 1e-14 * C.sum())
    vectors, diagonal = vectors[:, :-1], abs(values[:-1, None]) * mean_squares + F.l2 + 1e-30

    # Rows that are classified with confidence have next to no curvature. Leaving them out changes
    # only the step, not the minimum.
    curvature = h.sum(axis=0)
    kept = xp.flatnonzero(curvature >= 0.1 * curvature.mean())
    if X.dtype == np.float32 and len(kept) < 0.8 * len(X):
        X, C, p = X.take(kept, axis=0), C[kept], p.take(kept, axis=1)
    weighted_p = C * p

    def times(v: Array) -> Array:
        change = scores(v, X)
        return (weighted_p * (change - (p * change).sum(axis=0))) @ X + F.l2 * v

    return times, lambda v: vectors @ (vectors.T @ v / diagonal)


def scores(v: Array, X: Array) -> Array:
    """v·Xᵀ, in the order that BLAS is quicker at."""
    return (X @ v.T).T.copy()


def cost_of_solving(h: Array, d: int) -> float:
    """Roughly how many products H·v take as long as one exact step, on d columns."""
    n, m = int(array_module(h).count_nonzero(h[0] != 0)), len(h) * d
    return (n * m * (m + 150) + m**3) / (n * d * (15 + 2 * len(h)) + 2e6)
