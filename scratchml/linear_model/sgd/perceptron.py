"""The perceptron (Rosenblatt, 1958). For a row that it gets wrong:  w ← w + η·y·x,  b ← b + η·y

That is SGD (steps.py) on the loss max(0, −y·z), at a constant rate.
"""

from typing import Any

from scratchml.linear_model.sgd.classifier import SGDClassifier


class Perceptron(SGDClassifier):
    """A linear classifier that learns only from its mistakes. Scale X first.

    >>> Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).predict([[1, 1], [1, 0]])
    array([1, 0])

    Options:
        eta0: The learning rate η. Without a penalty it changes only the size of the weights.

    Learns:
        coef_, intercept_: w and b for each class. Two classes share one.
        n_iter_: The number of epochs.
    """

    loss, learning_rate = "perceptron", "constant"
    epsilon, power_t, average = 0.0, 0.0, False  # options of SGD that play no part

    def __init__(
        self,
        *,
        penalty: str | None = None,
        alpha: float = 0.0001,
        l1_ratio: float = 0.15,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        shuffle: bool = True,
        verbose: int = 0,
        eta0: float = 1.0,
        n_jobs: int | None = None,
        random_state: Any = 0,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 5,
        class_weight: Any = None,
        warm_start: bool = False,
    ) -> None:
        self._store(locals())
