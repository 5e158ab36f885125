"""`torch.backends`, which lessons consult. Our own switch is in `backend.py`."""

from types import SimpleNamespace

# Apple's GPUs are not supported.
mps = SimpleNamespace(is_available=lambda: False, is_built=lambda: False)

# cuDNN is never used, so the flags that lessons set here have no effect.
cudnn = SimpleNamespace(is_available=lambda: False, benchmark=False, deterministic=True)
