"""Support vector machines: the boundary that keeps the widest margin from the data.

linear.py                   a flat boundary; linear_hinge.py and linear_stages.py refine its solver
svc.py, svr.py              a boundary that a kernel can bend
dual.py, smo.py             the problem behind those two, and how it is solved
one_vs_one.py, voting.py    more than two classes

The rest can wait. kernel_machine.py holds the shared options, and dual.py lists the refinements.
"""

from scratchml.svm.linear import LinearSVC, LinearSVR
from scratchml.svm.svc import SVC
from scratchml.svm.svr import SVR

__all__ = [
    "LinearSVC",
    "LinearSVR",
    "SVC",
    "SVR",
]
