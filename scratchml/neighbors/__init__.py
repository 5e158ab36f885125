"""k nearest neighbours: predict from the k training rows that lie closest to the query.

estimators.py   the vote and the average. Start here
search.py       picks one of three ways to find the neighbours, which all give the same answer:
  exhaustive.py   measure the distance to every row
  kd_tree.py      few columns: skip whole boxes of rows that are too far away
  shortlist.py    many columns: measure only the rows that a cheap bound cannot rule out,
    product_bound.py  from one matrix product (Euclidean)
    grid_bound.py     or from small integers (Manhattan, Chebyshev)
distances.py    how far apart two rows are
ranking.py      the k smallest, and who wins a tie
copies.py       repeated rows that can never be neighbours
"""

from scratchml.neighbors.estimators import KNeighborsClassifier, KNeighborsRegressor

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor"]
