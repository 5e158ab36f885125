"""Gradients on request, and a check of them against the definition of a derivative."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from scratchml.autograd.calling import refuse_second_derivatives
from scratchml.autograd.engine import backpropagate, quiet, source_of, wrap
from scratchml.autograd.grad_mode import no_grad
from scratchml.autograd.operands import array_of
from scratchml.autograd.tensor import Tensor
from scratchml.backend import array_module, to_host
from scratchml.keywords import checks_keywords


class GradcheckError(RuntimeError):
    """The backward pass and finite differences disagree."""


@checks_keywords
@quiet
def grad(
    outputs: Tensor,
    inputs: Tensor | Sequence[Tensor],
    grad_outputs: Tensor | None = None,
    retain_graph: bool | None = None,
    create_graph: bool = False,
    *,
    allow_unused: bool = False,
) -> tuple[Any, ...]:
    """∂outputs/∂input for each input, leaving every `.grad` as it is."""
    refuse_second_derivatives(create_graph)
    inputs = [inputs] if isinstance(inputs, Tensor) else list(inputs)
    array_of(outputs)
    seed, root = outputs._seed(grad_outputs), source_of(outputs)
    found = dict.fromkeys(map(source_of, inputs))
    steps = backpropagate(root, seed, bool(retain_graph))
    found |= {source: wrap(value.copy()) for source, value in steps if source in found}
    if not allow_unused and any(value is None for value in found.values()):
        raise RuntimeError(
            "An input does not require grad, or the output was not computed from it. "
            "Pass allow_unused=True to get None for it."
        )
    return tuple(found[source_of(x)] for x in inputs)


@checks_keywords
def gradcheck(
    func: Callable[..., Tensor],
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
) -> bool:
    """Compare the backward pass of `func` with (f(x + ε) − f(x − ε)) / 2ε. Use float64 inputs.

    >>> x = Tensor([1, 2]).double().requires_grad_()
    >>> gradcheck(lambda x: x.exp() * x, x)
    True
    """
    inputs = (inputs,) if isinstance(inputs, Tensor) else tuple(inputs)
    checked = [(i, x) for i, x in enumerate(inputs) if source_of(x) is not None]
    if not checked:
        raise ValueError("gradcheck needs at least one input with requires_grad=True.")
    for position, x in checked:
        claimed = _jacobian_by_backward(func(*inputs), x)
        measured = _jacobian_by_differences(lambda: func(*inputs), x, eps).reshape(claimed.shape)
        if np.allclose(claimed, measured, rtol=rtol, atol=atol):
            continue
        if not raise_exception:
            return False
        hint = "" if x.array.dtype == np.float64 else "\nThe check is only reliable in float64."
        raise GradcheckError(
            f"Jacobian mismatch for input {position}.\nBackward pass:\n{claimed}\n"
            f"Finite differences:\n{measured}{hint}"
        )
    return True


def _jacobian_by_backward(y: Tensor, x: Tensor) -> np.ndarray:
    """One backward pass for each element of y: shape (inputs, outputs)."""
    jacobian = np.zeros((x.numel(), y.numel()))
    for j in range(y.numel() if y.requires_grad else 0):
        seed = array_module(y.array).zeros(y.numel(), dtype=y.array.dtype)
        seed[j] = 1
        (column,) = grad(y, x, wrap(seed.reshape(y.shape)), retain_graph=True, allow_unused=True)
        jacobian[:, j] = 0 if column is None else to_host(column.array).ravel()
    return jacobian


@no_grad()
def _jacobian_by_differences(evaluate: Callable[[], Tensor], x: Tensor, eps: float) -> np.ndarray:
    """Two evaluations for each element of x, nudged in place and then restored."""
    rows = []
    for index in np.ndindex(x.shape):
        original = float(x.array[index])
        try:
            x.array[index] = original + eps
            above = to_host(evaluate().array).astype(np.float64)
            x.array[index] = original - eps
            below = to_host(evaluate().array).astype(np.float64)
        finally:
            x.array[index] = original
        rows.append((above - below).ravel() / (2 * eps))
    return np.array(rows)
