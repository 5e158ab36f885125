"""The Tensor: an array, the node that made it, and a place for its gradient.

Each method that does any maths is a function in `ops/`. `methods.py` attaches them, so that
`x.exp()` and `torch.exp(x)` are the same code.
"""

from __future__ import annotations

import copy
import math
import weakref
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self

from scratchml.autograd import creation, devices, dtypes, engine, methods, printing, random
from scratchml.autograd.aliasing import Version, shareable
from scratchml.autograd.calling import refuse_second_derivatives
from scratchml.autograd.grad_mode import no_grad
from scratchml.autograd.operands import array_of
from scratchml.autograd.ops import (
    arithmetic,
    comparisons,
    conversions,
    elementwise,
    in_place,
    indexing,
    products,
    shapes,
    shorthands,
)
from scratchml.backend import Array, array_module, on_gpu, to_host
from scratchml.keywords import checks_keywords


class Size(tuple[int, ...]):
    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        return Size(item) if isinstance(key, slice) else item

    def numel(self) -> int:
        return math.prod(self)


def _swapped(function: Callable[[Any, Any], Tensor]) -> Callable[[Any, Any], Tensor]:
    return lambda x, other: function(other, x)


class GradientHook:
    """A function that sees the gradient of a tensor, and may return another, until `remove()`."""

    def __init__(self, source: Any, function: Callable[[Tensor], Tensor | None]) -> None:
        self.function: Any = function
        source._hooks += (self,)

    def remove(self) -> None:
        self.function = None

    @no_grad()
    def __call__(self, grad: Array) -> Array:
        if self.function is None:
            return grad
        given = engine.wrap(grad.copy())
        returned = self.function(given)
        if returned is not None:
            _check_like(given, returned)
        return (given if returned is None else returned).array.copy()


class Tensor:
    """An array that remembers how it was computed.

    >>> x = Tensor([1, 2, 3]).requires_grad_()
    >>> (x * x).sum().backward()
    >>> x.grad
    tensor([2., 4., 6.])
    """

    array: Array  # the values, in NumPy or CuPy
    _version: Version
    _node: engine.Node | None = None  # the operation that made this tensor; a leaf has none
    _requires_grad = False  # only a leaf's own setting: a tensor with a node always needs one
    _grad: Tensor | None = None
    _base: Tensor | None = None  # for a view, the tensor whose memory it shows...
    _base_node: engine.Node | None = None  # ...and that tensor's node when the view last looked
    _hooks: tuple[GradientHook, ...] = ()

    def __init__(self, *data_or_sizes: Any, device: Any = None) -> None:
        made = creation.TensorType(dtypes.get_default_dtype())(*data_or_sizes, device=device)
        self.array, self._version = made.array, Version()

    # ---- Gradients

    @property
    def requires_grad(self) -> bool:
        return engine.source_of(self) is not None

    @requires_grad.setter
    def requires_grad(self, wanted: bool) -> None:
        if not self.is_leaf and not wanted:
            raise RuntimeError("Only a leaf can stop requiring grad. Use detach() on this tensor.")
        if wanted and not self.is_floating_point():
            raise RuntimeError(
                f"Only a floating point tensor can require gradients, and this is {self.dtype}. "
                "Write the numbers with a decimal point, or call .float()."
            )
        if self.is_leaf:
            self._requires_grad, self._base = bool(wanted), None

    def requires_grad_(self, requires_grad: bool = True) -> Self:
        self.requires_grad = requires_grad
        return self

    @property
    def grad_fn(self) -> engine.Node | None:
        engine.source_of(self)  # brings a view up to date
        return self._node

    @property
    def is_leaf(self) -> bool:
        return self.grad_fn is None

    @property
    def grad(self) -> Any:
        return self._grad

    @grad.setter
    def grad(self, grad: Tensor | None) -> None:
        if grad is not None:
            _check_like(self, grad)
        self._grad = grad

    @checks_keywords
    def backward(
        self, gradient: Tensor | None = None, retain_graph: Any = None, create_graph: bool = False
    ) -> None:
        """Add ∂self/∂leaf to the `.grad` of every leaf that this tensor was computed from."""
        refuse_second_derivatives(create_graph)
        engine.backward(self, self._seed(gradient), bool(retain_graph))

    def _seed(self, gradient: Tensor | None) -> Array:
        """The gradient that a backward pass starts from: ∂self/∂self = 1, unless one is given."""
        X = self.array
        if engine.source_of(self) is None:
            raise RuntimeError(
                "This tensor does not require grad and has no grad_fn. Create the inputs with "
                "requires_grad=True, and look for a detach(), item() or no_grad() on the way."
            )
        if gradient is None and X.size == 1:
            return array_module(X).ones(X.shape, dtype=X.dtype)
        if gradient is None or array_of(gradient).shape != X.shape:
            raise RuntimeError(
                f"backward() needs a scalar, or a gradient of this tensor's shape, {X.shape}. "
                "Reduce the tensor first, with sum() or mean()."
            )
        return gradient.to(self).array.copy()

    def retain_grad(self) -> None:
        """Keep the gradient of this tensor in `.grad`, although it is not a leaf."""
        if self.grad_fn is not None:
            self.grad_fn.keeper = weakref.ref(self)

    def register_hook(self, hook: Callable[[Tensor], Tensor | None]) -> GradientHook:
        """Call `hook(grad)` in every backward pass. What it returns replaces the gradient."""
        if not self.requires_grad:
            raise RuntimeError("Cannot register a hook on a tensor that does not require grad.")
        return GradientHook(engine.source_of(self), hook)

    def detach_(self) -> Self:
        """Forget how this tensor was computed."""
        self._node, self._requires_grad, self._base = None, False, None
        return self

    def _add_to_grad(self, grad: Array) -> None:
        if self._grad is None:
            self._grad = engine.wrap(grad)
        else:
            self._grad.array += grad
            self._grad._version.count += 1

    def _clear_grad(self, set_to_none: bool) -> None:
        if set_to_none:
            self._grad = None
        elif self._grad is not None:
            self._grad.zero_()

    @property
    def data(self) -> Tensor:
        return self.detach()

    @data.setter
    def data(self, other: Tensor) -> None:
        if other.array is not self.array:
            self.array, self._version, self._base = shareable(other), other._version, None

    # ---- What it is

    @property
    def shape(self) -> Size:
        return Size(self.array.shape)

    @property
    def ndim(self) -> int:
        return self.array.ndim

    @property
    def dtype(self) -> dtypes.dtype:
        return dtypes.BY_NUMPY[self.array.dtype]

    @property
    def device(self) -> devices.device:
        return devices.device_of(self.array)

    @property
    def is_cuda(self) -> bool:
        return on_gpu(self.array)

    @property
    def T(self) -> Tensor:
        return self.permute(tuple(reversed(range(self.ndim))))

    @property
    def mT(self) -> Tensor:
        return self.transpose(-2, -1)

    def size(self, dim: int | None = None) -> Any:
        return self.shape if dim is None else self.array.shape[dim]

    def dim(self) -> int:
        return self.array.ndim

    def numel(self) -> int:
        return self.array.size

    def is_floating_point(self) -> bool:
        return self.array.dtype.kind == "f"

    def is_contiguous(self) -> bool:
        return shareable(self).flags.c_contiguous

    def stride(self, dim: int | None = None) -> Any:
        """How many elements apart the neighbours along each axis lie in memory."""
        steps = tuple(stride // self.array.itemsize for stride in shareable(self).strides)
        return steps if dim is None else steps[dim]

    def element_size(self) -> int:
        return self.array.itemsize

    ndimension, nelement = dim, numel

    # ---- Python's operators

    def __eq__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, _NOT_NUMBERS) else self.eq(other)

    def __ne__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, _NOT_NUMBERS) else self.ne(other)

    def __pos__(self) -> Tensor:
        return self

    __hash__ = object.__hash__
    __lt__, __le__, __gt__, __ge__ = comparisons.lt, comparisons.le, comparisons.gt, comparisons.ge
    __neg__, __abs__, __invert__ = elementwise.neg, elementwise.abs, comparisons.bitwise_not
    __add__ = __radd__ = arithmetic.add
    __sub__, __rsub__ = arithmetic.sub, _swapped(arithmetic.sub)
    __mul__ = __rmul__ = arithmetic.mul
    __truediv__, __rtruediv__ = arithmetic.div, _swapped(arithmetic.div)
    __floordiv__, __rfloordiv__ = arithmetic.floor_divide, _swapped(arithmetic.floor_divide)
    __mod__, __rmod__ = arithmetic.remainder, _swapped(arithmetic.remainder)
    __pow__, __rpow__ = arithmetic.pow, _swapped(arithmetic.pow)
    __matmul__ = products.matmul
    __and__ = __rand__ = comparisons.bitwise_and
    __or__ = __ror__ = comparisons.bitwise_or
    __xor__ = __rxor__ = comparisons.bitwise_xor
    __lshift__, __rshift__ = comparisons.bitwise_left_shift, comparisons.bitwise_right_shift
    __rlshift__, __rrshift__ = _swapped(__lshift__), _swapped(__rshift__)
    __getitem__, __setitem__ = indexing.getitem, in_place.setitem

    def __len__(self) -> int:
        if not self.array.ndim:
            raise TypeError("A 0-d tensor has no length and cannot be iterated. Use item().")
        return len(self.array)

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return self.eq(value).any().item()

    # ---- Methods that torch has no function for, or whose arguments come in another order

    view, view_as, reshape_as = shapes.view, shorthands.view_as, shorthands.reshape_as
    expand, expand_as, repeat = shapes.expand, shorthands.expand_as, shorthands.repeat
    contiguous, detach, trace = shapes.contiguous, conversions.detach, shorthands.trace
    to = type_as = conversions.to
    item, tolist, numpy = conversions.item, conversions.tolist, conversions.numpy
    copy_, fill_, zero_ = in_place.copy_, in_place.fill_, in_place.zero_
    normal_, uniform_, random_ = random.normal_, random.uniform_, random.random_
    bernoulli, bernoulli_, multinomial = random.bernoulli, random.bernoulli_, random.multinomial
    resize_ = in_place.rearranging_form(shapes.reshape)  # it cannot add elements or drop them

    def where(self, condition: Tensor, other: Any) -> Tensor:
        return arithmetic.where(condition, self, other)

    def inverse(self) -> Tensor:
        from scratchml import linalg  # which is built on this file

        return linalg.inv(self)

    def det(self) -> Tensor:
        from scratchml import linalg  # which is built on this file

        return linalg.det(self)

    @checks_keywords
    def cuda(self, device: Any = None, non_blocking: bool = False) -> Tensor:
        return self.to(device or "cuda")

    def new(self, *data_or_sizes: Any) -> Tensor:
        """A tensor with this one's dtype and device, as are those of the `new_` methods."""
        return creation.TensorType(self.dtype)(*data_or_sizes).to(self.device)

    @checks_keywords
    def new_tensor(self, data: Any, **options: Any) -> Tensor:
        return creation.tensor(data, **creation.like(self, options))

    @checks_keywords
    def new_full(self, size: Any, fill_value: Any, **options: Any) -> Tensor:
        return creation.full(size, fill_value, **creation.like(self, options))

    @checks_keywords
    def new_zeros(self, *sizes: Any, **options: Any) -> Tensor:
        return creation.zeros(*sizes, **creation.like(self, options))

    @checks_keywords
    def new_ones(self, *sizes: Any, **options: Any) -> Tensor:
        return creation.ones(*sizes, **creation.like(self, options))

    new_empty = new_zeros

    if TYPE_CHECKING:  # for the methods that are attached at the end

        def __getattr__(self, name: str) -> Any: ...

    # ---- What Python and NumPy call

    __bool__, __index__ = conversions.to_bool, conversions.to_index
    __int__, __float__ = conversions.to_int, conversions.to_float
    __array__, __array_wrap__ = conversions.to_array, conversions.from_numpy_result
    __array_priority__ = 1000  # array * tensor is left to the tensor
    __repr__, __format__ = printing.describe, printing.formatted

    def __deepcopy__(self, memo: dict) -> Self:
        """A new leaf with the same values and gradient."""
        twin = creation.rebuild(type(self), self.array.copy(), self.requires_grad, self.device)
        twin._grad = copy.deepcopy(self._grad, memo)
        return twin

    def __reduce__(self) -> tuple:
        """A pickle holds host values and no history, and loads onto the active back end."""
        return creation.rebuild, (type(self), to_host(self.array), self.requires_grad)


_NOT_NUMBERS = (type(None), str, list, tuple, dict)


def _check_like(x: Tensor, grad: Tensor) -> None:
    array_of(grad)
    wanted, given = (f"shape {tuple(t.shape)}, {t.dtype}, on {t.device}" for t in (x, grad))
    if given != wanted:
        raise RuntimeError(f"A gradient must be like its tensor: {wanted}, not {given}.")


methods.attach_to(Tensor)
