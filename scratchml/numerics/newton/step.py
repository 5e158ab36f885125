"""Two ways to find the Newton step, the s with H·s = −∇F.

With P weights, forming H and solving costs O(n·P² + P³): nothing for a few dozen weights, and too
much for the 7,850 of ten classes of images.

Conjugate gradients never forms H. It only asks for products H·v, at O(n·P) each, and improves s
with every one, so it can be stopped early. Given a rough inverse of H, a "preconditioner", it needs
few of them.
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.newton.hessian import Hessian
from scratchml.numerics.newton.objective import SMALL_MODEL, Objective, inner


class StepSolver:
    """Picks the cheaper way. Far from the minimum a rough step will do, so effort starts small."""

    def __init__(self, F: Objective, n_iter: int) -> None:
        self.needs_care = F.needs_care()  # then a rough step may not be the last
        self.most_products = 4 + 3 * n_iter
        self.be_thorough = self.is_trusted = False

    def solve(self, H: Hessian, target: Array, value: float) -> Array:
        """An s with H·s ≈ target. `value` is F before the step."""
        is_cheaper = _price_of_solving(H, len(target)) <= self.most_products
        self.is_trusted = is_cheaper or self.be_thorough or not self.needs_care
        if is_cheaper or (self.be_thorough and target.size <= SMALL_MODEL):
            return solve_exactly(H, target)
        step, was_enough = conjugate_gradients(H, target, value, self.most_products)
        self.most_products += 0 if was_enough else 3
        return _with_largest_columns_exact(H, target, step) if self.be_thorough else step


def solve_exactly(H: Hessian, target: Array) -> Array:
    """The s with H·s = target."""
    s = array_module(target).linalg.solve(H.matrix(), target.ravel())
    return _without_common_shift(s.reshape(target.shape).astype(target.dtype, copy=False))


def conjugate_gradients(
    H: Hessian, target: Array, value: float, most_products: int
) -> tuple[Array, bool]:
    """An s with H·s ≈ target, and whether `most_products` were enough.

    Each round minimises ½sᵀHs − target·s along a direction that undoes none of the earlier rounds.
    """
    xp = array_module(target)
    tiny = float(xp.finfo(target.dtype).tiny)
    times, rough_inverse = H.product(), H.rough_inverse()
    s, residual = xp.zeros_like(target), target
    direction = rough_inverse(residual)
    size = first_size = inner(residual, direction)  # squared
    for products in range(1, most_products + 1):
        bent = times(direction)
        length = size / xp.maximum(inner(direction, bent), 1e-15 * size + tiny)
        s += length * direction
        residual = residual - length * bent
        guess = rough_inverse(residual)
        last_size, size = size, inner(residual, guess)
        direction = guess + size / (last_size + tiny) * direction
        if products in (1, 2, 4, 8, 16, 32):  # only now and then, as looking makes a GPU wait
            # The error must be small beside the gradient, and beside what the step leaves of F.
            left = value - inner(s, target) / 2
            if size <= xp.minimum(1e-2 * first_size, 1e-4 * abs(left)):
                return s, True
    return s, False


def _price_of_solving(H: Hessian, n_scores: int) -> float:
    """Roughly how many products H·v take as long as one `solve_exactly`."""
    n_rows, n_columns = H.rows.shape
    n_weights = n_scores * n_columns
    exact = n_rows * n_weights * (n_weights + 250) / 2 + n_weights**3
    product = n_rows * n_columns * (15 + 2 * n_scores) + 2e6  # it waits on memory, and on Python
    return exact / product


def _with_largest_columns_exact(H: Hessian, target: Array, s: Array) -> Array:
    """s, with the weights of the intercept and the largest columns solved for exactly.

    That is where outliers sit, and once their curvature has faded the rough inverse is far off.
    """
    xp, (n_scores, n_columns) = array_module(s), s.shape
    count = min(H.design.n_wild_columns + 16, 1 + SMALL_MODEL // n_scores)
    largest = xp.argsort(H.design.coordinates.unit[:-1])[:count]
    columns = xp.concatenate([largest, xp.arange(n_columns - 1, n_columns)])
    weights = (xp.arange(n_scores)[:, None] * n_columns + columns).ravel()
    residual = (target - H.product()(s)).ravel()[weights]
    s[:, columns] += xp.linalg.solve(H.matrix(weights), residual).reshape(n_scores, -1)
    return _without_common_shift(s)


def _without_common_shift(s: Array) -> Array:
    """A change that is common to all classes alters no probability: it is rounding, magnified."""
    return s - s.sum(axis=0) / len(s) if len(s) > 1 else s
