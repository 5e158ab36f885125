"""What every estimator shares: its options, and the checks on the way into `fit` and `predict`."""

import copy
import functools
import inspect
import warnings
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any, ClassVar, Self, TypeVar, cast

import numpy as np

from scratchml.backend import Array
from scratchml.base.display import as_html, describe
from scratchml.base.tags import default_tags
from scratchml.base.wrapping import is_estimator
from scratchml.exceptions import NotFittedError
from scratchml.manual import complete_help
from scratchml.validation.arrays import Order, Precision, as_features, column_names
from scratchml.validation.parameters import Rule

Fit = TypeVar("Fit", bound=Callable[..., Any])


class BaseEstimator:
    """Subclass this, store each constructor argument under its own name, and write `fit`.

    >>> class Guess(BaseEstimator):
    ...     def __init__(self, answer=0):
    ...         self.answer = answer
    >>> clone(Guess()).set_params(answer=42)
    Guess(answer=42)
    """

    _rules: ClassVar[dict[str, Rule]] = {}  # what each option may be, checked by `fit`
    _allow_nan = False  # whether X may have missing values
    n_features_in_: int
    feature_names_in_: np.ndarray

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        complete_help(cls)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options by name. With `deep`, those of inner estimators too, as `outer__inner`."""
        params: dict[str, Any] = {}
        for name in _option_names(type(self).__init__):
            value = getattr(self, name)
            if deep:
                params |= nested_params(name, value)
            params[name] = value
        return params

    def set_params(self, **params: Any) -> Self:
        """Change options. If any name is unknown, none is changed."""
        if any("__" in key for key in params):
            clone(self)._assign(clone(params, safe=False))  # try it on copies first
        self._assign(params)
        return self

    def _assign(self, params: dict[str, Any]) -> None:
        own = {name: value for name, value in params.items() if "__" not in name}
        _check_known(self, own, _option_names(type(self).__init__))
        for name, value in own.items():
            setattr(self, name, value)

        nested: dict[str, dict[str, Any]] = {}
        for key in params.keys() - own.keys():
            name, _, rest = key.partition("__")
            nested.setdefault(name, {})[rest] = params[key]
        inner = self._inner_estimators()
        _check_known(self, nested, inner)
        for name, values in nested.items():
            inner[name].set_params(**values)

    def _inner_estimators(self) -> dict[str, Any]:
        params = self.get_params(deep=False)
        return {name: value for name, value in params.items() if is_estimator(value)}

    def _check_params(self) -> None:
        for name, rule in self._rules.items():
            rule.check(name, getattr(self, name))

    def _fit_features(
        self, X: Any, precision: Precision = "float64", order: Order = "C", upload: bool = True
    ) -> Array:
        """Validate the table given to `fit`, and remember its columns."""
        table = as_features(X, precision, order=order, allow_nan=self._allow_nan, upload=upload)
        self._remember_columns(X, table.shape[1])
        return table

    def _features(self, X: Any, precision: Precision = "float64", order: Order = "C") -> Array:
        """Validate a table given to a fitted model: its columns must be those that `fit` saw."""
        check_is_fitted(self)
        table = as_features(X, precision, order=order, allow_nan=self._allow_nan)
        self._check_columns(X, table.shape[1])
        return table

    def _remember_columns(self, X: Any, n_columns: int) -> None:
        self.n_features_in_ = n_columns
        names = column_names(X)
        if names is None:
            vars(self).pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = names

    def _check_columns(self, X: Any, n_columns: int) -> None:
        model = type(self).__name__
        fitted, given = getattr(self, "feature_names_in_", None), column_names(X)
        if fitted is not None and given is not None and fitted.tolist() != given.tolist():
            missing = [name for name in fitted if name not in given]
            unseen = [name for name in given if name not in fitted]
            changes = f"missing: {_few(missing)}, new: {_few(unseen)}"
            problem = changes if missing or unseen else "in new order"
            raise ValueError(
                f"The feature names of X are not the columns that {model} was fitted on "
                f"({problem}). Select them with X[model.feature_names_in_]."
            )
        if n_columns != self.n_features_in_:
            raise ValueError(
                f"X has {n_columns} features, but {model} was fitted on {self.n_features_in_}. "
                "Pass the same columns, prepared in the same way."
            )
        if fitted is not None and given is None:
            message = f"X has no feature names, so {model} assumes the order {_few(fitted)}."
            warnings.warn(message, stacklevel=4)

    def __repr__(self) -> str:
        return describe(self)

    def _repr_html_(self) -> str | None:
        return as_html(self)

    def __sklearn_tags__(self) -> SimpleNamespace:
        return default_tags(self)


def all_or_nothing(fit: Fit) -> Fit:
    """Wrap a `fit` method: check the options first, and undo everything if it does not finish.

    Undoing is putting the old attributes back, so a `fit` must replace them, never edit them.
    """

    @functools.wraps(fit)
    def guarded(self: BaseEstimator, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(self, BaseEstimator):
            raise TypeError("fit was called on a class. Add parentheses, as in Ridge().fit(X, y).")
        self._check_params()
        before = vars(self).copy()
        try:
            return fit(self, *args, **kwargs)
        except BaseException:  # Ctrl-C too
            self.__dict__ = before
            raise

    return cast(Fit, guarded)


def check_is_fitted(estimator: Any, attributes: str | Iterable[str] | None = None) -> None:
    """Raise `NotFittedError` unless `fit` has left the `attributes`, or any name that ends in _."""
    if attributes is not None:
        names = [attributes] if isinstance(attributes, str) else attributes
        fitted = all(hasattr(estimator, name) for name in names)
    elif hasattr(estimator, "__sklearn_is_fitted__"):
        fitted = estimator.__sklearn_is_fitted__()
    else:
        fitted = any(name.endswith("_") and not name.startswith("__") for name in vars(estimator))
    if not fitted:
        name = type(estimator).__name__
        raise NotFittedError(f"This {name} is not fitted yet. Call its fit method first.")


def clone(estimator: Any, *, safe: bool = True) -> Any:
    """A new, unfitted estimator with the same options."""
    if type(estimator) is dict:
        return {key: clone(value, safe=safe) for key, value in estimator.items()}
    if type(estimator) in (list, tuple):
        return type(estimator)(clone(item, safe=safe) for item in estimator)
    if is_estimator(estimator):
        twin = type(estimator)(**clone(estimator.get_params(deep=False), safe=False))
        if hasattr(estimator, "_sklearn_output_config"):  # what `set_output` chose
            twin._sklearn_output_config = dict(estimator._sklearn_output_config)
        return twin
    if safe:
        raise TypeError(
            f"Cannot clone {estimator!r}. Pass an estimator object that has get_params, "
            "such as Ridge() with its parentheses."
        )
    return copy.deepcopy(estimator)


def nested_params(name: str, part: Any) -> dict[str, Any]:
    """The options of a part, if it is an estimator, each as `name__option`."""
    options = part.get_params() if is_estimator(part) else {}
    return {f"{name}__{option}": value for option, value in options.items()}


def _few(names: Any) -> str:
    """A list that is short enough for a message."""
    return f"{list(names[:8])}" + (f" and {len(names) - 8} more" if len(names) > 8 else "")


@functools.lru_cache(maxsize=256)
def _option_names(constructor: Callable[..., None]) -> list[str]:
    """The constructor's arguments, in alphabetical order."""
    _, *arguments = inspect.signature(constructor).parameters.values()
    return sorted(a.name for a in arguments if a.kind not in (a.VAR_POSITIONAL, a.VAR_KEYWORD))


def _check_known(estimator: BaseEstimator, given: Iterable[str], known: Iterable[str]) -> None:
    if unknown := set(given) - set(known):
        raise ValueError(
            f"Invalid parameter {min(unknown)!r} for {type(estimator).__name__}. "
            f"Choose among {sorted(estimator.get_params())}."
        )
