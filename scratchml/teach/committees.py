"""The workings of models whose answer comes from other models."""

import copy
from typing import Any

import numpy as np

from scratchml.teach.explanation import Explanation, Term
from scratchml.teach.workings import Row


def voting(model: Any, row: Row, choice: int) -> Explanation:
    """Each member's answer, times its share of the weights."""
    how = getattr(model, "voting", None)
    answers = model._ask("predict_proba" if how == "soft" else "predict", row.table)[:, 0]
    if how:
        answers = answers[:, choice] if how == "soft" else 1.0 * (answers == choice)
    shares = model._weights() / model._weights().sum()
    terms = [
        Term(f"{name}: {share:.3g} × {answer:.4g}", share * answer)
        for name, share, answer in zip(model._names, shares, answers)
    ]
    quantity = f"share of votes for {model.classes_[choice]}" if how else "prediction"
    return Explanation(quantity, terms, in_order=True)


def stacking(model: Any, row: Row, choice: int) -> Explanation:
    """The final model's working. Its features are the members' answers."""
    from scratchml.teach.explaining import working_of

    answers, final = model._answers(row.table), model.final_estimator_
    if hasattr(model, "classes_"):  # the final model knows only the classes' numbers
        final = copy.copy(final)
        final.classes_ = model.classes_
    return working_of(final)(
        final, Row(answers, answers[0], list(model.get_feature_names_out())), choice
    )


def transformed_target(model: Any, row: Row, choice: int) -> Explanation:
    from scratchml.teach.explaining import explain

    inner = explain(model.regressor_, row.table, feature_names=row.names, output=choice)
    change = np.ravel(model.predict(row.table))[choice] - inner.total
    terms = [*inner.terms, Term(f"undoing the target's transform on {inner.total:.4g}", change)]
    return Explanation("prediction", terms, inner.notes, in_order=True)
