"""Pictures of what a model has learnt. Each function takes `ax=` and returns the axes.

regions.py, confusion.py   what a classifier predicts, and what it mistakes
losses.py                  loss curves, and the path of gradient descent
stepping/                  `steps`: an algorithm's states, one after another
graph.py, images.py        a tensor's computation graph; many small images
displays.py                scikit-learn's `Display` classes; one more is in boundary_display.py
style.py                   colours, labels and legends
"""

from scratchml.manual import public_names
from scratchml.plot.confusion import confusion_matrix
from scratchml.plot.graph import computation_graph
from scratchml.plot.images import image_grid
from scratchml.plot.losses import descent_path, learning_rates, loss_curves
from scratchml.plot.regions import decision_regions
from scratchml.plot.stepping.layout import steps

__all__ = [
    "computation_graph",
    "confusion_matrix",
    "decision_regions",
    "descent_path",
    "image_grid",
    "learning_rates",
    "loss_curves",
    "steps",
]
__dir__ = public_names(globals())
