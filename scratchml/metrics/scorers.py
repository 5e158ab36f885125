"""From a metric, metric(y_true, y_pred), to what a search calls: scorer(model, X, y).

A scorer knows what to ask the model for (classes, probabilities or raw scores), and is always
better when higher. So an error is negated, and its name starts with "neg_".
"""

import difflib
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from scratchml.metrics import regression
from scratchml.metrics.classification import (
    accuracy_score,
    balanced_accuracy_score,
    log_loss,
    matthews_corrcoef,
)
from scratchml.metrics.clustering import adjusted_rand_score
from scratchml.metrics.precision_recall import f1_score, precision_score, recall_score
from scratchml.metrics.ranking import average_precision_score, roc_auc_score
from scratchml.validation.parameters import CALLABLE, one_of

RESPONSES = one_of("predict", "predict_proba", "predict_log_proba", "decision_function")


@dataclass(eq=False, repr=False)
class Scorer:
    """What `make_scorer` returns."""

    metric: Callable[..., Any]
    response_method: str | Sequence[str]
    greater_is_better: bool
    options: dict[str, Any]

    def __call__(self, estimator: Any, X: Any, y_true: Any, **extra: Any) -> Any:
        return self.score(estimator, X, y_true, {}, **extra)

    def score(self, model: Any, X: Any, y: Any, predictions: dict[str, Any], **extra: Any) -> Any:
        """`predictions` keeps what the model has said about X, for the next scorer to reuse."""
        method = self._method_of(model)
        if method not in predictions:
            predictions[method] = getattr(model, method)(X)
        prediction = predictions[method]
        if method != "predict" and len(getattr(model, "classes_", ())) == 2:
            prediction = self._for_positive_class(prediction, model.classes_.tolist())
        value = self.metric(y, prediction, **(self.options | extra))
        return value if self.greater_is_better else -value

    def _method_of(self, model: Any) -> str:
        for method in _listed(self.response_method):
            if hasattr(model, method):
                return method
        raise AttributeError(
            f"This score needs {' or '.join(_listed(self.response_method))}, which "
            f"{type(model).__name__} does not have. Choose another scoring or another model."
        )

    def _for_positive_class(self, prediction: Any, classes: list[Any]) -> Any:
        """With two classes, a metric expects one score per row: that of the positive class."""
        argument = inspect.signature(self.metric).parameters.get("pos_label")
        positive = self.options.get("pos_label", argument.default if argument else None)
        one_of(*classes, None).check("pos_label", positive)
        column = 1 if positive is None else classes.index(positive)
        if prediction.ndim == 2:
            return prediction[:, column]
        return prediction if column == 1 else -prediction

    def __repr__(self) -> str:
        parts = [getattr(self.metric, "__name__", repr(self.metric))]
        parts += [] if self.greater_is_better else ["greater_is_better=False"]
        parts += [f"response_method={self.response_method!r}"]
        parts += [f"{name}={value}" for name, value in self.options.items()]
        return f"make_scorer({', '.join(parts)})"


def make_scorer(
    score_func: Callable[..., Any],
    *,
    response_method: str | Sequence[str] = "predict",
    greater_is_better: bool = True,
    **kwargs: Any,
) -> Scorer:
    """A scorer from a metric. Of several response methods, the first that a model has is used.

    >>> make_scorer(f1_score, average="macro")
    make_scorer(f1_score, response_method='predict', average=macro)
    """
    CALLABLE.check("score_func", score_func)
    for method in _listed(response_method):
        RESPONSES.check("response_method", method)
    return Scorer(score_func, response_method, greater_is_better, kwargs)


def get_scorer(scoring: Any) -> Any:
    """The scorer that has this name. A function, or None, comes back as it is."""
    if scoring is None or callable(scoring):
        return scoring
    if isinstance(scoring, str) and scoring in NAMED:
        return NAMED[scoring]
    close = difflib.get_close_matches(str(scoring), NAMED, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    raise ValueError(
        f"{scoring!r} is not a scoring that we know.{hint} Pass make_scorer(your_metric), or one "
        f"of {get_scorer_names()}."
    )


def get_scorer_names() -> list[str]:
    """Every name that `scoring` accepts."""
    return sorted(NAMED)


# ---- The `scoring` option: None (the model's own `score`), a name, a function, or several of those


def is_several(scoring: Any) -> bool:
    return isinstance(scoring, list | tuple | set | dict)


def scorers_for(estimator: Any, scoring: Any) -> dict[str, Any]:
    """Each scorer by name. A single one is named "score"."""
    if not is_several(scoring):
        return {"score": _checked_scorer(estimator, scoring)}
    if not scoring or not all(isinstance(name, str) for name in scoring):
        raise ValueError(
            f"Several scores must be a list of names or a dict of name: scorer, not {scoring!r}."
        )
    named = scoring if isinstance(scoring, dict) else {name: name for name in scoring}
    return {name: _checked_scorer(estimator, each) for name, each in named.items()}


def apply_scorer(
    scorer: Any, model: Any, X: Any, y: Any, weights: Any, predictions: dict[str, Any]
) -> Any:
    """One score. Scorers that are given the same `predictions` share the model's predictions."""
    is_weighted = weights is not None and takes_weights(scorer, model)
    weighting = {"sample_weight": weights} if is_weighted else {}
    if isinstance(scorer, Scorer):
        return scorer.score(model, X, y, predictions, **weighting)
    return scorer(model, X, **weighting) if y is None else scorer(model, X, y, **weighting)


def takes_weights(scorer: Any, estimator: Any) -> bool:
    function = estimator.score if scorer is own_score else getattr(scorer, "metric", scorer)
    return "sample_weight" in inspect.signature(function).parameters


def own_score(estimator: Any, X: Any, y: Any = None, **params: Any) -> Any:
    return estimator.score(X, **params) if y is None else estimator.score(X, y, **params)


def _checked_scorer(estimator: Any, scoring: Any) -> Any:
    if scoring is None and not hasattr(estimator, "score"):
        raise TypeError(f"{type(estimator).__name__} has no score method, so pass a scoring.")
    if inspect.isfunction(scoring) and "y_true" in list(inspect.signature(scoring).parameters)[:1]:
        raise ValueError(
            f"{scoring.__name__} is a metric, but scoring is called as scoring(model, X, y). "
            f"Pass make_scorer({scoring.__name__})."
        )
    return own_score if scoring is None else get_scorer(scoring)


def _listed(methods: Any) -> Sequence[str]:
    return methods if isinstance(methods, list | tuple) else [methods]


def _named_scorers() -> dict[str, Scorer]:
    ranks = ("decision_function", "predict_proba")
    named = {
        "accuracy": make_scorer(accuracy_score),
        "balanced_accuracy": make_scorer(balanced_accuracy_score),
        "average_precision": make_scorer(average_precision_score, response_method=ranks),
        "roc_auc": make_scorer(roc_auc_score, response_method=ranks),
        "neg_log_loss": make_scorer(
            log_loss, response_method="predict_proba", greater_is_better=False
        ),
        "adjusted_rand_score": make_scorer(adjusted_rand_score),
        "matthews_corrcoef": make_scorer(matthews_corrcoef),
        "r2": make_scorer(regression.r2_score),
    }
    for name, error in vars(regression).items():
        if name.endswith("_error"):
            named[f"neg_{name}"] = make_scorer(error, greater_is_better=False)
    for metric in (precision_score, recall_score, f1_score):
        name = metric.__name__.removesuffix("_score")
        named[name] = make_scorer(metric, average="binary")
        for average in ("macro", "micro", "samples", "weighted"):
            named[f"{name}_{average}"] = make_scorer(metric, pos_label=None, average=average)
    for way in ("ovr", "ovo"):
        area = partial(make_scorer, roc_auc_score, response_method="predict_proba", multi_class=way)
        named[f"roc_auc_{way}"], named[f"roc_auc_{way}_weighted"] = area(), area(average="weighted")
    return named


NAMED = _named_scorers()
