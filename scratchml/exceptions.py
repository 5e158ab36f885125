"""The errors and warnings that scratchml adds to Python's own."""

from collections.abc import Sequence

from scratchml.manual import public_names

__all__ = [
    "ConvergenceWarning", "DataConversionWarning", "DivergenceError", "FitFailedWarning",
    "InvalidParameterError", "NotFittedError", "UndefinedMetricWarning",
]  # fmt: skip
__dir__ = public_names(globals())


class NotFittedError(ValueError, AttributeError):
    """An estimator was used before `fit`."""


class InvalidParameterError(ValueError, TypeError):
    """An option has a value that we do not support."""


class DivergenceError(ValueError):
    """Gradient descent moved away from the minimum. `loss_curve` holds the losses on the way."""

    def __init__(self, message: str, loss_curve: Sequence[float] = ()) -> None:
        super().__init__(message)
        self.loss_curve = list(loss_curve)


class ConvergenceWarning(UserWarning):
    """A solver stopped before it reached its tolerance."""


class DataConversionWarning(UserWarning):
    """Input was read in another shape than the one given."""


class FitFailedWarning(RuntimeWarning):
    """Some of the fits in a search or a cross-validation raised an error."""


class UndefinedMetricWarning(UserWarning):
    """A score has no value on this data, as precision has none when nothing is predicted."""
