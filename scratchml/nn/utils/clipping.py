"""Gradient clipping (Pascanu et al., 2013), the remedy for exploding gradients."""

from collections.abc import Iterable

from scratchml.autograd import Tensor
from scratchml.autograd.ops.shapes import stack
from scratchml.keywords import checks_keywords


@checks_keywords
def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor], max_norm: float, norm_type: float = 2.0
) -> Tensor:
    """Shrink the gradients, as one vector, to at most `max_norm`. Returns their old length."""
    grads = _gradients(parameters)
    length = stack([grad.norm(norm_type) for grad in grads] or [Tensor([0])]).norm(norm_type)

    # g ← g · min(1, max_norm / ‖g‖)
    scale = (max_norm / (length + 1e-6)).clamp(max=1)
    for grad in grads:
        grad.mul_(scale)
    return length


@checks_keywords
def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Limit each element of the gradients to ±`clip_value`. This can change their direction."""
    for grad in _gradients(parameters):
        grad.clamp_(-clip_value, clip_value)


def _gradients(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    parameters = [parameters] if isinstance(parameters, Tensor) else parameters
    return [parameter.grad for parameter in parameters if parameter.grad is not None]
