"""Principal axes from a covariance matrix that is summed block by block, with no centred copy.

A wide table is turned on its side: if u is an eigenvector of the smaller AAᵀ, then Aᵀu is an axis.
"""

from scratchml.backend import Array, array_module
from scratchml.decomposition.fast.lanczos import suits_lanczos, top_eigenvectors
from scratchml.decomposition.pca import ILL_CONDITIONED, Axes, count_axes, eigenvectors
from scratchml.numerics.gram import gram_by_blocks
from scratchml.numerics.moments import centred


def large_axes(X: Array, wanted: int | float, centre: bool) -> tuple[Array, Axes, float]:
    """The mean, at least the axes that are wanted, and the total variance."""
    xp, (n, d) = array_module(X), X.shape
    divisor, by_lanczos = max(1, n - 1), isinstance(wanted, int) and suits_lanczos(n, d, wanted)
    if n >= d and not by_lanczos:
        if X.dtype == xp.float32 and isinstance(wanted, int) and 0 < wanted < d / 4:
            # Products in float32 take half the time, and keep 4 digits of an axis this strong.
            mean, gram, _ = gram_by_blocks(X, centre=centre, dtype=xp.float32)
            if 1e-20 < (total := float(gram.trace()) / divisor) < 1e20:
                strong = eigenvectors(gram / divisor)
                if strong.variances[wanted - 1] > 1e-3 * strong.variances[0]:
                    return mean, strong, total
        return _from_gram(X, wanted, centre, divisor)

    mean, A = centred(X) if centre else (xp.zeros(d), X.astype(xp.float64, copy=False))
    tall = A if n >= d else A.T
    total = float(xp.einsum("ij,ij->", A, A)) / divisor
    axes = (
        top_eigenvectors(tall, int(wanted), divisor) if by_lanczos and 0 < total < 1e150 else None
    )
    variances, V = axes or _from_gram(tall, wanted, False, divisor)[1]
    if n < d:  # QR scales each Aᵀu to length 1, and finds a perpendicular direction if Aᵀu is zero
        V = xp.linalg.qr(A.T @ V[:, : count_axes(variances, wanted)])[0]
    return mean, Axes(variances, V), total


def _from_gram(
    X: Array, wanted: int | float, centre: bool, divisor: int
) -> tuple[Array, Axes, float]:
    xp = array_module(X)
    mean, gram, _ = gram_by_blocks(X, centre=centre)
    total = float(gram.trace()) / divisor
    if not 0 < total < xp.inf:
        return mean, Axes(xp.zeros(len(gram)), xp.eye(len(gram))), total
    variances, V = (part.copy() for part in eigenvectors(gram / divisor))
    count = count_axes(variances, wanted)

    # Small eigenvalues are lost to rounding, but as a group their axes are right. So project the
    # rows on that group, and measure it again at its own scale.
    sure = 0  # how many variances have kept their digits
    while count and variances[sure] > 1e-28 * variances[0]:
        sure += int((variances[sure:] >= ILL_CONDITIONED * variances[sure]).sum())
        if sure >= count:
            break
        gram = gram_by_blocks(X, centre=centre, axes=V[:, sure:].copy()).matrix
        variances[sure:], rotation = eigenvectors(gram / divisor)
        V[:, sure:] = V[:, sure:] @ rotation
    return mean, Axes(variances, V), total
