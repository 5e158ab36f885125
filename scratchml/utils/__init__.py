"""`torch.utils`, `torchvision.utils`, and what a student's estimator calls in `sklearn.utils`."""

from scratchml.base.bunch import Bunch
from scratchml.manual import public_names
from scratchml.utils import class_weight, data, validation
from scratchml.utils.class_weight import compute_class_weight, compute_sample_weight
from scratchml.utils.images import make_grid, save_image
from scratchml.utils.sampling import resample, shuffle
from scratchml.utils.validation import check_array, check_random_state, check_X_y

__all__ = [
    "Bunch",
    "check_X_y",
    "check_array",
    "check_random_state",
    "class_weight",
    "compute_class_weight",
    "compute_sample_weight",
    "data",
    "make_grid",
    "resample",
    "save_image",
    "shuffle",
    "validation",
]
__dir__ = public_names(globals())
