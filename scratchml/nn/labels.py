"""Class numbers: their one-hot form, and the checks that make them safe to index with."""

import numpy as np

from scratchml.autograd import Tensor
from scratchml.autograd.engine import wrap
from scratchml.autograd.operands import array_of, matching, mixed_devices
from scratchml.backend import Array, array_module, to_host
from scratchml.keywords import checks_keywords


@checks_keywords
def one_hot(tensor: Tensor, num_classes: int = -1) -> Tensor:
    """For each label k, a row of zeros with a 1 at position k."""
    labels = array_of(tensor)
    if labels.dtype.kind not in "iu":
        raise RuntimeError(f"one_hot needs integer labels, not {labels.dtype}. Call .long().")
    if num_classes == -1 and not labels.size:
        raise RuntimeError("one_hot cannot count the classes of no labels. Pass num_classes.")
    n = int(labels.max()) + 1 if num_classes == -1 else num_classes
    if not all_below(labels.astype(np.int64), n):
        raise RuntimeError(f"Class values must be from 0 to {n - 1}. Check num_classes.")
    return wrap((labels[..., None] == array_module(labels).arange(n)).astype(np.int64))


def all_below(labels: Array, n: int) -> bool:
    """Whether 0 ≤ label < n for all of these int64. A GPU would wrap a stray one around."""
    # Read as unsigned, a negative label is huge, so one maximum checks both ends of the range.
    return not labels.size or int(labels.view(np.uint64).max()) < n


def checked_rows(
    scores: Tensor, target: Tensor, weight: Tensor | None, ignore_index: int
) -> tuple[Tensor, Array, Array | None]:
    """Scores as (rows, classes), a label for each row, and its weight (None if all count alike)."""
    (Z, W), y = matching("The loss", scores, weight), array_of(target)
    _check_shapes(Z, y.reshape(()) if Z.ndim == 1 and y.shape == (1,) else y, W)
    if Z.ndim != 2:  # one row, or a class for each pixel or time step: make each a row
        scores = scores.permute(0, *range(2, Z.ndim), 1) if Z.ndim > 2 else scores
        scores = scores.reshape(-1, scores.shape[-1])
    y = y.astype(np.int64).ravel()  # a copy: the caller may reuse the tensor before `backward`
    n_classes = scores.shape[1]
    if not 0 <= ignore_index < n_classes and all_below(y, n_classes):
        return scores, y, None if W is None else W[y]

    host = to_host(y)
    stray = host[(host != ignore_index) & ((host < 0) | (host >= n_classes))]
    if stray.size:
        raise IndexError(
            f"Target {stray[0]} is out of bounds: the model gives {n_classes} scores, so labels "
            f"must run from 0 to {n_classes - 1}. Renumber them, or widen the last layer."
        )
    counts = y != ignore_index
    y = array_module(y).where(counts, y, 0)
    return scores, y, counts.astype(Z.dtype) if W is None else counts * W[y]


def _check_shapes(Z: Array, y: Array, W: Array) -> None:
    if type(y) is not type(Z):
        raise mixed_devices()
    if Z.dtype.kind != "f" or y.dtype.kind not in "iu":
        raise RuntimeError(
            f"This loss needs floating point scores and integer (Long) targets, but got {Z.dtype} "
            f"and {y.dtype}. Use .float() on the scores and .long() on the targets."
        )
    expected = (Z.shape[0], *Z.shape[2:]) if Z.ndim > 1 else ()
    if y.shape != expected:
        remedy = "For a column, use target.squeeze(1)."
        if Z.ndim == 3 and y.shape == Z.shape[:2]:
            remedy = "For sequences, pass scores.flatten(0, 1) and target.flatten()."
        kind = (
            ValueError if y.shape[:1] != expected[:1] and y.ndim == len(expected) else RuntimeError
        )
        raise kind(
            f"Scores of shape {Z.shape} need one class number for each row of the batch, in a "
            f"target of shape {expected}, not {y.shape}. {remedy}"
        )
    if W is not None and W.shape != (Z.shape[min(1, Z.ndim - 1)],):
        raise RuntimeError(f"weight needs one value for each class, but its shape is {W.shape}.")
