"""Scaling by the median and the interquartile range, which a few outliers cannot move."""

from statistics import NormalDist
from typing import Any, Self

import numpy as np

from scratchml.backend import to_host
from scratchml.base import all_or_nothing
from scratchml.preprocessing.scalers import RANGE, Scaler
from scratchml.validation.parameters import BOOLEAN


class RobustScaler(Scaler):
    """Give every column a median of 0 and an interquartile range of 1.

    >>> RobustScaler().fit_transform([[1], [2], [3], [4], [999]]).ravel()
    array([ -1. ,  -0.5,   0. ,   0.5, 498. ])

    Options:
        with_centering: Whether to subtract the median.
        with_scaling: Whether to divide by the range between two percentiles.
        quantile_range: Those percentiles. A wider range is steadier, and feels more outliers.
        unit_variance: Whether to scale so that a normal column gets a variance of 1.

    Learns:
        center_, scale_: Each column's median, and its range.
    """

    _rules = {
        **dict.fromkeys(["with_centering", "with_scaling", "copy", "unit_variance"], BOOLEAN),
        "quantile_range": RANGE,
    }

    def __init__(
        self,
        *,
        with_centering: bool = True,
        with_scaling: bool = True,
        quantile_range: tuple[float, float] = (25.0, 75.0),
        copy: bool = True,
        unit_variance: bool = False,
    ) -> None:
        self.with_centering = with_centering
        self.with_scaling = with_scaling
        self.quantile_range = quantile_range
        self.copy = copy
        self.unit_variance = unit_variance

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        table, (low, high) = to_host(self._fit_features(X, upload=False)), self.quantile_range
        q_low, median, q_high = np.nanpercentile(table, [low, 50, high], axis=0)
        spread = self._unit(q_high - q_low, median)
        if self.unit_variance:
            spread /= NormalDist().inv_cdf(high / 100) - NormalDist().inv_cdf(low / 100)
        self.center_: Any = median if self.with_centering else None
        self.scale_: Any = spread if self.with_scaling else None
        return self

    def _origin_and_unit(self) -> tuple[Any, Any]:
        # z = (x − median) / (Q₃ − Q₁)
        origin = 0.0 if self.center_ is None else self.center_
        return origin, 1.0 if self.scale_ is None else self.scale_
