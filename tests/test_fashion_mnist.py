"""Every family, trained on all 60,000 images, reaches the accuracy that it is known for."""

import numpy as np
import pytest

from scratchml.base import clone
from scratchml.datasets import load_fashion_mnist
from scratchml.linear_model import LogisticRegression, SoftmaxRegression
from scratchml.neighbors import KNeighborsClassifier
from scratchml.neural_network import MLPClassifier
from scratchml.svm import LinearSVC
from scratchml.tree import DecisionTreeClassifier


@pytest.fixture(scope="module")
def fashion():
    try:
        parts = [load_fashion_mnist(train=train) for train in (True, False)]
    except FileNotFoundError:
        pytest.skip("Fashion-MNIST is absent: apt install dataset-fashion-mnist")
    return [(images.reshape(-1, 784) / np.float32(255), labels) for images, labels in parts]


@pytest.mark.filterwarnings("ignore:The network had not converged")
@pytest.mark.parametrize(
    ("model", "least"),
    [
        (KNeighborsClassifier(), 0.85),
        (LogisticRegression(), 0.84),
        (SoftmaxRegression(0.1, 15, tol=None, batch_size=256, random_state=0), 0.83),
        (DecisionTreeClassifier(criterion="entropy", max_depth=10), 0.80),
        (LinearSVC(), 0.83),
        (MLPClassifier((256, 128, 64), batch_size=128, max_iter=10, random_state=0), 0.87),
    ],
    ids=lambda value: type(value).__name__,
)
def test_accuracy_on_the_whole_test_set(fashion, model, least):
    train, test = fashion
    assert clone(model).fit(*train).score(*test) >= least
