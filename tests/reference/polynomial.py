"""Polynomial features, each multiplied out on its own."""

from itertools import combinations, combinations_with_replacement
from math import prod

import numpy as np


def polynomial_features(X, degree, interaction_only=False):
    choose = combinations if interaction_only else combinations_with_replacement
    result = []
    for row in X:
        terms = []
        for n_factors in range(degree + 1):
            for factors in choose(row, n_factors):
                terms.append(prod(factors))
        result.append(terms)
    return np.array(result)
