"""Print the launches and waits that the stand-in counts for six kinds of work on Fashion-MNIST.

python tests/strict/launches.py               all of them, in a few minutes
python tests/strict/launches.py mlp torch     only those named
"""

import sys
import warnings

import cupy
import numpy as np

import scratchml as torch
from scratchml import nn
from scratchml.datasets import load_fashion_mnist
from scratchml.linear_model import SoftmaxRegression
from scratchml.neighbors import KNeighborsClassifier
from scratchml.neural_network import MLPClassifier
from scratchml.svm import LinearSVC
from scratchml.tree import DecisionTreeClassifier

HIDDEN, BATCH, STEPS = (256, 128, 64), 128, 32


def images(train):
    pixels, labels = load_fashion_mnist(train=train)
    return pixels.reshape(len(pixels), -1) / np.float32(255), labels


def counted(function, *arguments):
    with cupy.counting() as counts:
        function(*arguments)
    return np.array([counts.launches, len(counts.syncs)])


def per_step(model):
    """Two fits of one epoch differ only in their number of steps, so setting up cancels."""
    short, long = (counted(model.fit, X[:n], y[:n]) for n in (STEPS * BATCH, 2 * STEPS * BATCH))
    return (long - short) / STEPS


def mlp():
    return per_step(MLPClassifier(HIDDEN, batch_size=BATCH, max_iter=1))


def torch_style():
    sizes = (784, *HIDDEN, 10)
    layers = [layer for pair in zip(sizes, sizes[1:]) for layer in (nn.Linear(*pair), nn.ReLU())]
    model = nn.Sequential(*layers[:-1])
    optimizer = torch.optim.Adam(model.parameters())
    batch, labels = torch.tensor(X[:BATCH]), torch.tensor(y[:BATCH]).long()

    def step():
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(batch), labels).backward()
        optimizer.step()

    step()
    return sum(counted(step) for _ in range(STEPS)) / STEPS


def softmax():
    short, long = (counted(SoftmaxRegression(max_iter=n, tol=None).fit, X, y) for n in (2, 6))
    return (long - short) / 4


def knn(metric, n_queries):
    model = KNeighborsClassifier(metric=metric)
    return counted(lambda: model.fit(X, y).predict(images(train=False)[0][:n_queries]))


WORK = {
    "mlp": mlp,
    "torch": torch_style,
    "softmax": softmax,
    "tree": lambda: counted(DecisionTreeClassifier(max_depth=10, random_state=0).fit, X, y) / 10,
    "svc": lambda: counted(LinearSVC().fit, X, y),
    "knn": lambda: knn("euclidean", 10_000),
    "manhattan": lambda: knn("manhattan", 1_000),
}

X, y = images(train=True)
torch.set_backend("cupy")
warnings.simplefilter("ignore")
for name in sys.argv[1:] or WORK:
    print("{}: {:.1f} launches, {:.1f} waits".format(name, *WORK[name]()), flush=True)
