"""Gradient clipping: keep one freak batch from throwing the weights far away."""

from collections.abc import Iterable

from scratchml.autograd import Tensor
from scratchml.autograd.ops.shapes import stack


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor], max_norm: float, norm_type: float = 2.0
) -> Tensor:
    """Shrink the gradients, as one vector, to at most `max_norm`. Returns their old length."""
    parameters = [parameters] if isinstance(parameters, Tensor) else parameters
    grads = [parameter.grad for parameter in parameters if parameter.grad is not None]
    length = stack([grad.norm(norm_type) for grad in grads] or [Tensor([0])]).norm(norm_type)
    scale = (max_norm / (length + 1e-6)).clamp(max=1)
    for grad in grads:
        grad.mul_(scale)
    return length
