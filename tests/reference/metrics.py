"""The metrics as their definitions, in loops over plain lists."""

import math


def accuracy(truth, guess):
    return sum(t == g for t, g in zip(truth, guess)) / len(truth)


def confusion(truth, guess):
    labels = sorted({*truth, *guess})
    pairs = list(zip(truth, guess))
    return [[pairs.count((true, predicted)) for predicted in labels] for true in labels]


def precision_recall_f1(truth, guess, label):
    found = sum(t == g == label for t, g in zip(truth, guess))
    precision = found / guess.count(label) if label in guess else 0
    recall = found / truth.count(label) if label in truth else 0
    return precision, recall, 2 / (1 / precision + 1 / recall) if found else 0


def log_loss(truth, probabilities):
    return -sum(math.log(row[t]) for t, row in zip(truth, probabilities)) / len(truth)


def roc_points(truth, scores):
    """(false positive rate, true positive rate) for each threshold, from the highest down."""
    points = []
    for threshold in [math.inf, *sorted(set(scores), reverse=True)]:
        called = [t for t, score in zip(truth, scores) if score >= threshold]
        points.append((called.count(0) / truth.count(0), called.count(1) / truth.count(1)))
    return points


def roc_auc(truth, scores):
    """The share of (positive, negative) pairs that are in the right order. A tie is half."""
    positives = [score for t, score in zip(truth, scores) if t == 1]
    negatives = [score for t, score in zip(truth, scores) if t == 0]
    wins = sum((p > n) + (p == n) / 2 for p in positives for n in negatives)
    return wins / (len(positives) * len(negatives))


def mean_absolute_error(truth, guess):
    return sum(abs(t - g) for t, g in zip(truth, guess)) / len(truth)


def mean_squared_error(truth, guess):
    return sum((t - g) ** 2 for t, g in zip(truth, guess)) / len(truth)


def r2(truth, guess):
    always_the_mean = [sum(truth) / len(truth)] * len(truth)
    return 1 - mean_squared_error(truth, guess) / mean_squared_error(truth, always_the_mean)
