"""k nearest neighbours: predict from the k training rows that lie closest to the query.

The whole textbook method is in four files:

    estimators.py     the vote and the average
    exhaustive.py     the neighbours by definition: measure every row, keep the k nearest
    distances.py      how far apart two rows are
    ranking.py        the k smallest distances, and who wins a tie

The rest can wait:

    base.py           the options and their checks, `kneighbors`, and the weights
    search.py         chooses between exhaustive.py and a shortcut
    shortcuts/        the same neighbours sooner, by proving that most rows need not be measured
    cosine.py         the cosine distance, as a Euclidean one
    training_rows.py  keeping the rows safe from edits after `fit`
"""

from scratchml.neighbors.estimators import KNeighborsClassifier, KNeighborsRegressor

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor"]
