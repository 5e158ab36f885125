"""Many classes from any classifier of two, by one-vs-rest or one-vs-one."""

from scratchml.manual import public_names
from scratchml.multiclass.reductions import OneVsOneClassifier, OneVsRestClassifier

__all__ = ["OneVsOneClassifier", "OneVsRestClassifier"]
__dir__ = public_names(globals())
