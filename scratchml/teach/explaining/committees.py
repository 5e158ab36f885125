"""The workings of models whose answer comes from other models."""

import copy
from typing import Any

import numpy as np

from scratchml.teach.explaining import dispatch  # a member may be any model
from scratchml.teach.explaining.explanation import Explanation, Term
from scratchml.teach.explaining.workings import Row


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
    answers, final = model._answers(row.table), model.final_estimator_
    if hasattr(model, "classes_"):  # the final model knows only the classes' numbers
        final = copy.copy(final)
        final.classes_ = model.classes_
    names = list(model.get_feature_names_out())
    return dispatch.working_of(final)(final, Row(answers, answers[0], names), choice)


def transformed_target(model: Any, row: Row, choice: int) -> Explanation:
    inner = dispatch.explain(model.regressor_, row.table, feature_names=row.names, output=choice)
    change = np.ravel(model.predict(row.table))[choice] - inner.total
    terms = [*inner.terms, Term(f"undoing the target's transform on {inner.total:.4g}", change)]
    return Explanation("prediction", terms, inner.notes, in_order=True)


def one_vs_rest(model: Any, row: Row, choice: int) -> Explanation:
    """The working of the model whose class won."""
    is_binary = len(model.estimators_) == 1
    member = model.estimators_[0 if is_binary else choice]
    explanation = dispatch.explain(member, row.table, feature_names=row.names)
    rest = model.classes_[0] if is_binary else "the rest"
    one = model.classes_[1 if is_binary else choice]
    explanation.notes.append(f"In this working, class 1 is {one} and class 0 is {rest}.")
    return explanation


def one_vs_one(model: Any, row: Row, choice: int) -> Explanation:
    choice = choice if model.n_classes_ > 2 else 1
    score = model._votes(row.table)[choice, 0]
    terms = [Term("pairs won", round(score)), Term("scores, to break ties", score - round(score))]
    return Explanation(f"votes for {model.classes_[choice]}", terms, in_order=True)


def on_kept_columns(model: Any, row: Row, choice: int) -> Explanation:
    names = [name for name, is_kept in zip(row.names, model.support_) if is_kept]
    output = 0 if hasattr(model, "classes_") else choice
    return dispatch.explain(
        model.estimator_, row.x[model.support_], feature_names=names, output=output
    )
