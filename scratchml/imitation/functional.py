"""`torch.functional`, which some lessons import. The layers are in `nn.functional`."""

from scratchml.autograd.ops.counting import unique
from scratchml.autograd.ops.einsum import einsum
from scratchml.autograd.ops.reductions import norm
from scratchml.autograd.ops.shorthands import meshgrid, split
from scratchml.manual import public_names

__all__ = ["einsum", "meshgrid", "norm", "split", "unique"]
__dir__ = public_names(globals())
