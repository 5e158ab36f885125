"""Support vector classification (Cortes and Vapnik, 1995): the widest margin between two classes.

With labels y = ±1 and a score f(x) = w·φ(x) + b, where φ(x)·φ(z) = k(x, z), we

    minimize  ½‖w‖² + C · Σᵢ max(0, 1 − yᵢ f(xᵢ))

The best w is a mix of the rows, w = Σᵢ αᵢ yᵢ φ(xᵢ), so φ itself is never needed. smo.py finds α.
Rows beyond the margin end with α = 0, rows inside it with α = C, and rows on it in between.
"""

from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import ClassifierMixin, all_or_nothing
from scratchml.exceptions import NotFittedError
from scratchml.numerics.blocks import row_blocks
from scratchml.paths import is_large
from scratchml.svm.fast.lockstep import converge_together
from scratchml.svm.kernel_machine import KernelMachine
from scratchml.svm.one_vs_one import pair_problems, pair_sums, votes, votes_with_confidence
from scratchml.svm.platt import class_probabilities, fit_sigmoid, five_folds
from scratchml.svm.stopping import Limits
from scratchml.validation import check_random_state, encode_labels, weight_of_classes
from scratchml.validation import parameters as rules


class SVC(ClassifierMixin, KernelMachine):
    """A support vector classifier, whose boundary a kernel can bend. Scale X first.

    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"]
    >>> SVC(kernel="rbf").fit(X, y).predict([[0.9, 0.8], [0.1, 0.9]]).tolist()
    ['same', 'differ']

    Options:
        probability: True adds `predict_proba`, by Platt scaling, and takes five more fits. Near
            the boundary the likeliest class can differ from that of `predict`.
        decision_function_shape: "ovr" gives a score for each class, "ovo" for each pair of them.
        break_ties: If True, the scores decide a tied vote. Otherwise the first class wins it.
        random_state: A seed for the folds of `probability`. Nothing else is random.

    Learns:
        support_, support_vectors_: The training rows whose α is not 0, by number and by value.
        n_support_: How many of them each class has.
        dual_coef_: Their αy. For more than two classes, one_vs_one.py explains the layout.
        intercept_: b, for each pair of classes.
        coef_: w, for each pair of classes, with the linear kernel only.
        probA_, probB_: The A and B of each pair's sigmoid, with `probability`.
    """

    _rules = KernelMachine._rules | {
        "probability": rules.BOOLEAN | rules.one_of(False, "deprecated"),
        "class_weight": rules.CLASS_WEIGHT,
        "decision_function_shape": rules.one_of("ovr", "ovo"),
        "break_ties": rules.BOOLEAN,
        "random_state": rules.SEED,
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str | Callable[[Array, Array], Array] = "rbf",
        degree: int = 3,
        gamma: str | float = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = 1e-3,
        cache_size: float = 200,
        class_weight: Mapping[Any, float] | str | None = None,
        verbose: int = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state

    @all_or_nothing
    @np.errstate(all="ignore")
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = self._fit_features(X)
        self.classes_, codes = encode_labels(y, len(table), min_classes=2)
        self.class_weight_ = weight_of_classes(self.class_weight, self.classes_, codes)
        C, k = self._costs(self.class_weight_[codes], sample_weight), len(self.classes_)
        if np.count_nonzero(np.bincount(codes[C > 0])) < 2:
            raise ValueError(
                "At most one class has rows with a weight above zero, and SVC needs at least two. "
                "Check sample_weight and class_weight."
            )
        seed = check_random_state(self.random_state).randint(2**31 - 1)

        dual_coef, machines, sigmoids = np.zeros((k - 1, len(table))), [], []
        with self._checked_run(table, X) as limits:
            kernel, points = self._kernel_and_rows(table)
            is_fast = is_large(k * len(table), threshold=3000)
            ends = converge_together(kernel, points, codes, C, limits) if is_fast else {}
            for pair, (rows, signs, lines) in enumerate(pair_problems(codes, k)):
                end = ends.get(pair)
                machines.append(
                    self._solve(kernel, points[rows], signs, C[rows], signs, limits, end)
                )
                dual_coef[lines, rows] = machines[-1].dual_coef
                if self._wants_probabilities():
                    sigmoids.append(self._platt(kernel, points[rows], signs, C[rows], limits, seed))

        support = np.flatnonzero(dual_coef.any(axis=0))
        support = support[codes[support].argsort(kind="stable")]
        sign = -1 if k == 2 else 1  # a lone machine is positive for its second class
        self.n_support_ = np.bincount(codes[support], minlength=k).astype(np.int32)
        self.n_iter_ = np.array([machine.n_steps for machine in machines], dtype=np.int32)
        self.dual_coef_ = sign * dual_coef[:, support]
        self.intercept_ = sign * np.array([machine.b for machine in machines])
        self.probA_, self.probB_ = np.reshape(sigmoids, (-1, 2)).T.copy()
        self._keep_support(table, support)
        self._check_convergence(machines)
        return self

    def _platt(self, kernel: Any, X: Array, y: Array, C: Array, limits: Limits, seed: int) -> Array:
        """One pair's A and B, from the score that each row gets when it is held out."""
        X, y, C = X[np.flatnonzero(C)], y[C > 0], C[C > 0]
        f, xp = np.zeros(len(y)), array_module(X)
        for train, held_out in five_folds(len(y), seed):
            if len(set(y[train])) < 2:  # nothing to tell apart
                f[held_out] = np.sign(y[train].sum())
                continue
            Z = X[train]
            dual_coef, b, *_ = self._solve(kernel, Z, y[train], C[train], y[train], limits)
            for block in row_blocks(len(held_out), 8 * len(Z), xp):
                rows = held_out[block]
                f[rows] = to_host(kernel(X[rows], Z) @ xp.asarray(dual_coef)) + b
        return fit_sigmoid(f, y)

    def decision_function(self, X: Any) -> Array:
        """The score: one for two classes, else one per class ("ovr") or per pair ("ovo")."""
        table = self._features(X)
        k = len(self.classes_)

        def arrange(scores: Array) -> Array:
            if k == 2:
                return scores[0]
            by_pair = self.decision_function_shape == "ovo"
            return (scores if by_pair else votes_with_confidence(scores, k)).T

        return returned_like(self._scores(table, arrange), X)

    def predict(self, X: Any) -> Array:
        """The class with the most votes. A tie goes to the first, unless `break_ties` is set."""
        table = self._features(X)
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties=True needs decision_function_shape='ovr'. Change one.")
        k = len(self.classes_)
        count = votes_with_confidence if self.break_ties else votes

        def winners(scores: Array) -> Array:
            return scores[0] >= 0 if k == 2 else count(scores, k).argmax(axis=0)

        return returned_like(self.classes_.take(to_host(self._scores(table, winners))), X)

    @property
    def predict_proba(self) -> Callable[[Any], Array]:
        """`predict_proba(X)`: each class's probability. It needs `probability=True`."""
        if not self._wants_probabilities():
            raise AttributeError("predict_proba needs SVC(probability=True), set before fit.")
        return self._probabilities

    @property
    def predict_log_proba(self) -> Callable[[Any], Array]:
        probabilities = self.predict_proba
        return lambda X: array_module(X).log(probabilities(X))

    def _wants_probabilities(self) -> bool:
        return self.probability not in (False, "deprecated")

    def _probabilities(self, X: Any) -> Array:
        table, k = self._features(X), len(self.classes_)
        if not len(getattr(self, "probA_", ())):
            raise NotFittedError("This SVC was fitted without probability=True. Fit it again.")
        A, B, sign = to_active(self.probA_), to_active(self.probB_), -1 if k == 2 else 1
        return returned_like(
            self._scores(table, lambda f: class_probabilities(sign * f, A, B, k)), X
        )

    def _combine(self, dual_coef: Array, values: Array) -> Array:
        if len(self.classes_) == 2:
            return dual_coef @ values
        return pair_sums(dual_coef, self.n_support_, values)
