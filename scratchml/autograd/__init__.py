"""Tensors, and reverse-mode automatic differentiation (backpropagation).

engine.py         recording an operation, and the backward pass. Start here
ops/              each operation's value, and beside it its gradient
tensor.py         the Tensor class; methods.py gives it the operations
accumulation.py   adding up the gradients that reach one value
aliasing.py       views: tensors that share memory
layout.py         where an array's elements lie in memory
recycling.py      a memory pool for large arrays
function.py       an operation of your own, written as in torch
checking.py       gradients against finite differences
torch_names.py    the names that torch prints, which decide nothing
"""

from scratchml.autograd.checking import GradcheckError, grad, gradcheck
from scratchml.autograd.creation import Variable
from scratchml.autograd.function import Function
from scratchml.autograd.grad_mode import enable_grad, is_grad_enabled, no_grad, set_grad_enabled
from scratchml.autograd.tensor import Size, Tensor
from scratchml.manual import public_names

__all__ = [
    "Function",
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
__dir__ = public_names(globals())
