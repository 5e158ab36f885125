"""A tour of what the other lessons leave out."""

import numpy as np
import pandas as pd
from scipy.stats import loguniform
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.datasets import load_breast_cancer, load_digits, make_blobs, make_circles, make_moons
from sklearn.decomposition import PCA
from sklearn.linear_model import (
    ElasticNet,
    Lasso,
    LogisticRegression,
    Ridge,
    SGDClassifier,
    SGDRegressor,
)
from sklearn.metrics import (
    f1_score,
    make_scorer,
    precision_recall_curve,
    precision_score,
    recall_score,
    roc_auc_score,
    roc_curve,
    root_mean_squared_error,
)
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    RandomizedSearchCV,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_score,
    cross_validate,
    learning_curve,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeRegressor, export_text, plot_tree

print("Regression, with columns that do not matter")
X = np.random.normal(size=(80, 4))
y = 3 * X[:, 0] - 2 * X[:, 1] + np.random.normal(scale=0.5, size=80)
X_train, X_test, y_train, y_test = train_test_split(X, y)
for model in (
    Ridge(alpha=5),
    Lasso(alpha=0.2, tol=1e-10),
    ElasticNet(alpha=0.2, l1_ratio=0.7, tol=1e-10),
    SGDRegressor(max_iter=10, tol=None, shuffle=False),
    LinearSVR(epsilon=0.2, tol=1e-9, max_iter=100_000, random_state=0),
    SVR(kernel="linear", tol=1e-8),
):
    error = root_mean_squared_error(y_test, model.fit(X_train, y_train).predict(X_test))
    print(model, model.coef_.round(3), f"{error:.3f}")
print(SVR(C=10, tol=1e-8).fit(X_train, y_train).predict(X_test[:4]).round(3))

tree = DecisionTreeRegressor(max_leaf_nodes=4, min_samples_leaf=5).fit(X_train, y_train)
print(export_text(tree), tree.apply(X_test), tree.tree_.children_left)
print([box.get_text() for box in plot_tree(tree)])

print("Categories")
shirts = pd.DataFrame({"size": ["S", "L", "M", "L"], "colour": ["red", "blue", "red", "red"]})
encoder = OneHotEncoder(sparse_output=False, handle_unknown="ignore")
print(encoder, encoder.fit_transform(shirts), encoder.categories_, encoder.get_feature_names_out())

print("Scores and curves")
X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X[:, :5], y, train_size=150, random_state=1)
for classifier in (
    LogisticRegression(l1_ratio=1, C=0.2, solver="saga", tol=1e-9, max_iter=10_000),
    LinearSVC(C=0.5, tol=1e-9, class_weight="balanced"),
    SGDClassifier(loss="log_loss", alpha=0.01, max_iter=5, tol=None, shuffle=False),
):
    model = make_pipeline(StandardScaler(), classifier).fit(X_train, y_train)
    guess, scores = model.predict(X_test), model.decision_function(X_test)
    print(model, classifier.coef_.round(3))
    print(precision_score(y_test, guess), recall_score(y_test, guess), f1_score(y_test, guess))
    print(roc_auc_score(y_test, scores))
print(roc_curve(y_test[:20], scores[:20]), precision_recall_curve(y_test[:8], scores[:8]))

print("Learning from one batch at a time")
X, y = make_blobs(n_samples=90, centers=3, cluster_std=2.5, random_state=3)
stream = SGDClassifier(learning_rate="constant", eta0=0.01, shuffle=False)
for start in range(0, 90, 30):
    stream.partial_fit(X[start : start + 30], y[start : start + 30], classes=[0, 1, 2])
    print(stream.score(X, y), stream.intercept_)

print("Networks")
X, y = make_moons(n_samples=100, noise=0.2, random_state=0)
options = {"learning_rate_init": 0.05, "tol": 0.01, "random_state": 0}
for network in (MLPClassifier((8,), **options), MLPRegressor(hidden_layer_sizes=(8,), **options)):
    print(network.fit(X, y), network.n_iter_, f"{network.score(X, y):.4f}")
    print(np.round(network.loss_curve_[:3], 5), [weights.shape for weights in network.coefs_])

print("A model of our own")


class Radius(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.hypot(X[:, :1], X[:, 1:])


class Threshold(ClassifierMixin, BaseEstimator):
    def __init__(self, below=0.5):
        self.below = below

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return (X[:, 0] < self.below).astype(int)


X, y = make_circles(n_samples=90, noise=0.15, factor=0.5, random_state=0)
rings = Pipeline([("radius", Radius()), ("cut", Threshold())])
print(clone(rings).set_params(cut__below=0.75), cross_val_score(rings, X, y))

print("Cross-validation and searches")
folds = StratifiedKFold(3, shuffle=True, random_state=0)
print(folds, KFold(), ShuffleSplit(test_size=0.2))
results = cross_validate(KNeighborsClassifier(), X, y, cv=folds, scoring=["accuracy", "recall"])
print(pd.DataFrame(results).filter(like="test"))
print(learning_curve(KNeighborsClassifier(3), X, y, cv=KFold(3), train_sizes=[0.2, 1.0]))

grid = {"C": [0.1, 10], "gamma": [0.1, "scale"]}
search = GridSearchCV(SVC(tol=1e-8), grid, cv=folds, scoring=make_scorer(f1_score), verbose=1)
print(search.fit(X, y), search.best_params_, search.best_score_, search.best_estimator_)
print(pd.DataFrame(search.cv_results_).filter(regex="param|test").to_string())

curve = make_pipeline(PolynomialFeatures(), LogisticRegression(tol=1e-9))
space = {"logisticregression__C": loguniform(0.01, 100), "polynomialfeatures__degree": [1, 2]}
search = RandomizedSearchCV(
    curve, space, n_iter=4, cv=ShuffleSplit(2, random_state=0), random_state=0
)
print(search.fit(X, y).best_params_, search.cv_results_["rank_test_score"], search.score(X, y))

print("Compressing digits")
digits = load_digits()
pca = PCA(0.9, whiten=True).fit(digits.data)
restored = pca.inverse_transform(pca.transform(digits.data))
print(pca, pca.n_components_, f"{root_mean_squared_error(digits.data, restored):.6f}")
