"""Looking through pipelines and searches, to the estimators that do the work."""

from typing import Any


def stages(model: Any) -> list[Any]:
    """The estimators that a row passes through in `model.predict`, in order."""
    if hasattr(model, "best_estimator_"):
        return stages(model.best_estimator_)
    if hasattr(model, "_active_steps"):
        return [stage for step in model._active_steps() for stage in stages(step)]
    return [model]
