"""For estimators that wrap another, and can only do what it can.

Code asks `hasattr(model, "predict_proba")` to learn what a model offers. So a wrapper must raise
`AttributeError` when such a method is looked up, and not wait until it is called.
"""

from collections.abc import Callable
from typing import Any

from scratchml.base.mixins import is_classifier, is_regressor


def is_estimator(value: Any) -> bool:
    """Whether `value` is an object with options of its own. A class is not."""
    return hasattr(value, "get_params") and not isinstance(value, type)


def offered_by(inner: Callable[[Any], Any], needs: str = "") -> Callable[[Callable[..., Any]], Any]:
    """Make a method exist only when `inner(self)` has the method `needs`: by default, the same."""

    def decorate(method: Callable[..., Any]) -> property:
        def look_up(self: Any) -> Any:
            getattr(inner(self), needs or method.__name__)  # raises if it is missing
            return method.__get__(self)

        return property(look_up, doc=method.__doc__)

    return decorate


class WrapperMixin:
    """A wrapper is the same kind of estimator as the one that it wraps."""

    def _wrapped(self) -> Any:
        raise NotImplementedError

    @property
    def _estimator_type(self) -> str | None:
        if is_classifier(self._wrapped()):
            return "classifier"
        return "regressor" if is_regressor(self._wrapped()) else None

    @property
    def _multi_output(self) -> bool:
        return getattr(self._wrapped(), "_multi_output", False)
