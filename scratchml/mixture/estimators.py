"""GaussianMixture. `fit` picks a start, runs em.py until the likelihood settles, and stores."""

import math
import warnings
from typing import Any, NamedTuple, Self

import numpy as np

from scratchml.backend import Array, array_module, returned_like, to_active, to_host
from scratchml.base import BaseEstimator, all_or_nothing, check_is_fitted
from scratchml.cluster import KMeans
from scratchml.cluster.kmeans import plus_plus
from scratchml.exceptions import ConvergenceWarning
from scratchml.mixture.em import Mixture, e_step, em, m_step
from scratchml.mixture.fast.sparse_em import sparse_m_step
from scratchml.mixture.fast.sufficient_statistics import fast_em
from scratchml.numerics.gaussians import whitening
from scratchml.numerics.moments import centred
from scratchml.paths import is_large
from scratchml.progress import progress_bar
from scratchml.validation import as_numbers, check_magnitude, check_random_state, require_memory
from scratchml.validation.parameters import BOOLEAN, NON_NEGATIVE, SEED, VERBOSE, one_of, whole

LARGE = 2e5  # rows × features × components. With more, fast/ takes over.


class Run(NamedTuple):
    mixture: Mixture
    history: list[float]  # the mean log-likelihood in each round
    converged: bool


class GaussianMixture(BaseEstimator):
    """A weighted sum of Gaussians, fitted by maximum likelihood.

    >>> model = GaussianMixture(2, random_state=0).fit([[0], [2], [20], [22]])
    >>> np.sort(model.means_.ravel()), model.weights_
    (array([ 1., 21.]), array([0.5, 0.5]))

    Options:
        n_components: The number of Gaussians. Choose the one with the lowest `bic`.
        covariance_type: "full" lets each Gaussian be any ellipse, and "tied" gives them all the
            same one. "diag" keeps them along the axes, and "spherical" keeps them round.
        tol: Stop when the mean log-likelihood changes by less than this.
        reg_covar: Added to every variance, so that no Gaussian can collapse on to one row.
        max_iter: The most rounds of EM.
        n_init: How many starts to try. Raise it to avoid a poor local maximum.
        init_params: How to start: "kmeans", "k-means++", "random" or "random_from_data".
        weights_init, means_init, precisions_init: A start of your own. A precision is Σ⁻¹.
        verbose_interval: Accepted and not used.

    Learns:
        weights_, means_, covariances_: π, μ and Σ.
        precisions_, precisions_cholesky_: Σ⁻¹, and the W with WWᵀ = Σ⁻¹.
        lower_bounds_, lower_bound_: The mean log-likelihood in each round, and in the last.
        n_iter_, converged_: The number of rounds, and whether they met `tol`.
    """

    _estimator_type = "density_estimator"
    _rules = {
        "n_components": whole(1),
        "covariance_type": one_of("full", "tied", "diag", "spherical"),
        "tol": NON_NEGATIVE,
        "reg_covar": NON_NEGATIVE,
        "max_iter": whole(1),
        "n_init": whole(1),
        "init_params": one_of("kmeans", "k-means++", "random", "random_from_data"),
        "random_state": SEED,
        "warm_start": BOOLEAN,
        "verbose": VERBOSE,
        "verbose_interval": whole(1),
    }
    lower_bound_: float
    weights_: np.ndarray

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        max_iter: int = 100,
        n_init: int = 1,
        init_params: str = "kmeans",
        weights_init: Any = None,
        means_init: Any = None,
        precisions_init: Any = None,
        random_state: Any = None,
        warm_start: bool = False,
        verbose: int = 0,
        verbose_interval: int = 10,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.init_params = init_params
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state
        self.warm_start = warm_start
        self.verbose = verbose
        self.verbose_interval = verbose_interval

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        is_warm = self.warm_start and len(getattr(self, "weights_", ())) == self.n_components
        table = self._features(X) if is_warm else self._fit_features(X)
        self._check_size(table, X)
        # Centring keeps the sums accurate. Column order is quicker when features are few.
        origin, A = centred(table.astype(np.float64, order="F"))
        random = check_random_state(self.random_state)
        try:
            if is_warm:
                runs = [self._converge(A, self._mixture(origin), self.lower_bound_)]
            else:
                starts = (self._start(A, origin, random) for _ in range(self.n_init))
                runs = [self._converge(A, start, -math.inf) for start in starts]
            # Rounding the likelihood lets the first of several equal answers win.
            best = max(runs, key=lambda run: round(run.history[-1], 11))
            self._store(best.mixture._replace(means=best.mixture.means + origin))
        except np.linalg.LinAlgError:
            raise ValueError(
                "A component has collapsed on to too few rows, or the features are collinear. "
                "Scale the features, raise reg_covar, or lower n_components."
            ) from None
        self.lower_bounds_, self.lower_bound_ = best.history, best.history[-1]
        self.n_iter_, self.converged_ = len(best.history), best.converged
        if not self.converged_:
            message = f"EM did not converge in {self.max_iter} rounds. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        return self.fit(X).predict(X)

    def predict(self, X: Any) -> Array:
        """The component that each row most likely came from."""
        return returned_like(self._e_step(X)[0].argmax(axis=0), X)

    def predict_proba(self, X: Any) -> Array:
        """The responsibilities: (rows, components)."""
        return returned_like(self._e_step(X)[0].T.copy(), X)

    def score_samples(self, X: Any) -> Array:
        """log p(x) for each row. A low value marks an anomaly."""
        return returned_like(self._e_step(X)[1], X)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood."""
        return float(self._e_step(X)[1].mean())

    def bic(self, X: Any) -> float:
        """Bayesian information criterion: p·log n − 2·log L for p parameters. Lower is better."""
        log_p = self._e_step(X)[1]
        return self._n_parameters() * math.log(len(log_p)) - 2 * float(log_p.sum())

    def aic(self, X: Any) -> float:
        """Akaike information criterion: 2p − 2·log L for p parameters. Lower is better."""
        log_p = self._e_step(X)[1]
        return 2 * self._n_parameters() - 2 * float(log_p.sum())

    def sample(self, n_samples: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """New rows drawn from the mixture, and the component that each came from."""
        check_is_fitted(self)
        whole(1).check("n_samples", n_samples)
        random = check_random_state(self.random_state)
        counts, rows = random.multinomial(n_samples, self.weights_), []
        for count, mean, sigma in zip(counts, *map(to_host, self._mixture()[1:])):
            if sigma.ndim == 2:
                rows.append(random.multivariate_normal(mean, sigma, count))
            else:
                rows.append(mean + random.standard_normal((count, len(mean))) * np.sqrt(sigma))
        return np.concatenate(rows), np.repeat(np.arange(len(counts)), counts.astype(np.intp))

    def _e_step(self, X: Any) -> tuple[Array, Array]:
        table = self._features(X, order="K")
        check_magnitude(table, X, tiny=False)
        return e_step(table, self._mixture())

    # ---- Starting and stopping

    def _start(self, A: Array, origin: Array, random: np.random.RandomState) -> Mixture:
        """One M step on a first guess at the responsibilities, with what the user gave put in."""
        xp, (n, d), k = array_module(A), A.shape, self.n_components
        if self.init_params == "kmeans":
            labels = to_active(KMeans(k, n_init=1, random_state=random).fit(A).labels_)
            rows, r = A, (labels == xp.arange(k)[:, None]).astype(np.float64)
        elif self.init_params == "random":
            draws = random.uniform(size=(n, k)).T
            rows, r = A, to_active(draws / draws.sum(axis=0))
        elif self.init_params == "k-means++":
            rows, r = plus_plus(A, k, xp.ones(n), random), xp.eye(k)
        else:
            rows, r = A[to_active(random.choice(n, size=k, replace=False))], xp.eye(k)
        is_fast = self.covariance_type in ("full", "tied") and is_large(A.size * k, LARGE)
        step = sparse_m_step if is_fast else m_step
        weights, means, sigmas = step(rows, r, self.covariance_type, self.reg_covar)

        if self.weights_init is not None:
            weights = to_active(self._given("weights_init", (k,)))
            if weights.min() < 0 or abs(weights.sum() - 1) > 1e-6:
                raise ValueError("weights_init must hold probabilities that add up to 1.")
        if self.means_init is not None:
            means = to_active(self._given("means_init", (k, d))) - origin
        if self.precisions_init is not None:
            P = self._given("precisions_init", self._shape(k, d))
            is_matrix = sigmas.ndim == 3
            if (np.linalg.eigvalsh(P) if is_matrix else P).min() <= 0:
                raise ValueError("precisions_init must be positive definite, as each Σ⁻¹ is.")
            sigmas = self._one_for_each(np.linalg.inv(P) if is_matrix else 1 / P, k, d)
        return Mixture(weights, means, sigmas)

    @np.errstate(all="ignore")  # a collapse shows in the likelihood
    def _converge(self, A: Array, start: Mixture, last: float) -> Run:
        """EM from `start`. `last` is the log-likelihood that its first round is compared with."""
        rounds = fast_em if is_large(A.size * self.n_components, LARGE) else em
        history = [last]
        with progress_bar(None, "EM", self.verbose) as bar:
            for state in rounds(A, start, self.covariance_type, self.reg_covar):
                if not math.isfinite(state.log_likelihood):
                    raise np.linalg.LinAlgError
                history.append(state.log_likelihood)
                bar.update()
                converged = abs(history[-1] - history[-2]) < self.tol
                if converged or len(history) > self.max_iter:
                    break
        return Run(state.mixture, history[1:], converged)

    def _check_size(self, table: Array, source: Any) -> None:
        (n, d), k = table.shape, self.n_components
        check_magnitude(table, source)
        if n < max(2, k):
            raise ValueError(f"X has {n} sample(s), too few for n_components={k}. Pass more rows.")
        numbers = 4 * (k * n + math.prod(self._shape(k, d)))
        require_memory(8 * numbers, "This mixture", "Use covariance_type='diag', or fewer rows.")

    def _given(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        given = to_host(as_numbers(getattr(self, name), name))
        if given.shape != shape:
            raise ValueError(f"{name} must have shape {shape}, but its shape is {given.shape}.")
        return given

    # ---- em.py holds a Σ for each component. `covariances_` holds each number only once.

    def _shape(self, k: int, d: int) -> tuple[int, ...]:
        shapes = {"full": (k, d, d), "tied": (d, d), "diag": (k, d), "spherical": (k,)}
        return shapes[self.covariance_type]

    def _n_parameters(self) -> int:
        k, d = self.means_.shape
        triangle = d * (d + 1) // 2
        in_sigma = {"full": k * triangle, "tied": triangle, "diag": k * d, "spherical": k}
        return (k - 1) + k * d + in_sigma[self.covariance_type]

    def _store(self, mixture: Mixture) -> None:
        self.weights_, self.means_, sigmas = map(to_host, mixture)
        W = np.array([whitening(sigma) for sigma in sigmas])
        precisions = W * W if W.ndim == 2 else W @ W.transpose(0, 2, 1)
        # "tied" has one matrix in all, and "spherical" has one variance for each component.
        once: Any = {"tied": 0, "spherical": np.s_[:, 0]}.get(self.covariance_type, ...)
        self.covariances_, self.precisions_cholesky_ = sigmas[once], W[once]
        self.precisions_ = precisions[once]

    def _mixture(self, origin: Any = 0.0) -> Mixture:
        sigmas = self._one_for_each(self.covariances_, *self.means_.shape)
        return Mixture(to_active(self.weights_), to_active(self.means_) - origin, sigmas)

    def _one_for_each(self, sigmas: np.ndarray, k: int, d: int) -> Array:
        if sigmas.shape != self._shape(k, d):
            raise ValueError("covariance_type has changed since fit. Fit again, from a cold start.")
        if self.covariance_type == "spherical":
            return to_active(np.tile(sigmas[:, None], d))
        return to_active(np.tile(sigmas, (k, 1, 1)) if self.covariance_type == "tied" else sigmas)
