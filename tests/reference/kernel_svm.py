"""Kernel machines in plain loops: the specification of scratchml's kernels, SMO and voting."""

import itertools
import math

import numpy as np


def kernel(x, z, name, gamma=1.0, degree=3, coef0=0.0):
    if name == "rbf":
        return math.exp(-gamma * sum((a - b) * (a - b) for a, b in zip(x, z)))
    dot = sum(a * b for a, b in zip(x, z))
    if name == "poly":
        return (gamma * dot + coef0) ** degree
    return math.tanh(gamma * dot + coef0) if name == "sigmoid" else dot


def kernel_matrix(X, Z, *options):
    return np.array([[kernel(x, z, *options) for z in Z.tolist()] for x in X.tolist()])


def smo(K, target, low, high, tol):
    """β and b for: minimise ½βᵀKβ − targetᵀβ, with Σβ = 0 and low ≤ β ≤ high."""
    beta = np.zeros(len(K))
    while True:
        residual = target - K @ beta
        i = max((n for n in range(len(K)) if beta[n] < high[n]), key=lambda n: residual[n])
        j = min((n for n in range(len(K)) if beta[n] > low[n]), key=lambda n: residual[n])
        if residual[i] - residual[j] < tol:
            return beta, (residual[i] + residual[j]) / 2
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((residual[i] - residual[j]) / curvature, high[i] - beta[i], beta[j] - low[j])
        beta[i] += step
        beta[j] -= step


def svc(K, y, C, tol):
    """For labels y = ±1. The score of the training rows is Kβ + b."""
    return smo(K, y, np.minimum(y * C, 0), np.maximum(y * C, 0), tol)


def svr(K, y, C, epsilon, tol):
    n = len(y)
    target = np.concatenate([y - epsilon, y + epsilon])
    beta, b = smo(np.tile(K, (2, 2)), target, [0] * n + [-C] * n, [C] * n + [0] * n, tol)
    return beta[:n] + beta[n:], b


def vote(pair_scores, n_classes):
    """The winner for one row. A tie goes to the first class."""
    votes = [0] * n_classes
    for score, (first, second) in zip(pair_scores, itertools.combinations(range(n_classes), 2)):
        votes[first if score > 0 else second] += 1
    return votes.index(max(votes))
