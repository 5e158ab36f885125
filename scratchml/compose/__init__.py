"""Models that are put together from others.

columns.py   a different transformer for each group of columns
target.py    a regressor that learns a transformed target, such as log(y)
"""

from scratchml.compose.columns import (
    ColumnTransformer,
    make_column_selector,
    make_column_transformer,
)
from scratchml.compose.target import TransformedTargetRegressor
from scratchml.manual import public_names

__all__ = [
    "ColumnTransformer",
    "TransformedTargetRegressor",
    "make_column_selector",
    "make_column_transformer",
]
__dir__ = public_names(globals())
