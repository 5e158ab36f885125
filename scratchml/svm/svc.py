"""Support vector classification: the widest margin between two classes, in a kernel's space.

With labels y = ±1 and a score f(x) = w·φ(x) + b, where φ(x)·φ(z) = k(x, z), we minimise

    ½‖w‖² + C · Σᵢ max(0, 1 − yᵢ f(xᵢ))

The best w is a mix of the rows, w = Σᵢ βᵢ φ(xᵢ), so φ itself is never needed. The β solve the
problem of dual.py, with target = y, and βᵢ between 0 and yᵢ·C. Rows beyond the margin end with
βᵢ = 0, rows inside it with βᵢ = ±C, and rows on it in between. More classes are handled in pairs
(one_vs_one.py). The loop version is tests/reference/kernel_svm.py.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import ClassifierMixin, all_or_nothing
from scratchml.svm.kernel_machine import KernelMachine, skip_one_draw
from scratchml.svm.one_vs_one import fit_pairs
from scratchml.svm.voting import pair_sums, votes, votes_with_confidence
from scratchml.validation import encode_labels, weight_of_classes
from scratchml.validation import parameters as rules


class SVC(ClassifierMixin, KernelMachine):
    """A support vector classifier with a linear, polynomial, rbf or sigmoid kernel.

    >>> X, y = [[0, 0], [1, 1], [0, 1], [1, 0]], ["same", "same", "differ", "differ"]
    >>> SVC(kernel="rbf").fit(X, y).predict([[0.9, 0.8], [0.1, 0.9]]).tolist()
    ['same', 'differ']
    """

    _rules = KernelMachine._rules | {
        "probability": rules.one_of(False, "deprecated")._replace(
            description="False (for a confidence use decision_function, which roc_curve accepts, "
            "and for probabilities use LogisticRegression)"
        ),
        "class_weight": rules.CLASS_WEIGHT,
        "decision_function_shape": rules.one_of("ovr", "ovo"),
        "break_ties": rules.BOOLEAN,
        "random_state": rules.SEED,
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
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
        X = self._fit_features(X)
        self.classes_, codes = encode_labels(y, len(X), min_classes=2)
        self.class_weight_ = weight_of_classes(self.class_weight, self.classes_, codes)
        costs = self._costs(self.class_weight_[codes], sample_weight)
        if np.count_nonzero(np.bincount(codes[costs > 0])) < 2:
            raise ValueError(
                "At most one class has rows with a weight above zero, and SVC needs at least two. "
                "Check sample_weight and class_weight."
            )
        skip_one_draw(self.random_state)

        solution = self._solve(X, partial(fit_pairs, codes, costs))

        k = len(self.classes_)
        support = np.flatnonzero(solution.beta.any(axis=0))
        support = support[codes[support].argsort(kind="stable")]
        sign = -1 if k == 2 else 1  # a lone machine is positive for its second class
        self.n_support_ = np.bincount(codes[support], minlength=k).astype(np.int32)
        self.n_iter_ = solution.updates.astype(np.int32)
        self.dual_coef_ = sign * solution.beta[:, support]
        self.intercept_ = sign * solution.intercept
        self._keep_support(X, support, None if solution.w is None else sign * solution.w)
        self._check_convergence(solution)
        return self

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

    def _combine(self, dual_coef: Array, values: Array) -> Array:
        if len(self.classes_) == 2:
            return dual_coef @ values
        return pair_sums(dual_coef, self.n_support_, values)
