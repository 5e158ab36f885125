"""The elastic net when more columns are in use than there are rows.

With an L2 penalty, the residual r = y − Aw determines every weight through a soft threshold:

    w(r) = soft(Aᵀr, λ₁) / λ₂          soft(z, λ) = sign(z) · max(|z| − λ, 0)

So there are only n unknowns, however many columns there are. The right r has r + A·w(r) − y = 0,
and that is the gradient of the convex function

    φ(r) = ½‖r‖² − y·r + ½ λ₂‖w(r)‖²          with Hessian  I + BBᵀ / λ₂

where B holds the columns in use. φ is made of quadratic pieces, so Newton's method is exact as soon
as a step stays on one piece. It takes about ten steps, of O(n·d + n²·k) for k columns in use.
"""

from scratchml.backend import Array, array_module, to_host
from scratchml.numerics.coordinate_descent import L1Solution, Penalty


def solve_for_residual(A: Array, y: Array, penalty: Penalty, r: Array, max_iter: int) -> L1Solution:
    """Minimise ½‖Aw − y‖² + λ₁‖w‖₁ + ½ λ₂‖w‖², from the guess `r` at the residual."""
    xp = array_module(A)
    l1, l2, positive = penalty

    def weights(pull: Array) -> Array:
        return (pull - xp.clip(pull, -xp.inf if positive else -l1, l1)) / l2

    pull = r @ A
    for n_iter in range(1, max_iter + 1):
        w = weights(pull)
        used = xp.flatnonzero(w)
        B = A.take(used, axis=1)
        step = xp.linalg.solve(xp.eye(len(y)) + B @ B.T / l2, y - r - B @ w[used])
        pull_step = step @ A
        if (xp.sign(weights(pull + pull_step)) == xp.sign(w)).all():
            return L1Solution(to_host(weights(pull + pull_step)), n_iter, True)

        # The step ran on to other pieces. Shorten it until φ is still falling where it ends.
        t = 1.0
        while (
            t > 1e-12 and step @ (r + t * step - y) + pull_step @ weights(pull + t * pull_step) > 0
        ):
            t *= 0.7
        r, pull = r + t * step, pull + t * pull_step
    return L1Solution(to_host(weights(pull)), max_iter, False)
