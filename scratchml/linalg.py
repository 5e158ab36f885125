"""`torch.linalg`: norms, inverses, determinants and the singular value decomposition.

Each acts on the last two axes. The gradients are in Giles, "An extended collection of matrix
derivative results" (2008), and Townsend, "Differentiating the singular value decomposition" (2016).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.calling import operation
from scratchml.autograd.engine import RESULT, record
from scratchml.autograd.operands import array_of, axes_of
from scratchml.autograd.ops import products, reductions
from scratchml.autograd.ops.products import matmul
from scratchml.backend import Array, array_module, checked_linalg
from scratchml.manual import public_names

__all__ = ["LinAlgError", "cross", "det", "inv", "matmul", "norm", "svd", "svdvals", "vector_norm"]
__dir__ = public_names(globals())


class LinAlgError(RuntimeError):
    """A matrix has no inverse, or a decomposition failed."""


class SVD(NamedTuple):
    U: Tensor
    S: Tensor
    Vh: Tensor

    def __repr__(self) -> str:
        return f"torch.return_types.linalg_svd(\nU={self.U},\nS={self.S},\nVh={self.Vh})"


@operation
def vector_norm(x: Tensor, ord: float = 2, dim: Any = None, keepdim: bool = False) -> Tensor:
    """(Σ |x|ᵖ)^(1/p), for p = `ord`."""
    return reductions.norm(x, ord, dim, keepdim)


@operation
def norm(x: Tensor, ord: Any = None, dim: Any = None, keepdim: bool = False) -> Tensor:
    """The norm of a vector (one `dim`) or a matrix (two). With no `ord`, it is √Σ x²."""
    dims = list(range(array_of(x).ndim)) if dim is None else np.ravel(dim).tolist()
    if ord in (None, "fro") or len(dims) == 1:
        return reductions.norm(x, 2 if ord is None else ord, dim, keepdim)
    if len(dims) != 2 or ord not in (1, -1, 2, -2, math.inf, -math.inf, "nuc"):
        raise RuntimeError(f"A matrix has no norm with ord={ord!r} over dim={dims}.")

    axes = axes_of(dims, x.ndim)
    A = x.permute(*(axis for axis in range(x.ndim) if axis not in axes), *axes)
    # Singular values, sums of columns, or sums of rows
    sizes = svdvals(A) if ord in (2, -2, "nuc") else A.abs().sum(-2 if ord in (1, -1) else -1)
    y = sizes.sum(-1) if ord == "nuc" else sizes.amax(-1) if ord > 0 else sizes.amin(-1)
    return y.unsqueeze(min(axes)).unsqueeze(max(axes)) if keepdim else y


@operation
def cross(a: Tensor, b: Tensor, *, dim: int = -1) -> Tensor:
    """The cross product, along the last axis unless `dim` names another."""
    return products.cross(a, b, dim)


@operation
def inv(x: Tensor) -> Tensor:
    """Y = A⁻¹, with ∂A = −Yᵀ·G·Yᵀ."""
    Y = _checked("inv", _matrices(x, "inv", square=True))
    return record("LinalgInvEx", Y, (x, lambda grad: -_T(Y) @ grad @ _T(Y), RESULT))


@operation
def det(x: Tensor) -> Tensor:
    """The derivative is the matrix of cofactors, which is det(A)·A⁻ᵀ if A has an inverse."""
    A = _matrices(x, "det", square=True)
    xp = array_module(A)

    def rule(grad: Array) -> Array:
        # For any A = U·S·Vᵀ, cofactors = det(U·Vᵀ)·U·diag(the product of the other sⱼ)·Vᵀ
        U, S, Vh = _checked("svd", A)
        others = xp.where(xp.eye(A.shape[-1], dtype=bool), 1, S[..., None, :]).prod(axis=-1)
        return (grad * xp.linalg.det(U @ Vh))[..., None, None] * (U * others[..., None, :] @ Vh)

    return record("LinalgDet", xp.linalg.det(A), (x, rule, x))


@operation
def svd(x: Tensor, full_matrices: bool = True) -> SVD:
    """A = U·diag(S)·Vh. The sign of each pair of singular vectors is arbitrary."""
    A = _matrices(x, "svd")
    U, S, Vh = _checked("svd", A, full_matrices=full_matrices)
    k = S.shape[-1]
    left, s, right = U[..., :k].copy(), S.copy(), _T(Vh)[..., :k].copy()  # safe from later edits

    def through_right(grad: Array) -> Array:
        return _T(_through_vectors(_T(grad)[..., :k], right, s, left))

    return SVD(
        record("LinalgSvd", U, (x, lambda G: _through_vectors(G[..., :k], left, s, right))),
        record("LinalgSvd", S, (x, lambda G: left * G[..., None, :] @ _T(right))),
        record("LinalgSvd", Vh, (x, through_right)),
    )


@operation
def svdvals(x: Tensor) -> Tensor:
    """The singular values, from the largest to the smallest."""
    return svd(x, full_matrices=False).S


@operation
def old_svd(x: Tensor, some: bool = True) -> Any:
    """`torch.svd`, the older form, which returns V and not its transpose."""
    U, S, Vh = svd(x, full_matrices=not some)
    return _OldSVD(U, S, Vh.mT)


class _OldSVD(NamedTuple):
    U: Tensor
    S: Tensor
    V: Tensor

    def __repr__(self) -> str:
        return f"torch.return_types.svd(\nU={self.U},\nS={self.S},\nV={self.V})"


def _through_vectors(G: Array, U: Array, S: Array, V: Array) -> Array:
    """∂A from the gradient G of U. For that of V, swap U and V and transpose."""
    xp, s, J = array_module(U), S[..., None, :], _T(U) @ G

    # ∂A = (U·(F ∘ (J − Jᵀ))·S + (G − U·J)·S⁻¹)·Vᵀ, where J = Uᵀ·G and Fᵢⱼ = 1 / (sⱼ² − sᵢ²)
    gaps = xp.where(xp.eye(S.shape[-1], dtype=bool), math.inf, s * s - _T(s * s))
    inside = U @ ((J - _T(J)) / gaps * s)
    return (inside if U.shape[-2] == U.shape[-1] else inside + (G - U @ J) / s) @ _T(V)


def _T(A: Array) -> Array:
    return A.swapaxes(-1, -2)


def _checked(name: str, A: Array, **options: Any) -> Any:
    xp = array_module(A)
    try:
        with checked_linalg(xp):
            return getattr(xp.linalg, name)(A, **options)
    except np.linalg.LinAlgError:
        raise LinAlgError(f"linalg.{name} failed: the matrix is singular, or holds NaN.") from None


def _matrices(x: Tensor, name: str, square: bool = False) -> Array:
    A = array_of(x)
    if A.dtype not in (np.float32, np.float64):
        raise RuntimeError(f"linalg.{name} needs float32 or float64, not {A.dtype}. Call .float().")
    if A.ndim < 2 or (square and A.shape[-1] != A.shape[-2]):
        raise RuntimeError(f"linalg.{name} needs {'square ' * square}matrices, not {A.shape}.")
    return A
