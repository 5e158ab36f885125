"""`torch.functional`, which some lessons import. The layers are in `nn.functional`."""

from scratchml import einsum, meshgrid, norm, split, unique

__all__ = ["einsum", "meshgrid", "norm", "split", "unique"]
