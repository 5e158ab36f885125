"""Tensors and the backward pass. Start with `engine.py`, then read any file in `ops/`."""

from scratchml.autograd.checking import GradcheckError, grad, gradcheck
from scratchml.autograd.creation import Variable
from scratchml.autograd.grad_mode import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from scratchml.autograd.tensor import Size, Tensor

__all__ = [
    "GradcheckError",
    "Size",
    "Tensor",
    "Variable",
    "enable_grad",
    "grad",
    "gradcheck",
    "is_grad_enabled",
    "no_grad",
    "set_grad_enabled",
]
