"""Support vector machines: the boundary that keeps the widest margin from the data.

linear/                     a flat boundary: LinearSVC and LinearSVR
svc.py, svr.py              a boundary that a kernel can bend (the kernels: numerics/kernels.py)
smo.py                      the algorithm that trains those two
kernel_machine.py           their shared options, and prediction
stopping.py, active_set.py  when SMO stops, and what helps it on unscaled features
one_vs_one.py, platt.py     more than two classes; probabilities
fast/                       the same models, for large data
"""

from scratchml.manual import public_names
from scratchml.svm.linear import LinearSVC, LinearSVR
from scratchml.svm.svc import SVC
from scratchml.svm.svr import SVR

__all__ = ["LinearSVC", "LinearSVR", "SVC", "SVR"]
__dir__ = public_names(globals())
