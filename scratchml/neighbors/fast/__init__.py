"""Exactly the neighbours of knn.py, without measuring every row, by *filter and refine*.

Measure k likely rows: the farthest gives a radius that the true neighbours cannot lie beyond. A
filter then rules out whatever is sure to be outside that radius, and the few candidates that are
left are measured as knn.py measures them.

    index.py            drops repeated rows, and chooses a filter
    refine.py           measures the candidates, and keeps the k nearest
    kd_tree.py          few features: rule out whole boxes of rows
    shortlist.py        many features: rule out rows by a cheap score, which is
      product_bound.py      one matrix product (Euclidean), or
      grid_bound.py         a distance between small integers (Manhattan, Chebyshev)
      parts.py              and a very long table is scored a part at a time
    projection.py       images: compare a few dozen coordinates, and skip most of that product
    radius.py           the same filters, for all rows within a radius
"""
