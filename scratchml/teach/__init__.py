"""Tools that show what a model did, and why a run went wrong. No algorithm depends on them."""

from scratchml.manual import public_names
from scratchml.teach.diagnosis import Report, diagnose
from scratchml.teach.explaining import explain
from scratchml.teach.explanation import Explanation, Term
from scratchml.teach.findings import Finding
from scratchml.teach.summarizing import Summary, summary

__all__ = ["Explanation", "Finding", "Report", "Summary", "Term", "diagnose", "explain", "summary"]
__dir__ = public_names(globals())
