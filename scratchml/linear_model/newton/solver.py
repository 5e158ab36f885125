"""Running Newton's method for an estimator: which variant, when to stop, and what to trust."""

import math
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from scratchml.backend import Array, to_host
from scratchml.exceptions import ConvergenceWarning
from scratchml.linear_model.newton import checks
from scratchml.linear_model.newton.fast.newton_cg import newton_cg
from scratchml.linear_model.newton.fast.preconditioning import large_table
from scratchml.linear_model.newton.proximal import proximal_newton
from scratchml.linear_model.newton.step import Objective, State
from scratchml.linear_model.newton.table import Intercept, centred_table, well_conditioned
from scratchml.paths import is_large
from scratchml.progress import progress_bar

MOST_WEIGHTS = 1000  # up to here an exact step is affordable, if not always the fastest


class Solver:
    """One fit of `model` on X, which the user passed as `source`. `newton` is its plain method.

    The objective is Σᵢ Cᵢ·lossᵢ + l2·½‖w‖² + l1·‖w‖₁. Under a softmax it has `n_scores` rows of w,
    and under one-vs-rest there are `n_problems` of it.
    """

    def __init__(
        self,
        model: Any,
        newton: Callable[..., Iterator[State]],
        X: Array,
        source: Any,
        C: Array,
        intercept: Intercept,
        *,
        l2: float,
        l1: float,
        n_scores: int = 1,
        n_problems: int = 1,
        allow_float32: bool = True,
    ) -> None:
        self.model, self.newton, self.X, self.source = model, newton, X, source
        self.tol, self.l1, self.n_iter = float(model.tol), l1, 0
        n, m, mean_C = len(X), n_scores * (X.shape[1] + 1), float(C.mean())

        # An exact step on m weights forms H and solves it.
        if is_large(n_problems * (n + m) * m * (m + 50), threshold=2e7):
            float32 = allow_float32 and self.tol >= 1e-5
            table = large_table(
                X, source, intercept, l2 / mean_C, l1, n_scores * n_problems, float32
            )
        else:
            table = centred_table(X, source, intercept)
            if not l1:  # a rotation would change ‖w‖₁
                table = well_conditioned(table, l2 / mean_C, X.dtype)
        self.table, self.l2 = table, l2 * table.regularized
        if l1:
            checks.check_repeated_columns(table.X, table.mean_squares, source, l1 / mean_C)
        elif not l2:
            checks.check_tiny_columns(X, source)

        # Exact steps double the number of right digits, so the last few cost little. The rough
        # steps of fast/ go on until about what a gradient of `tol` would offer is left.
        m = n_scores * table.X.shape[1]
        trace = n * float(table.mean_squares.sum())  # of XᵀX
        is_well_conditioned = 1e-9 * trace < (l2 or l1) / mean_C < 1e12
        may_be_rough = table.is_large and not table.has_outliers
        self.is_rough = may_be_rough and (is_well_conditioned or m > MOST_WEIGHTS)
        rough = self.tol**2 * (1 if l1 else 10 * m)
        self.accuracy = min(rough if self.is_rough else self.tol**4, 1e-3)
        if table.has_outliers and m > 5 * MOST_WEIGHTS and not l1:
            problem = "A model this large cannot be fitted beside outliers"
            raise checks.badly_scaled(problem, X, source)

    def minimise(
        self,
        F: Objective,
        w: Array | None = None,
        accuracy: float | None = None,
        floor: float = math.inf,
    ) -> Iterator[State]:
        """Newton's states, until the next step promises less than `accuracy` times F.

        They also end once F is negligible beside F(0), and below `floor` too.
        """
        accuracy = self.accuracy if accuracy is None else accuracy
        if self.l1:
            states = proximal_newton(F, w, self.l1 * self.table.regularized)
        elif self.table.is_large:
            states = newton_cg(F, w, self.table.mean_squares, accuracy, not self.is_rough)
        else:
            states = self.newton(F, w)

        last = next(states)
        yield last
        negligible = F.resolution * abs(last.objective if w is None else F.value_at())
        idle_steps, noise = 0, np.finfo(F.X.dtype).eps ** 0.5
        for state in states:
            size, decrement = abs(state.objective), abs(state.decrement)
            if not math.isfinite(size + decrement):
                raise FloatingPointError("the objective overflows")
            yield state
            # With no regularization and separable classes, F falls towards 0 for ever.
            if decrement <= accuracy * size or size <= min(negligible, floor):
                return
            if state.objective >= last.objective:  # rounding hides what is left, or we are stuck
                idle_steps += 1
                if idle_steps >= 3 and decrement <= noise * size + negligible:
                    return
                if idle_steps == 20:
                    raise FloatingPointError("the gradient is not zero, yet no step helps")
            last = state

    def finish(self, states: Iterator[State]) -> Array:
        """Run the states to their end, or for `max_iter` steps, and return the last w."""
        name, max_iter, n_iter = type(self.model).__name__, self.model.max_iter, 0
        try:
            with progress_bar(None, name, self.model.verbose) as bar:
                for state in states:
                    n_iter += state.decrement != math.inf  # a start is not a step
                    if n_iter > max_iter:
                        break
                    w = state.w
                    bar.update()
        except (FloatingPointError, np.linalg.LinAlgError) as error:
            problem = f"{name} cannot reach the minimum: {error}"
            raise checks.badly_scaled(problem, self.X, self.source) from None
        self.n_iter = max(self.n_iter, n_iter)
        return w

    def weights(self, F: Objective, w: Array, loss: Callable[[Array], Array]) -> tuple[Any, Any]:
        """`coef_` and `intercept_`, once they have done as well on X as w did on the table."""
        coef, intercept = self.table.to_model(w)
        if F.X.dtype == np.float64:  # float32 is only chosen for a table that is well scaled
            expected = float((F.C * loss(w @ F.X.T)).sum())
            actual = float((F.C * loss(coef @ self.X.T + intercept[:, None])).sum())
            objective = expected + float((F.l2 * w * w / 2 + self.l1 * abs(w)).sum())
            if not actual - expected <= 1e-3 * objective + 1e-12 * float((F.C * abs(F.y)).sum()):
                problem = "The best weights lose too many digits when they are applied to X"
                raise checks.badly_scaled(problem, self.X, self.source)
        if self.n_iter > self.model.max_iter:
            self.n_iter = self.model.max_iter
            message = (
                f"{type(self.model).__name__} did not converge in max_iter={self.n_iter} Newton "
                "steps. Raise max_iter, or make the problem easier: lower C, or scale the features."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=5)
        return to_host(coef).copy(), to_host(intercept)
