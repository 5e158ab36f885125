"""Starting weights.

A unit adds up `fan_in` products, so the variance of its output is fan_in · Var(w) · Var(x). For a
signal to neither fade nor explode from layer to layer, Var(w) must be about 1 / fan_in (Kaiming),
or 2 / (fan_in + fan_out) to treat the backward pass equally (Xavier). `gain` makes up for what the
activation takes away: ReLU zeroes half of the signal, so its gain is √2.
"""

import math
from typing import Any

from scratchml.autograd import Tensor, no_grad
from scratchml.keywords import checks_keywords
from scratchml.manual import public_names

__all__ = [
    "calculate_gain", "constant_", "kaiming_normal_", "kaiming_uniform_", "normal_", "ones_",
    "uniform_", "xavier_normal_", "xavier_uniform_", "zeros_",
]  # fmt: skip
__dir__ = public_names(globals())


@no_grad()
def uniform_(tensor: Tensor, a: float = 0.0, b: float = 1.0, generator: Any = None) -> Tensor:
    """Fill with numbers drawn uniformly between a and b."""
    return tensor.uniform_(a, b, generator=generator)


@no_grad()
def normal_(tensor: Tensor, mean: float = 0.0, std: float = 1.0, generator: Any = None) -> Tensor:
    """Fill with numbers drawn from a normal distribution."""
    return tensor.normal_(mean, std, generator=generator)


@no_grad()
def constant_(tensor: Tensor, val: float) -> Tensor:
    """Fill with one value."""
    return tensor.fill_(val)


def zeros_(tensor: Tensor) -> Tensor:
    """Fill with 0: right for a bias, but hidden weights must differ from each other."""
    return constant_(tensor, 0)


def ones_(tensor: Tensor) -> Tensor:
    """Fill with 1."""
    return constant_(tensor, 1)


@checks_keywords
def xavier_normal_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    """Var(w) = gain² · 2 / (fan_in + fan_out) (Glorot and Bengio, 2010). Suits tanh."""
    return normal_(tensor, 0, _xavier_std(tensor, gain), generator)


@checks_keywords
def xavier_uniform_(tensor: Tensor, gain: float = 1.0, generator: Any = None) -> Tensor:
    """The variance of `xavier_normal_`, from a uniform distribution."""
    return _uniform_with_std(tensor, _xavier_std(tensor, gain), generator)


@checks_keywords
def kaiming_normal_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Tensor:
    """Var(w) = gain² / fan_in (He et al., 2015). Suits ReLU, or a LeakyReLU of slope `a`."""
    return normal_(tensor, 0, _kaiming_std(tensor, a, mode, nonlinearity), generator)


@checks_keywords
def kaiming_uniform_(
    tensor: Tensor,
    a: float = 0,
    mode: str = "fan_in",
    nonlinearity: str = "leaky_relu",
    generator: Any = None,
) -> Tensor:
    """The variance of `kaiming_normal_`, from a uniform distribution."""
    return _uniform_with_std(tensor, _kaiming_std(tensor, a, mode, nonlinearity), generator)


def default_(weight: Tensor, bias: Tensor | None) -> None:
    """What a new layer starts with: uniform between ±1/√fan_in."""
    bound = 1 / math.sqrt(max(_fans(weight)["fan_in"], 1))
    uniform_(weight, -bound, bound)
    if bias is not None:
        uniform_(bias, -bound, bound)


def calculate_gain(nonlinearity: str, param: float | None = None) -> float:
    """By how much to enlarge the weights before an activation. `param` is a LeakyReLU's slope."""
    slope = 0.01 if param is None else param
    gains = {"tanh": 5 / 3, "relu": math.sqrt(2), "selu": 3 / 4}
    gains |= dict.fromkeys(["linear", "conv1d", "conv2d", "conv_transpose2d", "sigmoid"], 1)
    gains["leaky_relu"] = math.sqrt(2 / (1 + slope**2))
    if nonlinearity not in gains:
        raise ValueError(f"Unsupported nonlinearity {nonlinearity!r}. Choose among {list(gains)}.")
    return gains[nonlinearity]


def _xavier_std(tensor: Tensor, gain: float) -> float:
    return gain * math.sqrt(2 / sum(_fans(tensor).values()))


def _kaiming_std(tensor: Tensor, a: float, mode: str, nonlinearity: str) -> float:
    if mode not in ("fan_in", "fan_out"):
        raise ValueError(f"mode must be 'fan_in' or 'fan_out', not {mode!r}.")
    return calculate_gain(nonlinearity, a) / math.sqrt(_fans(tensor)[mode])


def _uniform_with_std(tensor: Tensor, std: float, generator: Any) -> Tensor:
    return uniform_(tensor, -math.sqrt(3) * std, math.sqrt(3) * std, generator)


def _fans(weight: Tensor) -> dict[str, int]:
    if weight.ndim < 2:
        raise ValueError("Fan in and fan out need a weight of 2 or more dimensions, not a bias.")
    outputs, inputs, *kernel = weight.shape
    return {"fan_in": inputs * math.prod(kernel), "fan_out": outputs * math.prod(kernel)}
