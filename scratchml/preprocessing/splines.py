"""B-splines (de Boor, 1978): each column becomes a row of smooth, overlapping bumps.

A weighted sum of the bumps is a polynomial between each two *knots*, and the pieces join smoothly.
So a linear model can bend locally, without the oscillations of one polynomial of high degree.
"""

from typing import Any, Self

import numpy as np

from scratchml.backend import Array, returned_like, to_host
from scratchml.base import all_or_nothing
from scratchml.base.names import input_names
from scratchml.preprocessing.base import Preprocessor
from scratchml.validation import check_magnitude, require_memory
from scratchml.validation.parameters import BOOLEAN, one_of, whole


def b_splines(x: np.ndarray, t: np.ndarray, degree: int) -> np.ndarray:
    """The bumps at each x, for rising knots t: (len(x), len(t) − degree − 1)."""
    x = x[:, None]

    # Degree 0: Bᵢ(x) = 1 if tᵢ ≤ x < tᵢ₊₁
    B = (t[:-1] <= x) & (x < t[1:])
    for k in range(1, degree + 1):
        # The Cox-de Boor recursion: Bᵢ ← ωᵢ·Bᵢ + (1 − ωᵢ₊₁)·Bᵢ₊₁, with ωᵢ = (x − tᵢ) / (tᵢ₊ₖ − tᵢ)
        omega = (x - t[:-k]) / (t[k:] - t[:-k])
        B = (omega * B)[:, :-1] + ((1 - omega) * B)[:, 1:]
    return B


class SplineTransformer(Preprocessor):
    """Replace each column by n_knots + degree - 1 bumps, which add up to 1.

    >>> SplineTransformer(n_knots=3, degree=1).fit([[0], [4]]).transform([[1]])
    array([[0.5, 0.5, 0. ]])

    Options:
        n_knots: How many knots span each column. More let the model bend in more places.
        degree: The degree of the pieces. 1 joins straight lines, and 3 gives smooth curves.
        knots: "uniform" spaces them evenly, and "quantile" puts more where the rows are.
        extrapolation: Only "constant": beyond the training range, the bumps keep their last value.
        include_bias: False drops each column's last bump, which an intercept makes redundant.

    Learns:
        knots_: A row of knots for each column, with `degree` more beyond each end.
        n_features_out_: The number of bumps in all.
    """

    _rules = {
        "n_knots": whole(2),
        "degree": whole(1),
        "knots": one_of("uniform", "quantile"),
        "extrapolation": one_of("constant"),
        "include_bias": BOOLEAN,
    }

    def __init__(
        self,
        n_knots: int = 5,
        degree: int = 3,
        *,
        knots: str = "uniform",
        extrapolation: str = "constant",
        include_bias: bool = True,
    ) -> None:
        self.n_knots = n_knots
        self.degree = degree
        self.knots = knots
        self.extrapolation = extrapolation
        self.include_bias = include_bias

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        table = to_host(self._fit_features(X, upload=False))
        check_magnitude(table, X)
        if self.knots == "uniform":
            low, high = table.min(axis=0), table.max(axis=0)
            t = np.linspace(low, np.where(high > low, high, low + abs(low) + 1), self.n_knots).T
        else:
            t = np.quantile(table, np.linspace(0, 1, self.n_knots), axis=0).T
        gaps, steps = np.diff(t), np.arange(1, self.degree + 1)
        if not gaps.all():
            raise ValueError(
                f"Two knots of {self._label(int(gaps.min(axis=1).argmin()))} coincide, as its "
                "values repeat. Lower n_knots, or use knots='uniform'."
            )
        before, after = t[:, :1] - gaps[:, :1] * steps[::-1], t[:, -1:] + gaps[:, -1:] * steps
        self.knots_ = np.hstack([before, t, after])
        self.n_features_out_ = len(t) * (self.n_knots + self.degree - 2 + int(self.include_bias))
        return self

    def transform(self, X: Any) -> Array:
        table, k = to_host(self._features(X)), self.degree
        require_memory(16 * len(table) * self.n_features_out_, "The splines", "Lower n_knots.")
        bumps = [b_splines(x.clip(t[k], t[-k - 1]), t, k) for x, t in zip(table.T, self.knots_)]
        return returned_like(np.hstack([B if self.include_bias else B[:, :-1] for B in bumps]), X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        names = input_names(self, input_features)
        each = range(self.n_features_out_ // len(names))
        return np.array([f"{name}_sp_{i}" for name in names for i in each], dtype=object)
