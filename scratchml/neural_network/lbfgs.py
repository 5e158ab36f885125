"""L-BFGS: Newton's step −H⁻¹g, with H⁻¹ pieced together from the last few steps.

A step s that changed the gradient by y has measured the curvature in one direction: H·s ≈ y. The
two loops of `_direction` apply the simplest H⁻¹ that agrees with the last ten such pairs, in
O(10·n) work and without forming a matrix. It needs the exact gradient, so it uses every row at
every step, and suits small data.
"""

import math
from collections import deque
from collections.abc import Callable

from scratchml.backend import Array

_MEMORY = 10
_STALLED = 2.2e-9  # a relative gain below this counts as none


def minimize(
    objective: Callable[[Array], tuple[float, Array]], x: Array, tol: float, max_iter: int
) -> tuple[Array, float, int, bool]:
    """The lowest point found, its value, the number of steps, and whether it converged."""
    value, grad = objective(x)
    pairs: deque[tuple[Array, Array, Array]] = deque(maxlen=_MEMORY)
    for step in range(max_iter):
        if abs(grad).max() <= tol:
            return x, value, step, True
        direction = _direction(grad, pairs)
        length, new_value, new_grad = _line_search(objective, x, value, grad, direction)
        s, y = length * direction, new_grad - grad
        if (curvature := s @ y) > 0:
            pairs.append((s, y, curvature))
        gain, x, value, grad = value - new_value, x + s, new_value, new_grad
        if gain <= _STALLED * max(abs(value), 1):
            return x, value, step + 1, True
    return x, value, max_iter, False


def _direction(grad: Array, pairs: deque[tuple[Array, Array, Array]]) -> Array:
    """d = −H⁻¹g, by the two-loop recursion. Each pair is s, y and the curvature s·y."""
    if not pairs:
        return -grad / (grad @ grad) ** 0.5
    d, alphas = -grad, []
    for s, y, curvature in reversed(pairs):
        # α = s·d / s·y        d ← d − α·y
        alphas.append(s @ d / curvature)
        d -= alphas[-1] * y

    # In the directions that no pair has measured, H⁻¹ is taken to be s·y / y·y of the last.
    _, y, curvature = pairs[-1]
    d *= curvature / (y @ y)

    for (s, y, curvature), alpha in zip(pairs, reversed(alphas)):
        # β = y·d / s·y        d ← d + (α − β)·s
        d += (alpha - y @ d / curvature) * s
    return d


def _line_search(
    objective: Callable[[Array], tuple[float, Array]],
    x: Array,
    value: float,
    grad: Array,
    direction: Array,
) -> tuple[float, float, Array]:
    """Bisect for a length that goes down enough, and far enough for the descent to ease (Wolfe)."""
    derivative, best = float(grad @ direction), (0.0, value, grad)
    too_short, length, too_long = 0.0, 1.0, math.inf
    for _ in range(40):
        new_value, new_grad = objective(x + length * direction)
        if not new_value <= value + 1e-4 * length * derivative:
            too_long = length
        else:
            too_short, best = length, (length, new_value, new_grad)
            if new_grad @ direction >= 0.9 * derivative:
                break
        length = 2 * length if too_long == math.inf else (too_short + too_long) / 2
    return best
