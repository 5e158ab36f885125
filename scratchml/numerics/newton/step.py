"""Two ways to find the Newton step, the s with H·s = −∇F.

With P weights, forming H and solving costs O(n·P² + P³): nothing for a few dozen weights, and too
much for the 7,850 of ten classes of images.

Conjugate gradients never forms H. It only asks for products H·v, at O(n·P) each, and improves s
with every one, so it can be stopped early. Given a rough inverse of H, it needs few of them.
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.newton.hessian import Hessian
from scratchml.numerics.newton.objective import inner


def price_of_solving(H: Hessian, n_scores: int) -> float:
    """Roughly how many products H·v take as long as one `solve_exactly`."""
    n_rows, n_columns = H.rows.shape
    n_weights = n_scores * n_columns
    exact = n_rows * n_weights * (n_weights + 250) / 2 + n_weights**3
    product = n_rows * n_columns * (15 + 2 * n_scores) + 2e6  # it waits on memory, and on Python
    return exact / product


def solve_exactly(H: Hessian, target: Array) -> Array:
    """The s with H·s = target."""
    s = array_module(target).linalg.solve(H.matrix(), target.ravel())
    s = s.reshape(target.shape).astype(target.dtype, copy=False)
    # A change that is common to all classes alters no probability: it is rounding, magnified.
    return s - s.sum(axis=0) / len(s) if len(s) > 1 else s


def conjugate_gradients(
    H: Hessian, target: Array, value: float, most_products: int
) -> tuple[Array, bool]:
    """An s with H·s ≈ target, and whether `most_products` were enough. `value` is F before s.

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
