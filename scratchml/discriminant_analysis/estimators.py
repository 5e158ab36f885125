"""LinearDiscriminantAnalysis and QuadraticDiscriminantAnalysis, which run discriminants.py."""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import TransformerMixin, all_or_nothing
from scratchml.base.names import ClassNamePrefixFeaturesOutMixin
from scratchml.discriminant_analysis.discriminants import (
    fisher_axes,
    linear_scores,
    shrunk_covariance,
    split_by_class,
    whitening_by_svd,
)
from scratchml.linear_model.base import LinearClassifier
from scratchml.naive_bayes.base import BayesClassifier, class_priors
from scratchml.numerics.activations import log_softmax, softmax
from scratchml.numerics.gaussians import log_density, whitening
from scratchml.validation import check_magnitude, column_label, encode_labels, require_memory
from scratchml.validation.parameters import BOOLEAN, NON_NEGATIVE, NONE, between, one_of, whole

RULES = {
    "shrinkage": between(0, 1) | one_of("auto", None),
    "store_covariance": BOOLEAN,
    "tol": NON_NEGATIVE,
    "covariance_estimator": NONE,
}


class LinearDiscriminantAnalysis(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, LinearClassifier
):
    """Gaussian classes with one covariance, so the boundaries are straight.

    `transform` projects the rows on the axes that best separate the classes.

    >>> model = LinearDiscriminantAnalysis().fit([[0], [2], [4], [6]], ["a", "a", "b", "b"])
    >>> model.coef_, model.intercept_
    (array([[4.]]), array([-12.]))

    Options:
        solver: With "svd" the scores and axes are measured from the mean of the data, and with
            "lsqr" or "eigen" from zero.
        shrinkage: From 0 to 1, or "auto": how far to move the covariance towards a diagonal matrix.
            Raise it when there are few rows for each feature.
        priors: P(c) for each class. None is each class's share of the rows.
        n_components: How many axes `transform` keeps, at most one fewer than the classes.
        store_covariance: Whether to keep `covariance_`.
        tol: A spread below this, on standardised features, counts as zero.
        covariance_estimator: Must be None.

    Learns:
        classes_, priors_, means_: The labels, P(c), and the mean of each class.
        coef_, intercept_: The weights and the intercept of each class's score.
        scalings_, explained_variance_ratio_: Fisher's axes, and each one's share of the variance
            between classes.
    """

    _rules = RULES | {"solver": one_of("svd", "lsqr", "eigen"), "n_components": whole(1) | NONE}
    priors_: np.ndarray
    means_: np.ndarray

    def __init__(
        self,
        solver: str = "svd",
        shrinkage: float | str | None = None,
        priors: Any = None,
        n_components: int | None = None,
        store_covariance: bool = False,
        tol: float = 1e-4,
        covariance_estimator: None = None,
    ) -> None:
        self.solver = solver
        self.shrinkage = shrinkage
        self.priors = priors
        self.n_components = n_components
        self.store_covariance = store_covariance
        self.tol = tol
        self.covariance_estimator = covariance_estimator

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        means, gaps = fit_classes(self, X, y)
        most = min(len(means) - 1, self.n_features_in_)
        if (self.n_components or 0) > most:
            raise ValueError(
                f"n_components={self.n_components} is too many: {len(means)} classes and "
                f"{self.n_features_in_} features have at most {most} axes."
            )
        priors, W = to_active(self.priors_), self._shared_whitening(gaps)
        self.xbar_ = self.priors_ @ self.means_
        origin = to_active(self._origin())
        with np.errstate(divide="ignore"):  # a prior of 0 is allowed
            coef, intercept = linear_scores(means - origin, priors, W)
        coef, intercept = to_host(coef), to_host(intercept - coef @ origin)
        if len(coef) == 2:  # only the difference matters
            coef, intercept = coef[1:] - coef[:1], intercept[1:] - intercept[:1]
        self.coef_, self.intercept_ = coef, intercept

        axes, variances = map(to_host, fisher_axes(means, priors, W))
        self.scalings_ = axes[:, :most]
        self._n_features_out = min(self.n_components or most, len(variances))
        self.explained_variance_ratio_ = variances[: self._n_features_out] / (variances.sum() or 1)
        return self

    def transform(self, X: Any) -> Array:
        """The coordinates of each row along Fisher's axes."""
        gaps = self._features(X) - to_active(self._origin())
        return returned_like(gaps @ to_active(self.scalings_[:, : self._n_features_out]), X)

    def predict_proba(self, X: Any) -> Array:
        return returned_like(softmax(self._class_scores(X)), X)

    def predict_log_proba(self, X: Any) -> Array:
        return returned_like(log_softmax(self._class_scores(X)), X)

    def _class_scores(self, X: Any) -> Array:
        scores = self._scores(X)
        xp = array_module(scores)
        return xp.hstack([xp.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores

    def _origin(self) -> np.ndarray:
        return self.xbar_ if self.solver == "svd" else np.zeros_like(self.xbar_)

    def _shared_whitening(self, gaps: list[Array]) -> Array:
        """W for the covariance that the classes share: the weighted mean of their own."""
        xp, priors = array_module(gaps[0]), self.priors_.tolist()
        vars(self).pop("covariance_", None)
        if self.shrinkage or self.store_covariance or self.solver != "svd":
            sigma = sum(p * shrunk_covariance(g, self.shrinkage or 0) for p, g in zip(priors, gaps))
            self.covariance_ = to_host(sigma)
        if self.shrinkage:
            try:
                return whitening(sigma)
            except np.linalg.LinAlgError:
                raise ValueError("The covariance is singular. Raise shrinkage.") from None

        if self.solver == "svd":  # every row counts alike, whatever the priors
            A = xp.concatenate(gaps) / sum(map(len, gaps)) ** 0.5
        else:
            A = xp.concatenate([g * (p / len(g)) ** 0.5 for p, g in zip(priors, gaps)])
        if not A.any():
            raise ValueError(
                "No feature varies within any class. Each class needs several samples."
            )
        return whitening_by_svd(A, self.tol)


class QuadraticDiscriminantAnalysis(BayesClassifier):
    """Gaussian classes, each with a covariance of its own, so the boundaries are curved.

    >>> X, y = [[-1], [1], [-9], [9]], ["narrow", "narrow", "wide", "wide"]
    >>> QuadraticDiscriminantAnalysis().fit(X, y).predict([[-5], [0], [5]]).tolist()
    ['wide', 'narrow', 'wide']

    Options:
        solver: Accepted and not used.
        shrinkage: From 0 to 1, or "auto": how far to move each covariance towards a diagonal
            matrix. Raise it when there are few rows for each feature.
        priors: P(c) for each class. None is each class's share of the rows.
        reg_param: From 0 to 1: how far to move each covariance towards the identity matrix.
        store_covariance: Whether to keep `covariance_`.
        tol: A spread below this, on standardised features, counts as zero.
        covariance_estimator: Must be None.

    Learns:
        classes_, priors_, means_: The labels, P(c), and the mean of each class.
        rotations_, scalings_: For each class, its principal axes and the variances along them.
    """

    _rules = RULES | {"solver": one_of("svd", "eigen"), "reg_param": between(0, 1)}
    priors_: np.ndarray
    means_: np.ndarray

    def __init__(
        self,
        *,
        solver: str = "svd",
        shrinkage: float | str | None = None,
        priors: Any = None,
        reg_param: float = 0.0,
        store_covariance: bool = False,
        tol: float = 1e-4,
        covariance_estimator: None = None,
    ) -> None:
        self.solver = solver
        self.shrinkage = shrinkage
        self.priors = priors
        self.reg_param = reg_param
        self.store_covariance = store_covariance
        self.tol = tol
        self.covariance_estimator = covariance_estimator

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        _, gaps = fit_classes(self, X, y)
        d, reg = self.n_features_in_, self.reg_param
        require_memory(32 * len(gaps) * d * d, "The covariances", "Use fewer features.")
        own = [to_host(shrunk_covariance(g, self.shrinkage or 0)) for g in gaps]
        sigmas = [(1 - reg) * sigma + reg * np.eye(d) for sigma in own]
        for label, sigma in zip(self.classes_.tolist(), sigmas):
            self._check_invertible(sigma, label, X)
        self._whitenings = np.array([whitening(sigma) for sigma in sigmas])

        variances, axes = np.linalg.eigh(np.array(sigmas))
        self.scalings_, self.rotations_ = list(variances[:, ::-1]), list(axes[:, :, ::-1])
        vars(self).pop("covariance_", None)
        if self.store_covariance:
            self.covariance_ = sigmas
        return self

    def decision_function(self, X: Any) -> Array:
        """Each class's log prior plus log-likelihood. With two, the second minus the first."""
        # scikit-learn leaves out the constant in the Gaussian.
        scores = self._log_joint(X) + self.n_features_in_ / 2 * np.log(2 * np.pi)
        return returned_like(scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores, X)

    def _log_prior(self) -> np.ndarray:
        return np.log(self.priors_)

    def _log_likelihood(self, X: Array) -> Array:
        gaussians = zip(to_active(self.means_), to_active(self._whitenings))
        return array_module(X).stack([log_density(X, mean, W) for mean, W in gaussians], axis=1)

    def _check_invertible(self, sigma: np.ndarray, label: Any, source: Any) -> None:
        std = np.sqrt(sigma.diagonal())
        if std.min() == 0:
            cause = f"{column_label(source, std.argmin())} is constant in it"
        elif np.linalg.eigvalsh(sigma / std / std[:, None])[0] <= max(self.tol**2, 1e-14):
            cause = "its features are collinear, or it has too few samples for them"
        else:
            return
        raise np.linalg.LinAlgError(
            f"The covariance of class {label!r} is not full rank: {cause}. "
            "Raise reg_param, to 0.01 for example, or drop some features."
        )


def fit_classes(model: Any, X: Any, y: Any) -> tuple[Array, list[Array]]:
    """Store the classes, priors and means. Return the means, and each class's rows x − μₖ."""
    table = model._fit_features(X)
    check_magnitude(table, X)
    model.classes_, codes = encode_labels(y, len(table), min_classes=2)
    model.priors_ = class_priors(model.priors, np.bincount(codes))
    means, gaps = split_by_class(table, to_active(codes), len(model.classes_))
    model.means_ = to_host(means)
    return means, gaps
