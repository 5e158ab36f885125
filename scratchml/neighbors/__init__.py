"""k nearest neighbours: predict from the k training rows that lie closest to the query.

Read first:

    estimators.py     the vote and the average
    distances.py      how far apart two rows are
    exhaustive.py     the neighbours by definition: measure every row
    ranking.py        the k smallest distances, and who wins a tie

The rest finds the same neighbours sooner, by proving that most rows need not be measured:

    index.py          prepares the problem; search.py picks the method
    kd_tree.py        few columns: skip whole boxes of rows
    shortlist.py      many columns: skip the rows that a cheap score rules out. The score is
      product_bound.py    one matrix product (Euclidean), or
      grid_bound.py       a distance between small integers (Manhattan, Chebyshev)
    shadows.py        images: skip most of that product too
    copies.py         repeated rows: skip all but the first few
    crowds.py         a mesh of queries: close queries share one search
"""

from scratchml.neighbors.estimators import KNeighborsClassifier, KNeighborsRegressor

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor"]
