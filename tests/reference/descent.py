"""Gradient descent on a linear model, with every sum written out."""

import math

import numpy as np


def squared_error_gradient(z, y):
    return [2 * (z[k] - y[k]) / len(z) for k in range(len(z))]


def cross_entropy_gradient(z, y):
    total = sum(math.exp(score) for score in z)
    return [math.exp(z[k]) / total - y[k] for k in range(len(z))]


def gradient_descent(X, Y, gradient_of, batches, rate, alpha):
    """One step for each batch of row numbers. Y has one column per output."""
    W, b = np.zeros((Y.shape[1], X.shape[1])), np.zeros(Y.shape[1])
    for batch in batches:
        grad_W, grad_b = alpha * W, np.zeros_like(b)
        for i in batch:
            z = [W[k] @ X[i] + b[k] for k in range(len(W))]
            for k, g in enumerate(gradient_of(z, Y[i])):
                grad_W[k] += g * X[i] / len(batch)
                grad_b[k] += g / len(batch)
        W, b = W - rate * grad_W, b - rate * grad_b
    return W, b
