"""`torch.utils`."""

from scratchml.utils import data

__all__ = ["data"]
