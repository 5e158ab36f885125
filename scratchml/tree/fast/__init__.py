"""The trees of cart.py, grown *level by level*: one array operation serves many nodes at once.

The nodes may belong to different trees, so a forest grows together too.

    levels.py       the main loop: search, split, and lay out the next level
    segments.py     the rows of many nodes, laid end to end
    ranks.py        values become small integers, once for all trees
    duplicates.py   repeated rows are merged
    search.py       the best split of each node, from the running sums that come of
      sorting.py        one sort of packed integer keys,
      counting.py       a histogram, where a feature has few distinct values, or
      sparse.py         the rarer values alone, as cells.py lists them, in a one-hot table
    gains.py        information gain from those sums, in fewer operations
"""
