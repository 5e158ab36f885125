"""Preparing a table for a model: scaling numbers, making new features, and encoding categories.

scalers.py, robust.py   putting all columns on one scale
polynomial.py           products of columns
splines.py              smooth bumps along each column
bins.py                 from numbers to bins
one_hot.py, ordinal.py  from categories to numbers; encoder.py finds the categories
label_encoder.py        the same for class labels
functions.py            changes that learn nothing
"""

from scratchml.manual import public_names
from scratchml.preprocessing.bins import Binarizer, KBinsDiscretizer
from scratchml.preprocessing.functions import (
    FunctionTransformer,
    add_dummy_feature,
    binarize,
    scale,
)
from scratchml.preprocessing.label_encoder import LabelBinarizer, LabelEncoder
from scratchml.preprocessing.one_hot import OneHotEncoder
from scratchml.preprocessing.ordinal import OrdinalEncoder
from scratchml.preprocessing.polynomial import PolynomialFeatures
from scratchml.preprocessing.robust import RobustScaler
from scratchml.preprocessing.scalers import MinMaxScaler, StandardScaler
from scratchml.preprocessing.splines import SplineTransformer

__all__ = [
    "Binarizer",
    "FunctionTransformer",
    "KBinsDiscretizer",
    "LabelBinarizer",
    "LabelEncoder",
    "MinMaxScaler",
    "OneHotEncoder",
    "OrdinalEncoder",
    "PolynomialFeatures",
    "RobustScaler",
    "SplineTransformer",
    "StandardScaler",
    "add_dummy_feature",
    "binarize",
    "scale",
]
__dir__ = public_names(globals())
