"""The Tensor: an array, the node that made it, and a place for its gradient.

Each method that does any maths is a function in `ops/`, named here so that `x.exp()` and
`torch.exp(x)` are the same code.
"""

from __future__ import annotations

import builtins
import copy
import math
import weakref
from collections.abc import Iterator
from typing import Any, Self

from scratchml.autograd import creation, devices, dtypes, engine, printing, random
from scratchml.autograd.aliasing import Version
from scratchml.autograd.operands import array_of
from scratchml.autograd.ops import (
    arithmetic,
    comparisons,
    conversions,
    elementwise,
    extremes,
    in_place,
    indexing,
    products,
    reductions,
    shapes,
    shorthands,
)
from scratchml.backend import Array, array_module, on_gpu, to_host


class Size(tuple[int, ...]):
    def __repr__(self) -> str:
        return f"torch.Size({list(self)})"

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        return Size(item) if isinstance(key, slice) else item

    def numel(self) -> int:
        return math.prod(self)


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

    def __init__(self, *data_or_sizes: Any) -> None:
        self.array, self._version = creation.FloatTensor(*data_or_sizes).array, Version()

    # ---- Gradients

    @property
    def requires_grad(self) -> builtins.bool:
        return engine.source_of(self) is not None

    @requires_grad.setter
    def requires_grad(self, wanted: builtins.bool) -> None:
        if not self.is_leaf and not wanted:
            raise RuntimeError("Only a leaf can stop requiring grad. Use detach() on this tensor.")
        if wanted and not self.is_floating_point():
            raise RuntimeError(
                f"Only a floating point tensor can require gradients, and this is {self.dtype}. "
                "Write the numbers with a decimal point, or call .float()."
            )
        if self.is_leaf:
            self._requires_grad, self._base = builtins.bool(wanted), None

    def requires_grad_(self, requires_grad: builtins.bool = True) -> Self:
        self.requires_grad = requires_grad
        return self

    @property
    def grad_fn(self) -> engine.Node | None:
        engine.source_of(self)  # brings a view up to date
        return self._node

    @property
    def is_leaf(self) -> builtins.bool:
        return self.grad_fn is None

    @property
    def grad(self) -> Any:
        return self._grad

    @grad.setter
    def grad(self, grad: Tensor | None) -> None:
        if grad is not None and _form(grad) != _form(self):
            raise RuntimeError(
                f"A gradient must be like its tensor: {_form(self)}, not {_form(grad)}."
            )
        self._grad = grad

    def backward(self, gradient: Tensor | None = None, retain_graph: Any = None) -> None:
        """Add ∂self/∂leaf to the `.grad` of every leaf that this tensor was computed from."""
        engine.backward(self, self._seed(gradient), builtins.bool(retain_graph))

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
        return gradient.to(self).array[...]  # a new object for each pass: see `engine.shared`

    def retain_grad(self) -> None:
        """Keep the gradient of this tensor in `.grad`, although it is not a leaf."""
        if self.grad_fn is not None:
            self.grad_fn.keeper = weakref.ref(self)

    def _add_to_grad(self, grad: Array) -> None:
        if self._grad is None:
            self._grad = engine.wrap(grad)
        else:
            self._grad.array += grad
            self._grad._version.count += 1

    def _clear_grad(self, set_to_none: builtins.bool) -> None:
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
            self.array, self._version, self._base = other.array, other._version, None

    # ---- What it is

    @property
    def shape(self) -> Size:
        return Size(self.array.shape)

    @property
    def ndim(self) -> builtins.int:
        return self.array.ndim

    @property
    def dtype(self) -> dtypes.dtype:
        return dtypes.BY_NUMPY[self.array.dtype]

    @property
    def device(self) -> devices.device:
        return devices.device_of(self.array)

    @property
    def is_cuda(self) -> builtins.bool:
        return on_gpu(self.array)

    @property
    def T(self) -> Tensor:
        return self.permute(tuple(reversed(range(self.ndim))))

    def size(self, dim: builtins.int | None = None) -> Any:
        return self.shape if dim is None else self.array.shape[dim]

    def dim(self) -> builtins.int:
        return self.array.ndim

    def numel(self) -> builtins.int:
        return self.array.size

    def is_floating_point(self) -> builtins.bool:
        return self.array.dtype.kind == "f"

    def is_contiguous(self) -> builtins.bool:
        return self.array.flags.c_contiguous

    ndimension, nelement = dim, numel

    # ---- Maths

    add = __add__ = __radd__ = arithmetic.add
    sub = __sub__ = arithmetic.sub
    mul = multiply = __mul__ = __rmul__ = arithmetic.mul
    div = __truediv__ = arithmetic.div
    pow = __pow__ = arithmetic.pow
    __floordiv__ = arithmetic.floor_divide
    __mod__ = arithmetic.remainder
    matmul = __matmul__ = products.matmul
    neg = __neg__ = elementwise.neg
    abs = __abs__ = elementwise.abs

    def __rsub__(self, other: Any) -> Tensor:
        return arithmetic.sub(other, self)

    def __rtruediv__(self, other: Any) -> Tensor:
        return arithmetic.div(other, self)

    def __rpow__(self, other: Any) -> Tensor:
        return arithmetic.pow(other, self)

    def __rfloordiv__(self, other: Any) -> Tensor:
        return arithmetic.floor_divide(other, self)

    def __rmod__(self, other: Any) -> Tensor:
        return arithmetic.remainder(other, self)

    def __pos__(self) -> Tensor:
        return self

    def where(self, condition: Tensor, other: Any) -> Tensor:
        return arithmetic.where(condition, self, other)

    dot, mv, mm, bmm = products.dot, products.mv, products.mm, products.bmm
    maximum, minimum = arithmetic.maximum, arithmetic.minimum
    exp, log = elementwise.exp, elementwise.log
    square, sqrt = elementwise.square, elementwise.sqrt
    sin, cos, tanh = elementwise.sin, elementwise.cos, elementwise.tanh
    sigmoid, relu = elementwise.sigmoid, elementwise.relu
    clamp = clip = elementwise.clamp
    sign, round = elementwise.sign, elementwise.round
    floor, ceil = elementwise.floor, elementwise.ceil
    sum, mean, norm = reductions.sum, reductions.mean, reductions.norm
    var, std, cumsum = reductions.var, reductions.std, reductions.cumsum
    softmax, log_softmax = reductions.softmax, reductions.log_softmax
    max, argmax, amax = extremes.max, extremes.argmax, extremes.amax
    min, argmin, amin = extremes.min, extremes.argmin, extremes.amin
    topk, sort, argsort = extremes.topk, extremes.sort, extremes.argsort

    # ---- Comparisons

    def __eq__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, _NOT_NUMBERS) else self.eq(other)

    def __ne__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, _NOT_NUMBERS) else self.ne(other)

    __hash__ = object.__hash__
    eq, ne = comparisons.eq, comparisons.ne
    lt = __lt__ = comparisons.lt
    le = __le__ = comparisons.le
    gt = __gt__ = comparisons.gt
    ge = __ge__ = comparisons.ge
    __and__ = __rand__ = comparisons.bitwise_and
    __or__ = __ror__ = comparisons.bitwise_or
    __xor__ = __rxor__ = comparisons.bitwise_xor
    __invert__ = comparisons.bitwise_not
    all, any = comparisons.all, comparisons.any
    equal, isclose, allclose = comparisons.equal, comparisons.isclose, comparisons.allclose
    isnan, isinf, isfinite = comparisons.isnan, comparisons.isinf, comparisons.isfinite

    # ---- Shapes and indexes

    view, reshape, flatten = shapes.view, shapes.reshape, shapes.flatten
    squeeze, unsqueeze, expand = shapes.squeeze, shapes.unsqueeze, shapes.expand
    transpose, permute, t = shapes.transpose, shapes.permute, shapes.t
    clone, contiguous = shapes.clone, shapes.contiguous
    gather, scatter, nonzero = indexing.gather, indexing.scatter, indexing.nonzero
    view_as, reshape_as, expand_as = shorthands.view_as, shorthands.reshape_as, shorthands.expand_as
    repeat, flip, masked_fill = shorthands.repeat, shorthands.flip, shorthands.masked_fill
    split, chunk, unique = shorthands.split, shorthands.chunk, shorthands.unique
    __getitem__ = indexing.getitem

    def __len__(self) -> builtins.int:
        if not self.array.ndim:
            raise TypeError("A 0-d tensor has no length and cannot be iterated. Use item().")
        return len(self.array)

    def __iter__(self) -> Iterator[Tensor]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> builtins.bool:
        return self.eq(value).any().item()

    # ---- In place

    add_ = __iadd__ = in_place.add_
    sub_ = __isub__ = in_place.sub_
    mul_ = __imul__ = in_place.mul_
    div_ = __itruediv__ = in_place.div_
    pow_ = __ipow__ = in_place.pow_
    __ifloordiv__, __imod__ = in_place.floor_divide_, in_place.remainder_
    __iand__, __ior__ = in_place.bitwise_and_, in_place.bitwise_or_
    copy_, fill_, zero_ = in_place.copy_, in_place.fill_, in_place.zero_
    relu_, clamp_, scatter_ = in_place.relu_, in_place.clamp_, in_place.scatter_
    squeeze_, unsqueeze_ = in_place.squeeze_, in_place.unsqueeze_
    t_, resize_ = in_place.t_, in_place.resize_
    normal_, uniform_ = random.normal_, random.uniform_
    __setitem__ = in_place.setitem

    # ---- Conversions

    to, type, detach = conversions.to, conversions.type_, conversions.detach
    item, tolist, numpy = conversions.item, conversions.tolist, conversions.numpy
    type_as = conversions.to

    def cpu(self) -> Tensor:
        return self.to("cpu")

    def cuda(self, device: Any = "cuda", non_blocking: builtins.bool = False) -> Tensor:
        return self.to(device)

    half, float, double = conversions.half, conversions.float_, conversions.double
    byte, int, long, bool = conversions.byte, conversions.int_, conversions.long, conversions.bool_

    def new_tensor(self, data: Any) -> Tensor:
        return creation.tensor(data, dtype=self.dtype, device=self.device)

    def new_zeros(self, *sizes: Any, **options: Any) -> Tensor:
        return creation.zeros(*sizes, **creation.like(self, options))

    def new_ones(self, *sizes: Any, **options: Any) -> Tensor:
        return creation.ones(*sizes, **creation.like(self, options))

    __bool__, __index__ = conversions.to_bool, conversions.to_index
    __int__, __float__ = conversions.to_int, conversions.to_float
    __array__, __array_wrap__ = conversions.to_array, conversions.from_numpy_result
    __array_priority__ = 1000  # array * tensor is left to the tensor
    __repr__, __format__ = printing.describe, printing.formatted

    def __deepcopy__(self, memo: dict) -> Self:
        """A new leaf with the same values and gradient."""
        twin = creation.rebuild(
            builtins.type(self), self.array.copy(), self.requires_grad, self.device
        )
        twin._grad = copy.deepcopy(self._grad, memo)
        return twin

    def __reduce__(self) -> tuple:
        """A pickle holds host values and no history, and loads onto the active back end."""
        return creation.rebuild, (builtins.type(self), to_host(self.array), self.requires_grad)


_NOT_NUMBERS = (type(None), str, list, tuple, dict)


def _form(x: Tensor) -> str:
    return f"shape {tuple(x.shape)}, {x.dtype}, on {x.device}"
