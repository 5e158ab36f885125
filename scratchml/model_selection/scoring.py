"""The `scoring` option: None (the model's own `score`), a name, a function, or several of those."""

import inspect
from collections.abc import Callable
from typing import Any, TypeAlias

from scratchml.metrics.scorers import Scorer, get_scorer

Scorers: TypeAlias = dict[str, Callable[..., Any]]


def is_several(scoring: Any) -> bool:
    return isinstance(scoring, list | tuple | set | dict)


def scorers_for(estimator: Any, scoring: Any) -> Scorers:
    """Each scorer by name. A single one is named "score"."""
    if not is_several(scoring):
        return {"score": _scorer_for(estimator, scoring)}
    if not scoring or not all(isinstance(name, str) for name in scoring):
        raise ValueError(
            f"Several scores must be a list of names or a dict of name: scorer, not {scoring!r}."
        )
    named = scoring if isinstance(scoring, dict) else {name: name for name in scoring}
    return {name: _scorer_for(estimator, each) for name, each in named.items()}


def own_score(estimator: Any, X: Any, y: Any = None, **params: Any) -> Any:
    return estimator.score(X, **params) if y is None else estimator.score(X, y, **params)


def apply_scorer(
    scorer: Any, model: Any, X: Any, y: Any, weights: Any, predictions: dict[str, Any]
) -> Any:
    """One score. Scorers that are given the same `predictions` share the model's predictions."""
    weighting = {} if weights is None else {"sample_weight": weights}
    if isinstance(scorer, Scorer):
        return scorer.score(model, X, y, predictions, **weighting)
    return scorer(model, X, **weighting) if y is None else scorer(model, X, y, **weighting)


def takes_weights(scorer: Any, estimator: Any) -> bool:
    function = estimator.score if scorer is own_score else scorer
    if isinstance(scorer, Scorer):
        function = scorer.metric
    return "sample_weight" in inspect.signature(function).parameters


def _scorer_for(estimator: Any, scoring: Any) -> Callable[..., Any]:
    if scoring is None:
        if not hasattr(estimator, "score"):
            raise TypeError(f"{type(estimator).__name__} has no score method, so pass a scoring.")
        return own_score
    arguments = list(inspect.signature(scoring).parameters) if inspect.isfunction(scoring) else []
    if arguments[:1] == ["y_true"]:
        raise ValueError(
            f"{scoring.__name__} is a metric, but scoring is called as scoring(model, X, y). "
            f"Pass make_scorer({scoring.__name__})."
        )
    return get_scorer(scoring)
