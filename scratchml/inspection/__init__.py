"""Finding out what a fitted model relies on."""

from scratchml.inspection.permutation import permutation_importance
from scratchml.manual import loaded_on_first_use, public_names

__all__ = ["permutation_importance"]
_DISPLAYS = ["DecisionBoundaryDisplay"]
__dir__ = public_names(globals(), *_DISPLAYS)
__getattr__ = loaded_on_first_use(__name__, "scratchml.plot.boundary_display", _DISPLAYS)
