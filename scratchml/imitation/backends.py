"""`torch.backends`, which lessons consult. Our own switch is in scratchml/backend.py."""

from types import SimpleNamespace

from scratchml.manual import public_names

__all__ = ["cudnn", "mps"]
__dir__ = public_names(globals())

# Apple's GPUs are not supported.
mps = SimpleNamespace(is_available=lambda: False, is_built=lambda: False)

# cuDNN is never used, so the flags that lessons set here have no effect.
cudnn = SimpleNamespace(is_available=lambda: False, benchmark=False, deterministic=True)
