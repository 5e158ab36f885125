"""The mark that tells a weight, which is trained, from any other tensor."""

from scratchml.autograd import Tensor
from scratchml.autograd.operands import array_of


class Parameter(Tensor):
    """A tensor that its module hands to the optimiser.

    >>> Parameter(Tensor([1, 2]))
    Parameter containing:
    tensor([1., 2.], requires_grad=True)
    """

    def __init__(self, data: Tensor, requires_grad: bool = True) -> None:
        array_of(data)
        data = data.detach()
        self.array, self._version = data.array, data._version
        self.requires_grad = requires_grad

    def __repr__(self) -> str:
        return "Parameter containing:\n" + super().__repr__()
