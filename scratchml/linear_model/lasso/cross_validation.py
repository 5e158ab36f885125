"""LassoCV and ElasticNetCV: choose α by cross-validation along the regularization path.

The path starts at the smallest α that leaves every weight at zero, and lowers α step by step
(path.py). Each fold follows it once, and the α with the least error on the held-out rows wins.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import to_host
from scratchml.base import all_or_nothing
from scratchml.linear_model.lasso.coordinate_descent import Penalty
from scratchml.linear_model.lasso.estimators import ElasticNet
from scratchml.linear_model.lasso.path import regularization_path
from scratchml.linear_model.least_squares.base import Problem, SquaredErrorModel
from scratchml.model_selection.folds import make_splits
from scratchml.progress import progress_bar
from scratchml.validation import as_numbers, as_sample_weight, as_targets
from scratchml.validation.parameters import INTEGER, NONE, POSITIVE, VERBOSE, is_whole, one_of


class ElasticNetCV(SquaredErrorModel):
    """An elastic net that chooses its own α, and its `l1_ratio` from a list.

    >>> X = np.arange(20.0).reshape(10, 2) % 7
    >>> ElasticNetCV(alphas=[0.01, 10]).fit(X, X[:, 0]).alpha_.item()
    0.01

    Options:
        l1_ratio: The share of L1 in the penalty, or a list to choose from, such as [0.1, 0.5, 1].
        alphas: The values to try, or how many to spread along the path.
        eps: The path's last α, as a share of its first. Lower it if the last α wins.
        cv: A number of folds, or a splitter. None is 5 folds.
        max_iter: The most sweeps over the features, for each α.
        positive: Keep every weight at or above zero.
        tol, precompute, selection, random_state, n_jobs: Accepted and not used.

    Learns:
        alphas_, mse_path_: The values that were tried, and the error of each on each fold.
        alpha_, l1_ratio_: The best of them.
        coef_, intercept_, n_iter_, dual_gap_: Those of an `ElasticNet` with these, on all the rows.
    """

    _multi_output = False
    _rules = {
        name: ElasticNet._rules[name]
        for name in ElasticNet._rules.keys() - {"alpha", "l1_ratio", "warm_start"}
    } | {
        "precompute": ElasticNet._rules["precompute"] | one_of("auto"),
        "eps": POSITIVE,
        "verbose": VERBOSE,
        "n_jobs": INTEGER | NONE,
    }

    def __init__(
        self,
        *,
        l1_ratio: Any = 0.5,
        eps: float = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        cv: Any = None,
        copy_X: bool = True,
        verbose: int = 0,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        self.l1_ratio = l1_ratio
        self.eps = eps
        self.alphas = alphas
        self.fit_intercept = fit_intercept
        self.precompute = precompute
        self.max_iter = max_iter
        self.tol = tol
        self.cv = cv
        self.copy_X = copy_X
        self.verbose = verbose
        self.n_jobs = n_jobs
        self.positive = positive
        self.random_state = random_state
        self.selection = selection

    @all_or_nothing
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        table = to_host(self._fit_features(X, "any"))
        targets, weights = to_host(as_targets(y, len(table))), np.ones(len(table))
        if sample_weight is not None:
            weights = to_host(as_sample_weight(sample_weight, len(table)))
        model = ElasticNet(
            fit_intercept=self.fit_intercept, max_iter=self.max_iter, positive=self.positive
        )
        ratios = to_host(as_numbers(self.l1_ratio, "l1_ratio")).ravel()
        if not (len(ratios) and 0 <= ratios.min() <= ratios.max() <= 1):
            raise ValueError(f"l1_ratio must hold numbers from 0 to 1, not {self.l1_ratio!r}.")
        grid = self._grid(model._problem(X, targets, sample_weight), ratios)  # (ratios, alphas)

        splits = list(make_splits(self.cv, self, table, targets, None))
        errors = np.empty((*grid.shape, len(splits)))
        with progress_bar(len(splits) * len(ratios), "paths", self.verbose) as bar:
            for fold, (train, test) in enumerate(splits):
                fold_weights = None if sample_weight is None else weights[train]
                problem = model._problem(table[train], targets[train], fold_weights)
                X_test = table[test] - to_host(problem.x_mean)
                y_test = targets[test] - to_host(problem.y_mean)
                for i, ratio in enumerate(ratios):
                    squares = (self._path(problem, grid[i], ratio) @ X_test.T - y_test) ** 2
                    errors[i, :, fold] = np.average(squares, axis=1, weights=weights[test])
                    bar.update()

        i, j = divmod(int(errors.mean(axis=2).argmin()), grid.shape[1])
        self.alpha_, self.l1_ratio_, self.mse_path_ = grid[i, j], ratios[i], errors.squeeze()
        self.alphas_ = grid if len(ratios) > 1 and is_whole(self.alphas) else grid[0]
        model.set_params(alpha=self.alpha_, l1_ratio=self.l1_ratio_)
        model.fit(table, targets, sample_weight)
        self.coef_, self.intercept_ = model.coef_, model.intercept_
        self.n_iter_, self.dual_gap_ = model.n_iter_, model.dual_gap_
        return self

    def _grid(self, problem: Problem, ratios: np.ndarray) -> np.ndarray:
        """The values of α for each ratio, largest first."""
        if not is_whole(self.alphas):
            alphas = np.sort(to_host(as_numbers(self.alphas, "alphas")).ravel())[::-1]
            if not (len(alphas) and alphas[-1] >= 0):
                raise ValueError(f"alphas must hold numbers ≥ 0, not {self.alphas!r}.")
            return np.tile(alphas, (len(ratios), 1))
        if self.alphas < 1 or ratios.min() == 0:
            raise ValueError("A path needs alphas ≥ 1 and l1_ratio > 0. Or pass a list of alphas.")

        # w = 0 meets the KKT conditions as long as  α·ρ ≥ maxⱼ |aⱼ·y| / n
        c = problem.A.T @ problem.Y
        largest = float((c if self.positive else abs(c)).max()) / problem.total
        return np.outer((max(largest, 0) or 1e-15) / ratios, np.geomspace(1, self.eps, self.alphas))

    def _path(self, problem: Problem, alphas: np.ndarray, ratio: float) -> np.ndarray:
        """The weights for each α: (alphas, features)."""
        table: Any = np.hstack([to_host(problem.A), to_host(problem.Y)])
        if len(table) > table.shape[1]:  # [A y] = QR, and R has the same errors in fewer rows
            table = np.linalg.qr(table, mode="r")
        A, y = np.asfortranarray(table[:, :-1]), table[:, -1]
        penalties = [Penalty.of(problem.total * alpha, ratio, self.positive) for alpha in alphas]
        return regularization_path(A, y, penalties, problem.is_large, self.max_iter)


class LassoCV(ElasticNetCV):
    """A lasso that chooses its own α.

    >>> X = np.arange(10.0)[:, None] % [7, 3]
    >>> abs(LassoCV().fit(X, X[:, 0]).coef_).round(2)
    array([1., 0.])

    Learns:
        alphas_, mse_path_: The values that were tried, and the error of each on each fold.
        alpha_: The best of them.
        coef_, intercept_, n_iter_, dual_gap_: Those of a `Lasso` with that α, on all the rows.
    """

    def __init__(
        self,
        *,
        eps: float = 1e-3,
        alphas: Any = 100,
        fit_intercept: bool = True,
        precompute: Any = "auto",
        max_iter: int = 1000,
        tol: float = 1e-4,
        copy_X: bool = True,
        cv: Any = None,
        verbose: int = False,
        n_jobs: int | None = None,
        positive: bool = False,
        random_state: Any = None,
        selection: str = "cyclic",
    ) -> None:
        super().__init__(
            l1_ratio=1.0,
            eps=eps,
            alphas=alphas,
            fit_intercept=fit_intercept,
            precompute=precompute,
            max_iter=max_iter,
            tol=tol,
            cv=cv,
            copy_X=copy_X,
            verbose=verbose,
            n_jobs=n_jobs,
            positive=positive,
            random_state=random_state,
            selection=selection,
        )
