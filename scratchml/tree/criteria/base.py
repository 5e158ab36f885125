"""What the search for splits needs from a measure of impurity.

The gain of a cut is the impurity that it removes from its node:

    gain = impurity(node) − l · impurity(left) − r · impurity(right)

where l and r are the shares of the node's weight that go left and right. A criterion is built
afresh for each level. It describes the nodes, and gives the gain of every cut at once.

The search tells it how a feature orders the rows by sorting the rows' *tags*. A tag is the row's
position in the level, or just its class where nothing else about the row matters.
"""

from collections.abc import Callable
from typing import TypeAlias

from scratchml.backend import Array
from scratchml.tree.level import Level

GainFunction: TypeAlias = Callable[[Array], Array]  # sorted tags → gains
MakeCriterion: TypeAlias = Callable[[Level], "Criterion"]


class Criterion:
    value: Array  # (nodes, outputs, classes): what each node predicts
    impurity: Array  # (nodes,)
    is_mixed: Array  # (nodes,): whether its targets differ at all
    scale: Array  # (nodes,): gains come in units of scale², so they neither overflow nor vanish

    def __init__(self, level: Level) -> None:
        self.level = level
        self.tags, self.n_tags = level.positions, len(level.rows)

    def gain_function(self) -> GainFunction:
        """A function from the sorted tags to the gain of each cut, both (features, rows).

        Whatever is the same for all features is worked out here, once.
        """
        raise NotImplementedError
