"""k nearest neighbours: predict from the k training rows that lie closest to the query.

knn.py          the algorithm: measure, sort, vote
estimators.py   `fit` and `predict`
unsupervised.py `NearestNeighbors`: the search alone
base.py         the options and their checks
search.py       sends small searches to knn.py, and large ones to fast/
fast/           the same neighbours, without measuring every row
"""

from scratchml.manual import public_names
from scratchml.neighbors.estimators import KNeighborsClassifier, KNeighborsRegressor
from scratchml.neighbors.unsupervised import NearestNeighbors

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor", "NearestNeighbors"]
__dir__ = public_names(globals())
