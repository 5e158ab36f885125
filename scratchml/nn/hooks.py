"""Hooks: functions that watch a module's values on the way forward, or its gradients going back."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from scratchml.autograd import Tensor
from scratchml.autograd.engine import is_recorded, record


class Hook:
    """A function that sees each call of a module, until `remove()`."""

    def __init__(self, hooks: list[Hook], function: Callable[..., Any], is_backward: bool) -> None:
        self.hooks, self.function, self.is_backward = hooks, function, is_backward

    def remove(self) -> None:
        self.hooks[:] = [hook for hook in self.hooks if hook is not self]


def forward_with_hooks(module: Any, hooks: tuple[Hook, ...], args: tuple, kwargs: dict) -> Any:
    def forward(*inputs: Any) -> Any:
        output = module.forward(*inputs, **kwargs)
        for hook in hooks:
            if not hook.is_backward:
                replacement = hook.function(module, inputs, output)
                output = output if replacement is None else replacement
        return output

    def report(grad_inputs: tuple, grad_outputs: tuple) -> None:
        for hook in hooks:
            if hook.is_backward and hook.function(module, grad_inputs, grad_outputs) is not None:
                raise TypeError(
                    "A module's backward hook may only look. To change a gradient, use "
                    "register_hook on the tensor."
                )

    if any(hook.is_backward for hook in hooks):
        return _watched(forward, args, report)
    return forward(*args)


def _watched(forward: Callable[..., Any], inputs: tuple, report: Callable[..., None]) -> Any:
    """`forward(*inputs)`, whose backward pass ends by reporting the gradients at both ends."""
    # The backward pass goes from new to old, so it reaches this node after all of the module's.
    start = Tensor([0]).requires_grad_().clone()
    zero = start.array
    grads: dict[str, list] = {"inputs": [None] * len(inputs)}

    def tapped(side: str, i: int, x: Any) -> Any:
        """A copy of x that notes its gradient. Other uses of x do not add to it."""
        if not is_recorded(x):
            return x
        unchanged = (x, lambda grad: grad), (start, lambda grad: zero)
        copy = record("BackwardHookFunction", x.array.copy(), *unchanged)
        copy.register_hook(partial(grads[side].__setitem__, i))
        return copy

    output = forward(*(tapped("inputs", i, x) for i, x in enumerate(inputs)))
    outputs = output if type(output) is tuple else (output,)
    grads["outputs"] = [None] * len(outputs)
    outputs = tuple(tapped("outputs", i, y) for i, y in enumerate(outputs))
    if start.requires_grad:
        start.register_hook(lambda _: report(*map(tuple, grads.values())))
    return outputs if type(output) is tuple else outputs[0]
