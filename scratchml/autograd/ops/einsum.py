"""Einstein summation: name each axis with a letter, multiply, and sum over the letters left out.

"ij,jk->ik" is a matrix product. Any pair of operands is one too, once their axes are sorted into
batch, row, inner and column axes. So this is built from `matmul`, and needs no gradient rule.
"""

from __future__ import annotations

import math
import re
from typing import TYPE_CHECKING, Any

from scratchml.autograd.calling import operation
from scratchml.autograd.operands import array_of

if TYPE_CHECKING:
    from scratchml.autograd import Tensor

__all__ = ["einsum"]

_TERM = re.compile(r"[a-zA-Z]*(\.\.\.)?[a-zA-Z]*")


@operation
def einsum(equation: str, *operands: Any) -> Tensor:
    """A sum of products, as the `equation` describes it.

    >>> from scratchml import tensor
    >>> einsum("ij,j->i", tensor([[1, 2], [3, 4]]), tensor([10, 1]))
    tensor([12, 34])
    """
    if len(operands) == 1 and isinstance(operands[0], list | tuple):
        operands = tuple(operands[0])
    terms, output = _parse(equation, [array_of(x).ndim for x in operands])
    sizes = _sizes(terms, operands)

    x, axes = _without_repeats(operands[0], terms[0], sizes)
    for i in range(1, len(operands)):
        y, other = _without_repeats(operands[i], terms[i], sizes)
        x, axes = _contract(x, axes, y, other, output + "".join(terms[i + 1 :]), sizes)
    return _arranged(x, axes, output)


def _contract(
    x: Tensor, left: str, y: Tensor, right: str, needed: str, sizes: dict[str, int]
) -> tuple[Tensor, str]:
    """The product of x and y, summed over every letter that is not `needed` later."""
    batch = "".join(c for c in left if c in right and c in needed)
    inner = "".join(c for c in left if c in right and c not in needed)
    rows = "".join(c for c in left if c not in right and c in needed)
    columns = "".join(c for c in right if c not in left and c in needed)
    b, i, r, c = (math.prod(map(sizes.__getitem__, s)) for s in (batch, inner, rows, columns))

    x = _arranged(x, left, batch + rows + inner).reshape(b, r, i)
    y = _arranged(y, right, batch + inner + columns).reshape(b, i, c)
    axes = batch + rows + columns
    return (x @ y if inner else x * y).reshape([sizes[letter] for letter in axes]), axes


def _arranged(x: Tensor, axes: str, wanted: str) -> Tensor:
    """x, summed over the axes that are not wanted, with the others in the wanted order."""
    if unwanted := [i for i, letter in enumerate(axes) if letter not in wanted]:
        x, axes = x.sum(unwanted), "".join(letter for letter in axes if letter in wanted)
    return x.permute([axes.index(letter) for letter in wanted])


def _without_repeats(x: Tensor, axes: str, sizes: dict[str, int]) -> tuple[Tensor, str]:
    """x at its full size. A letter that it has twice, as in "ii", means its diagonal."""
    x = x.expand([sizes[letter] for letter in axes])
    for letter in dict.fromkeys(axes):
        while axes.count(letter) > 1:
            first = axes.index(letter)
            x = x.diagonal(0, first, axes.index(letter, first + 1))
            axes = axes.replace(letter, "", 2) + letter
    return x, axes


def _parse(equation: str, ndims: list[int]) -> tuple[list[str], str]:
    """The letters of each operand and of the result. The axes of a "..." are given digits."""
    inputs, arrow, output = equation.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if len(terms) != len(ndims) or not all(map(_TERM.fullmatch, [*terms, output])):
        raise RuntimeError(f"{equation!r} needs one group of letters for each of the tensors.")
    if not arrow:  # the letters that occur only once, in alphabetical order
        output = "..." + "".join(sorted(c for c in inputs if c.isalpha() and inputs.count(c) == 1))

    spare = [max(n - len(term) + 3, 0) if "..." in term else 0 for term, n in zip(terms, ndims)]
    digits = "0123456789"[: max(spare)]
    terms = [term.replace("...", digits[len(digits) - n :]) for term, n in zip(terms, spare)]
    output = output.replace("...", digits)
    if list(map(len, terms)) != ndims:
        raise RuntimeError(f"{equation!r} needs a letter for each axis. The tensors have {ndims}.")
    if len(set(output)) < len(output) or not set(output) <= set("".join(terms)):
        raise RuntimeError(f"In {equation!r}, the result's letters must be distinct input letters.")
    return terms, output


def _sizes(terms: list[str], operands: tuple[Tensor, ...]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for term, x in zip(terms, operands):
        for letter, n in zip(term, x.shape):
            if sizes.setdefault(letter, n) == 1:
                sizes[letter] = n
            elif n not in (1, sizes[letter]):
                raise RuntimeError(f"The axis {letter!r} has two sizes: {sizes[letter]} and {n}.")
    return sizes
