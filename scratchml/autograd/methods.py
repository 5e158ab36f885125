"""Every operation becomes a method of Tensor, and gets the in-place form that torch has."""

from scratchml.autograd import dtypes
from scratchml.autograd.ops import (
    arithmetic,
    comparisons,
    conversions,
    counting,
    elementwise,
    extremes,
    in_place,
    indexing,
    products,
    reductions,
    shapes,
    shorthands,
)

_FILES = (
    arithmetic, comparisons, counting, elementwise, extremes, indexing, products, reductions,
    shapes, shorthands,
)  # fmt: skip
_TAKE_LISTS = "cat concat concatenate stack hstack vstack meshgrid"
_EDIT_VALUES = """
    add atan2 div divide floor_divide fmod mul multiply pow remainder sub subtract true_divide
    bitwise_and bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift bitwise_xor
    eq ge gt le lt ne logical_and logical_not logical_or logical_xor
    addcdiv addcmul addmm cumsum index_add lerp masked_fill scatter scatter_add tril triu
"""
_EDIT_SHAPE = "squeeze swapaxes t transpose unsqueeze"
_ASSIGNMENTS = {
    "iadd": "add", "isub": "sub", "imul": "mul", "itruediv": "div", "ifloordiv": "floor_divide",
    "imod": "remainder", "ipow": "pow", "iand": "bitwise_and", "ior": "bitwise_or",
    "ixor": "bitwise_xor", "ilshift": "bitwise_left_shift", "irshift": "bitwise_right_shift",
}  # fmt: skip


def attach_to(cls: type) -> None:
    methods = {name: getattr(file, name) for file in _FILES for name in file.__all__}
    for name in (*elementwise.__all__, *_EDIT_VALUES.split()):
        methods[f"{name}_"] = in_place.in_place_form(methods[name])
    for name in _EDIT_SHAPE.split():
        methods[f"{name}_"] = in_place.rearranging_form(methods[name])
    for symbol, name in _ASSIGNMENTS.items():  # x += y is x.add_(y)
        methods[f"__{symbol}__"] = methods[f"{name}_"]
    for dtype in dtypes.BY_NUMPY.values():  # x.float() is x.to(float32)
        name = dtype.legacy_name.lower()
        methods[name] = conversions.shorthand(name, dtype)
    methods |= {"cpu": conversions.shorthand("cpu", "cpu"), "type": conversions.type_}

    for name in methods.keys() - {"where", *_TAKE_LISTS.split()}:
        setattr(cls, name, methods[name])
