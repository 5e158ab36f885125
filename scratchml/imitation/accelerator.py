"""`torch.accelerator`. The only accelerator that scratchml can use is a CUDA GPU."""

from scratchml.autograd.devices import device
from scratchml.imitation.cuda import device_count, is_available
from scratchml.manual import public_names

__all__ = ["current_accelerator", "device_count", "is_available"]
__dir__ = public_names(globals())


def current_accelerator(check_available: bool = True) -> device | None:
    return device("cuda") if is_available() else None
