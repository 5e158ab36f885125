"""Each family's prediction as a sum. `choice` is the code of the class, or of the target."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np

from scratchml.backend import to_host
from scratchml.neural_network.network import ACTIVATIONS
from scratchml.numerics.moments import typical_row
from scratchml.teach.explaining.explanation import Explanation, Term


class Row(NamedTuple):
    table: Any  # as the model's `predict` takes it
    x: np.ndarray
    names: list[str]


def score_name(model: Any, choice: int) -> str:
    classes = getattr(model, "classes_", None)
    if classes is None:
        return "prediction"
    if len(classes) == 2:
        return f"score for {classes[1]} against {classes[0]}"
    return f"score for {classes[choice]}"


def baseline(model: Any, row: Row, choice: int) -> Explanation:
    how, notes = f"strategy {model.strategy!r}", ["The features play no part."]
    if not hasattr(model, "classes_"):
        return Explanation("prediction", [Term(how, model.constant_[0, choice])], notes)
    p = model.class_prior_ if model.strategy == "stratified" else model.predict_proba(row.table)[0]
    return Explanation(f"probability of {model.classes_[choice]}", [Term(how, p[choice])], notes)


def neighbours(model: Any, row: Row, choice: int) -> Explanation:
    (distances,), (rows,) = model.kneighbors(row.table)
    _, weights = model._weighted_neighbours(row.table)
    shares = weights[0] / weights.sum()
    who = [f"row {i} at distance {distance:.4g}" for i, distance in zip(rows, distances)]
    if not hasattr(model, "classes_"):
        targets = model._y[rows].reshape(len(rows), -1)[:, choice]
        terms = [Term(f"{w}: {s:.3g} × {t:.4g}", s * t) for w, s, t in zip(who, shares, targets)]
        return Explanation("prediction", terms, in_order=True)

    codes, classes = model._y[rows], model.classes_
    terms = [Term(f"{w} votes {classes[c]}", s, c == choice) for w, s, c in zip(who, shares, codes)]
    tally = ", ".join(f"{shares[codes == c].sum():.3g} for {classes[c]}" for c in np.unique(codes))
    return Explanation(f"share of votes for {classes[choice]}", terms, [f"Votes: {tally}."], True)


def nearest_centre(model: Any, row: Row, _: int) -> Explanation:
    distances, cluster = to_host(model.transform(row.table))[0], model.predict(row.table)[0]
    terms = [
        Term(f"{name}: ({x:.4g} - {centre:.4g})^2", (x - centre) ** 2)
        for name, x, centre in zip(row.names, row.x, model.cluster_centers_[cluster])
    ]
    each = ", ".join(f"{distance**2:.4g} for {j}" for j, distance in enumerate(distances))
    notes = [f"The nearest centre wins: {each}."]
    return Explanation(f"squared distance to centre {cluster}", terms, notes)


def linear_score(model: Any, row: Row, choice: int) -> Explanation:
    return _weighted_sum(model, np.atleast_2d(model.coef_), model.intercept_, row, choice)


def hidden_units(model: Any, row: Row, choice: int) -> Explanation:
    """The last layer is a linear model on features that the earlier layers have learnt."""
    for coef, intercept in zip(model.coefs_[:-1], model.intercepts_):
        x = ACTIVATIONS[model.activation].with_bias(row.x @ coef, intercept)
        row = Row(row.table, x, [f"hidden unit {i}" for i in range(len(x))])
    return _weighted_sum(model, model.coefs_[-1].T, model.intercepts_[-1], row, choice)


def _weighted_sum(model: Any, W: np.ndarray, b: Any, row: Row, choice: int) -> Explanation:
    b, classes, notes = np.broadcast_to(b, len(W)), getattr(model, "classes_", None), []
    if classes is None:
        w, bias = W[choice], b[choice]
    elif len(classes) == 2:
        w, bias = (W[0], b[0]) if len(W) == 1 else (W[1] - W[0], b[1] - b[0])
    else:
        w, bias = W[choice], b[choice]
        scores = ", ".join(f"{score:.4g} for {c}" for c, score in zip(classes, W @ row.x + b))
        notes.append(f"The highest score wins: {scores}.")
    terms = [Term(f"{name}: {a:.4g} × {x:.4g}", a * x) for name, a, x in zip(row.names, w, row.x)]
    return Explanation(score_name(model, choice), [*terms, Term("intercept", float(bias))], notes)


def support_vectors(model: Any, row: Row, choice: int) -> Explanation:
    """Σ βᵢ·k(xᵢ, x) + b. Of many classes, the winner's closest contest is the one shown."""
    notes = ["Each term is a vector's weight × the kernel between it and this row."]
    x, Z, intercepts = row.x[None], model.support_vectors_, model.intercept_
    K = np.zeros(0)  # k(xᵢ, x) for each support vector. An SVR may have none.
    if model._kernel.name == "precomputed":
        K = model._given_kernel(x)[0, model.support_]
    elif len(Z):
        if model.kernel == "linear":  # from far away, the terms would be huge and cancel
            origin = typical_row(Z)
            x, Z, intercepts = x - origin, Z - origin, intercepts + model.coef_ @ origin
            notes.append("The dot products are taken from the middle of the data.")
        K = model._kernel(x, Z)[0]

    scores = model._scores(row.x[None], np.transpose)[0]  # the model's own, for each machine
    who = [f"support vector, row {i}" for i in model.support_]
    if not hasattr(model, "classes_"):
        machine, quantity, beta = 0, "prediction", model.dual_coef_[0]
    else:
        who = [f"{w} ({c})" for w, c in zip(who, np.repeat(model.classes_, model.n_support_))]
        machine, quantity, beta = _closest_contest(model, scores, choice)
    terms = [Term(f"{w}: {b:.3g} × {k:.3g}", b * k) for w, b, k in zip(who, beta, K) if b]
    terms.append(Term("intercept", float(intercepts[machine])))
    lost = scores[machine] - math.fsum(term.value for term in terms)
    if abs(lost) > 1e-8 * (1 + abs(scores[machine])):  # unscaled features make polynomials huge
        terms.append(Term("lost to rounding in the other terms", lost))
    return Explanation(quantity, terms, notes)


def _closest_contest(model: Any, scores: np.ndarray, winner: int) -> tuple[int, str, np.ndarray]:
    """The number, name and weights of the two-class machine where the winner led by least."""
    classes, dual = model.classes_, model.dual_coef_
    if len(classes) == 2:
        return 0, score_name(model, winner), dual[0]
    pairs = list(itertools.combinations(range(len(classes)), 2))
    leads = [
        s if winner == i else -s if winner == j else np.inf for (i, j), s in zip(pairs, scores)
    ]
    machine = int(np.argmin(leads))
    (i, j), codes = pairs[machine], np.repeat(range(len(classes)), model.n_support_)
    beta = dual[j - 1] * (codes == i) + dual[i] * (codes == j)
    return machine, f"score for {classes[i]} against {classes[j]}", beta
