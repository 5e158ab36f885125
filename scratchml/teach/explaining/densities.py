"""Predictions by Bayes' rule as sums: the log prior, and a log-likelihood term for each feature."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from scratchml.naive_bayes import GaussianNB, MultinomialNB, likelihoods
from scratchml.numerics.gaussians import log_density, whitening
from scratchml.teach.explaining.explanation import Explanation, Term
from scratchml.teach.explaining.workings import Row, linear_score


def naive_bayes(model: Any, row: Row, choice: int) -> Explanation:
    x = row.x[None]

    def one_feature(j: slice) -> np.ndarray:
        if isinstance(model, GaussianNB):
            return likelihoods.gaussian(x[:, j], model.theta_[:, j], model.var_[:, j])[0]
        if isinstance(model, MultinomialNB):
            return likelihoods.multinomial(x[:, j], model.feature_log_prob_[:, j])[0]
        return likelihoods.bernoulli(model._binary(x[:, j]), model.feature_log_prob_[:, j])[0]

    by_class = np.array([one_feature(slice(j, j + 1)) for j in range(len(row.x))]).T
    return _log_joint(model, row, choice, lambda c: _for_each_feature(row, by_class[c]))


def quadratic_discriminant(model: Any, row: Row, choice: int) -> Explanation:
    return _log_joint(
        model, row, choice, lambda c: _gaussian_terms(row, model.means_[c], model._whitenings[c])
    )


def linear_discriminant(model: Any, row: Row, choice: int) -> Explanation:
    """The linear score, with the log prior taken out of its intercept."""
    explanation, log_prior = linear_score(model, row, choice), np.log(model.priors_)
    prior = log_prior[1] - log_prior[0] if len(log_prior) == 2 else log_prior[choice]
    rest = explanation.terms.pop().value - prior
    explanation.terms += [Term("log prior", prior), Term("the rest of the intercept", rest)]
    return explanation


def mixture_component(model: Any, row: Row, _: int) -> Explanation:
    shares, (weights, means, sigmas) = model.predict_proba(row.table)[0], model._mixture()
    k = int(shares.argmax())
    terms = [Term("log prior", math.log(weights[k]))]
    terms += _gaussian_terms(row, means[k], whitening(sigmas[k]))
    each = ", ".join(f"{share:.3g} for {j}" for j, share in enumerate(shares))
    return Explanation(f"log p(x, component {k})", terms, [f"Responsibilities: {each}."])


def _gaussian_terms(row: Row, mean: np.ndarray, W: np.ndarray) -> list[Term]:
    """log N(x) = log N(μ) − ½ Σⱼ (x − μ)ⱼ·[Σ⁻¹(x − μ)]ⱼ"""
    gaps = row.x - mean
    parts = -0.5 * gaps * (W * W * gaps if W.ndim == 1 else W @ (gaps @ W))
    peak = Term("log-likelihood at the mean", log_density(mean[None], mean, W)[0])
    return [peak, *_for_each_feature(row, parts)]


def _for_each_feature(row: Row, log_likelihoods: np.ndarray) -> list[Term]:
    labels = [f"log-likelihood of {name} = {value:.4g}" for name, value in zip(row.names, row.x)]
    return list(map(Term, labels, log_likelihoods))


def _log_joint(
    model: Any, row: Row, choice: int, likelihood: Callable[[int], list[Term]]
) -> Explanation:
    """The winner's terms. Of two classes, the second's terms less the first's."""
    classes, shares = model.classes_, model.predict_proba(row.table)[0]
    notes = ["Posterior: " + ", ".join(f"{p:.3g} for {c}" for c, p in zip(classes, shares)) + "."]

    def terms(c: int) -> list[Term]:
        return [Term("log prior", model._log_prior()[c]), *likelihood(c)]

    if len(classes) != 2:
        return Explanation(f"log p(x, {classes[choice]})", terms(choice), notes)
    leads = [Term(b.label, b.value - a.value) for a, b in zip(terms(0), terms(1))]
    notes.append(f"Each term is that of {classes[1]} less that of {classes[0]}.")
    return Explanation(f"log-odds of {classes[1]} against {classes[0]}", leads, notes)
