"""What stops a tree from growing, in the plain counts that the options come down to."""

from typing import NamedTuple


class Limits(NamedTuple):
    max_depth: int | None
    max_leaves: int | None
    max_features: int  # tried at each node
    min_rows_to_split: int
    min_leaf_rows: int
    min_leaf_weight: float
    min_decrease: float  # of the whole tree's impurity, by one split
