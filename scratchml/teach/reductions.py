"""The workings of baselines, and of models that hand the question to another model."""

from typing import Any

from scratchml.teach.explanation import Explanation, Term
from scratchml.teach.workings import Row


def baseline(model: Any, row: Row, choice: int) -> Explanation:
    how, notes = f"strategy {model.strategy!r}", ["The features play no part."]
    if not hasattr(model, "classes_"):
        return Explanation("prediction", [Term(how, model.constant_[0, choice])], notes)
    p = model.class_prior_ if model.strategy == "stratified" else model.predict_proba(row.table)[0]
    return Explanation(f"probability of {model.classes_[choice]}", [Term(how, p[choice])], notes)


def one_vs_rest(model: Any, row: Row, choice: int) -> Explanation:
    """The working of the model whose class won."""
    from scratchml.teach.explaining import explain

    is_binary = len(model.estimators_) == 1
    member = model.estimators_[0 if is_binary else choice]
    explanation = explain(member, row.table, feature_names=row.names)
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
    from scratchml.teach.explaining import explain

    names = [name for name, is_kept in zip(row.names, model.support_) if is_kept]
    output = 0 if hasattr(model, "classes_") else choice
    return explain(model.estimator_, row.x[model.support_], feature_names=names, output=output)
