"""An operation of your own, written as torch has you write it. It is a cover over `record`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from scratchml.autograd.creation import zeros_like
from scratchml.autograd.engine import record, shared, source_of, wrap
from scratchml.autograd.grad_mode import no_grad
from scratchml.autograd.operands import array_of, check_broadcast
from scratchml.autograd.tensor import Tensor
from scratchml.backend import Array


class Context:
    """What `forward` leaves for `backward`. It takes any attribute."""

    saved_tensors: tuple[Any, ...] = ()
    _constants: tuple[Tensor, ...] = ()

    def __init__(self, inputs: tuple[Any, ...]) -> None:
        self.needs_input_grad = tuple(source_of(x) is not None for x in inputs)

    def save_for_backward(self, *tensors: Tensor | None) -> None:
        self.saved_tensors = tensors

    def mark_non_differentiable(self, *outputs: Tensor) -> None:
        self._constants = outputs


class Function:
    """Write `forward` and `backward` as static methods, and call `apply`.

    `backward` gets the gradient of each output, and returns the gradient of each input.

    >>> class Cube(Function):
    ...     @staticmethod
    ...     def forward(ctx, x):
    ...         ctx.save_for_backward(x)
    ...         return x**3
    ...     @staticmethod
    ...     def backward(ctx, grad):
    ...         (x,) = ctx.saved_tensors
    ...         return grad * 3 * x**2
    >>> x = Tensor([2]).requires_grad_()
    >>> Cube.apply(x).backward()
    >>> x.grad
    tensor([12.])
    """

    forward: Callable[..., Any]
    backward: Callable[..., Any]
    setup_context: Callable[..., None] | None = None  # if there is one, `forward` takes no ctx

    def __call__(self, *inputs: Any) -> Any:
        raise RuntimeError(f"A Function is not called. Write {type(self).__name__}.apply(...).")

    @classmethod
    def apply(cls, *inputs: Any) -> Any:
        ctx = Context(inputs)
        with no_grad():
            if cls.setup_context is None:
                returned = cls.forward(ctx, *inputs)
            else:
                returned = cls.forward(*inputs)
                cls.setup_context(ctx, inputs, returned)
        outputs = _as_tuple(returned)
        results = tuple(_recorded(cls, ctx, inputs, outputs, y) for y in outputs)
        return results if isinstance(returned, tuple) else results[0]


def _recorded(cls: type[Function], ctx: Context, inputs: tuple, outputs: tuple, y: Any) -> Any:
    """The output y, linked to the inputs. With several outputs, each has a call of `backward`."""
    if not isinstance(y, Tensor) or not y.is_floating_point() or id(y) in map(id, ctx._constants):
        return y

    @shared
    @no_grad()
    def gradients(grad: Array) -> tuple:
        given = [wrap(grad.copy()) if other is y else _zeros_for(other) for other in outputs]
        found = _as_tuple(cls.backward(ctx, *given))
        if len(found) < len(inputs) or any(extra is not None for extra in found[len(inputs) :]):
            raise RuntimeError(
                f"{cls.__name__}.backward returned {len(found)} gradients, and forward took "
                f"{len(inputs)} inputs. Return one for each input, or None where there is none."
            )
        return found

    def rule_for(i: int) -> Callable[[Array], Array]:
        def rule(grad: Array) -> Array:
            found = gradients(grad)[i]
            G = array_of(zeros_like(inputs[i]) if found is None else found)
            check_broadcast(G.shape, inputs[i].array.shape)
            return G.copy()

        return rule

    links = [(x, rule_for(i), *ctx.saved_tensors) for i, x in enumerate(inputs)]
    result = record(f"{cls.__name__}.custom", y.detach().array, *links)
    result._version = y._version
    return result


def _zeros_for(output: Any) -> Tensor | None:
    return zeros_like(output) if isinstance(output, Tensor) else None


def _as_tuple(returned: Any) -> tuple:
    return returned if isinstance(returned, tuple) else (returned,)
