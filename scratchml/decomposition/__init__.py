"""Principal component analysis: describe each row by a few numbers, in place of many.

pca.py          the algorithm: the eigenvectors of the covariance matrix
estimators.py   `fit` and `transform`, for PCA and for TruncatedSVD, which does not centre
fast/           the same axes, for large tables
"""

from scratchml.decomposition.estimators import PCA, TruncatedSVD
from scratchml.manual import public_names

__all__ = ["PCA", "TruncatedSVD"]
__dir__ = public_names(globals())
