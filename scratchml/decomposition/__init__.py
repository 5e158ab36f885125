"""Principal component analysis. Read in this order:

pca.py                      the estimator
eigenvectors.py             the textbook method: eigenvectors of the covariance
principal_axes.py           wide tables, and shortcuts for when only a few axes are wanted
refinement.py               winning back the digits that the covariance loses
lanczos.py                  a few eigenvectors of a large matrix
"""

from scratchml.decomposition.pca import PCA

__all__ = ["PCA"]
