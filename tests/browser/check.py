"""The doctests, and a large fit of each family, where indexes have 32 bits.

Run natively, this prints the fits' scores as JSON. run.mjs calls `check`, which compares with them.
"""

import doctest
import importlib
import json
import pkgutil
import warnings

import numpy as np

import scratchml

ABSENT = {"matplotlib", "PIL", "safetensors", "pandas", "IPython", "nbformat"}

# The estimator, its options, and its numbers of rows and features.
FITS = [
    ("neighbors.KNeighborsClassifier", {}, 70_000, 3),
    ("neighbors.KNeighborsRegressor", {}, 10_000, 12),
    ("neighbors.KNeighborsClassifier", {"p": 1}, 5_000, 12),
    ("linear_model.LinearRegression", {}, 100_000, 10),
    ("linear_model.Lasso", {"alpha": 0.01}, 100_000, 10),
    ("linear_model.LogisticRegression", {}, 70_000, 10),
    ("linear_model.SGDClassifier", {"max_iter": 1, "tol": None}, 10_000, 10),
    ("tree.DecisionTreeClassifier", {}, 70_000, 4),
    ("tree.DecisionTreeRegressor", {}, 70_000, 4),
    ("ensemble.RandomForestRegressor", {"n_estimators": 4}, 20_000, 4),
    ("tree.DecisionTreeClassifier", {"criterion": "entropy"}, 5_000, 20),
    ("ensemble.RandomForestClassifier", {"n_estimators": 4}, 5_000, 20),
    ("ensemble.GradientBoostingClassifier", {"n_estimators": 4}, 20_000, 4),
    ("ensemble.HistGradientBoostingRegressor", {"max_iter": 4}, 70_000, 4),
    ("svm.LinearSVC", {}, 70_000, 10),
    ("svm.SVC", {}, 3_000, 4),
    ("naive_bayes.GaussianNB", {}, 70_000, 4),
    ("neural_network.MLPClassifier", {"max_iter": 1}, 10_000, 10),
    ("decomposition.PCA", {"n_components": 2}, 100_000, 10),
    ("cluster.KMeans", {}, 70_000, 4),
    ("cluster.DBSCAN", {"eps": 0.1}, 10_000, 3),
    ("mixture.GaussianMixture", {"n_components": 3}, 20_000, 4),
]


def score_of(path, options, n, d):
    module, name = path.split(".")
    model = getattr(importlib.import_module(f"scratchml.{module}"), name)(**options)
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    X = np.random.RandomState(0).randn(n + 1000, d)
    y = X[:, 0] + X[:, 1] * X[:, 2] / 2
    y = np.digitize(y, [-0.5, 0.5]) if model.__sklearn_tags__().classifier_tags else y
    X = X * (abs(X) > 1.3) if d == 20 else X  # mostly zeros
    model.fit(X[:n], y[:n])
    if hasattr(model, "explained_variance_"):
        return float(model.explained_variance_.sum())
    return float(model.score(X[n:], y[n:]) if hasattr(model, "score") else model.labels_.max())


def network_loss():
    nn = scratchml.nn
    scratchml.manual_seed(0)
    images = nn.Sequential(nn.Conv2d(1, 4, 3), nn.MaxPool2d(2), nn.Dropout(), nn.Flatten())
    words, lstm = nn.Embedding(10, 36), nn.LSTM(36, 10)
    optimizer = scratchml.optim.Adam(nn.ModuleList([images, words, lstm]).parameters(), lr=0.1)
    x, labels = scratchml.randn(32, 1, 8, 8), scratchml.randint(10, (32,))
    for _ in range(3):
        optimizer.zero_grad()
        scores = lstm(images(x) + words(labels))[0]
        loss = nn.functional.cross_entropy(scores, labels)
        loss.backward()
        optimizer.step()
    whole = [scratchml.tensor([1]), scratchml.arange(2), scratchml.randperm(2), (x > 0).sum()]
    whole += [scores.argmax(1), scores.topk(1)[1], scores.sort()[1], x.nonzero(), scores.max(1)[1]]
    assert all(tensor.dtype == scratchml.int64 for tensor in whole), [t.dtype for t in whole]
    return loss.item() + scores.gather(1, labels[:, None]).mean().item()


def all_scores():
    warnings.simplefilter("ignore", scratchml.exceptions.ConvergenceWarning)
    return {repr(fit): score_of(*fit) for fit in FITS} | {"network": network_loss()}


class Doctests(doctest.DocTestRunner):
    """An example that needs a library which Pyodide lacks here is counted apart."""

    def run(self, test):
        self.is_skipped, self.report = False, []
        failed, _ = super().run(test, out=self.report.append)
        return "skipped" if self.is_skipped else "failed" if failed else "passed"

    def report_unexpected_exception(self, out, test, example, error):
        self.is_skipped |= isinstance(error[1], ImportError) and error[1].name in ABSENT
        super().report_unexpected_exception(out, test, example, error)


def check(expected_file):
    assert np.dtype(np.intp).itemsize == 4
    outcomes, runner = [], Doctests()
    for module in pkgutil.walk_packages(scratchml.__path__, "scratchml."):
        try:
            tests = doctest.DocTestFinder().find(importlib.import_module(module.name))
        except ImportError as error:
            outcomes.append("skipped" if error.name in ABSENT else "failed")
            print(f"{module.name} needs {error.name}")
            continue
        for test in tests:
            if test.examples:
                outcomes.append(runner.run(test))
                print(*runner.report if outcomes[-1] == "failed" else [], end="")

    with open(expected_file) as file:
        expected = json.load(file)
    for name, score in all_scores().items():
        outcomes.append("passed" if np.isclose(score, expected[name], rtol=1e-3) else "failed")
        if outcomes[-1] == "failed":
            print(f"{name}: {score}, but {expected[name]} with 64 bits")
    counts = [f"{outcomes.count(kind)} {kind}" for kind in ("passed", "failed", "skipped")]
    print("Pyodide:", ", ".join(counts))
    assert "failed" not in outcomes


if __name__ == "__main__":
    print(json.dumps(all_scores()))
