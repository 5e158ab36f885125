"""A booster's trees, from histograms. Many small trees share one table, so it pays to prepare.

histograms.py    the sums on the left of every cut, from one pass over a node's rows
subtraction.py   the main loop, which counts only the smaller child of each split
criteria.py      what each row adds to the sums, and the gain of each cut
shallow.py       the trees of boosting.py by this route, where they are small enough to gain
"""
