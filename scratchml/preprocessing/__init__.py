"""Preparing a table for a model: scaling numbers, adding their products, and encoding text."""

from scratchml.preprocessing.label_encoder import LabelEncoder
from scratchml.preprocessing.one_hot import OneHotEncoder
from scratchml.preprocessing.polynomial import PolynomialFeatures
from scratchml.preprocessing.scalers import MinMaxScaler, StandardScaler

__all__ = ["LabelEncoder", "MinMaxScaler", "OneHotEncoder", "PolynomialFeatures", "StandardScaler"]
