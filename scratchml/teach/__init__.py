"""Tools that show what a model did, and why a run went wrong. No algorithm depends on them.

call_tree.py   `trace`: which functions ran
explaining/    `explain`: the working behind one prediction of an estimator
diagnosing/    `summary` and `diagnose`: a network's layers, and why it is not learning
"""

from scratchml.manual import public_names
from scratchml.teach.diagnosing.diagnosis import Report, diagnose
from scratchml.teach.diagnosing.findings import Finding
from scratchml.teach.diagnosing.summarizing import Summary, summary
from scratchml.teach.explaining.dispatch import explain
from scratchml.teach.explaining.explanation import Explanation, Term

__all__ = ["Explanation", "Finding", "Report", "Summary", "Term", "diagnose", "explain", "summary"]
__dir__ = public_names(globals())
