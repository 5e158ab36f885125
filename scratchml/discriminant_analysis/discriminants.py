"""Linear and quadratic discriminant analysis (Hastie, Tibshirani and Friedman, section 4.3).

Class k has a prior πₖ, and its rows come from N(μₖ, Σₖ). The highest score wins:

    δₖ(x) = log πₖ + log N(x | μₖ, Σₖ)

That is quadratic in x (QDA). If the classes share one Σ, the term xᵀΣ⁻¹x is the same for all of
them, and what is left is linear (LDA). Here Σ⁻¹ = WWᵀ, as in numerics/gaussians.py.
"""

from scratchml.backend import Array, array_module
from scratchml.numerics.moments import centred


def split_by_class(X: Array, y: Array, n_classes: int) -> tuple[Array, list[Array]]:
    """The means μₖ, and each class's rows x − μₖ. y holds the codes 0, 1, 2, ..."""
    means, gaps = zip(*(centred(X[y == k]) for k in range(n_classes)))
    return array_module(X).stack(means), list(gaps)


def linear_scores(means: Array, priors: Array, W: Array) -> tuple[Array, Array]:
    """The weights and intercepts of δₖ(x) = x·wₖ + bₖ."""
    whitened = means @ W

    # wₖ = Σ⁻¹μₖ,  bₖ = log πₖ − ½ μₖᵀΣ⁻¹μₖ
    return whitened @ W.T, array_module(W).log(priors) - 0.5 * (whitened**2).sum(axis=1)


def fisher_axes(means: Array, priors: Array, W: Array) -> tuple[Array, Array]:
    """The axes that best separate the classes (Fisher, 1936), and the variance between classes.

    They maximise the variance between classes over the variance within them. Whitening makes the
    latter 1 in every direction, so these are the principal axes of the whitened means.
    """
    xp = array_module(W)
    between = xp.sqrt(priors)[:, None] * (means - priors @ means) @ W
    _, s, Vt = xp.linalg.svd(between, full_matrices=False)
    return W @ Vt.T, s**2


def whitening_by_svd(A: Array, tol: float) -> Array:
    """W for Σ = AᵀA, without the directions in which nothing varies. Σ may be singular."""
    xp, (n, d) = array_module(A), A.shape
    std = xp.sqrt(xp.einsum("ij,ij->j", A, A))
    std = xp.where(std > 0, std, 1)  # so that `tol` does not depend on the units
    R = xp.linalg.qr(A / std, mode="r") if n > 2 * d else A / std  # RᵀR is the same, in d rows

    # R = U·diag(s)·Vᵀ,  so Σ⁻¹ = V·diag(1/s²)·Vᵀ
    _, s, Vt = xp.linalg.svd(R, full_matrices=False)
    rank = int((s > tol).sum())
    return (Vt[:rank] / std).T / s[:rank]


def shrunk_covariance(gaps: Array, shrinkage: float | str) -> Array:
    """Σ, moved towards a diagonal matrix. That steadies it when rows are few beside features."""
    xp, (n, d) = array_module(gaps), gaps.shape
    if isinstance(shrinkage, str):  # "auto", which works on standardised features
        std = xp.sqrt((gaps**2).mean(axis=0))
        std = xp.where(std > 0, std, 1)
        return shrunk_covariance(gaps / std, ledoit_wolf(gaps / std)) * std * std[:, None]

    # (1 − γ)·Σ + γ·(mean variance)·I
    sigma = gaps.T @ gaps / n
    return (1 - shrinkage) * sigma + shrinkage * sigma.trace() / d * xp.eye(d)


def ledoit_wolf(gaps: Array) -> float:
    """The γ with the least expected error (Ledoit and Wolf, 2004)."""
    n, d = gaps.shape
    sigma = gaps.T @ gaps / n

    # γ = (the variance of our estimate of Σ) / ‖Σ − (mean variance)·I‖²
    variance = float(((gaps**2).sum(axis=1) ** 2).mean() - (sigma**2).sum()) / n
    distance = float((sigma**2).sum() - sigma.trace() ** 2 / d)
    return min(1.0, variance / distance) if distance > 0 else 0.0
