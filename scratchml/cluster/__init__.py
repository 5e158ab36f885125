"""Clustering: finding groups of rows, with no labels to learn from.

kmeans.py          k-means: assign each row to a centre, move each centre to its rows' mean
dbscan.py          DBSCAN: grow clusters through dense regions
agglomerative.py   hierarchical clustering: merge the two closest clusters, again and again
estimators.py      their options, `fit` and `predict`
fast/              k-means and DBSCAN, for large tables
"""

from scratchml.cluster.estimators import DBSCAN, AgglomerativeClustering, KMeans
from scratchml.manual import public_names

__all__ = ["DBSCAN", "AgglomerativeClustering", "KMeans"]
__dir__ = public_names(globals())
