"""Support vector machines: the boundary that keeps the widest margin from the data."""

from scratchml.svm.linear import LinearSVC, LinearSVR
from scratchml.svm.svc import SVC
from scratchml.svm.svr import SVR

__all__ = [
    "LinearSVC",
    "LinearSVR",
    "SVC",
    "SVR",
]
