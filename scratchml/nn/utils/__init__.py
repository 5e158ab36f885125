"""`torch.nn.utils`: gradient clipping, and batches of sequences that differ in length."""

from scratchml.manual import public_names
from scratchml.nn.utils import rnn
from scratchml.nn.utils.clipping import clip_grad_norm_, clip_grad_value_

__all__ = ["clip_grad_norm_", "clip_grad_value_", "rnn"]
__dir__ = public_names(globals())
