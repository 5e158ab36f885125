"""Finding the best split of each node.

Here is the textbook method, for one node and one feature of a regression tree:

>>> import numpy as np
>>> x, y = np.array([6.0, 1.0, 7.0, 2.0, 6.0]), np.array([30.0, 10.0, 34.0, 12.0, 14.0])
>>> order = x.argsort()                             # 1. sort the rows by the feature
>>> x, y = x[order], y[order]
>>> l = np.arange(1, len(y)) / len(y)               # 2. the gain of every cut, by a running sum
>>> S = np.cumsum((y - y.mean()) / len(y))[:-1]
>>> gains = S**2 / (l * (1 - l))
>>> gains[x[:-1] == x[1:]] = -1                     # 3. strike out cuts between equal values
>>> k = gains.argmax()                              # 4. take the best
>>> float(x[k] + x[k + 1]) / 2
4.0

sorting.py takes the same four steps for all the nodes of a level at once; read it first. Step 2 is
the criterion's (criteria/regression.py). The other files only save time, or serve an option:

ranks.py            values become small integers, once, before the tree grows
keys.py             step 1 as a sort of plain integers
counting.py         large nodes with few distinct values need no sort at all
splitter.py         chooses between sorting and counting, and takes the features in blocks
random_features.py  max_features
"""
