"""`torch.accelerator`. The only accelerator that scratchml can use is a CUDA GPU."""

from scratchml.autograd.devices import device
from scratchml.cuda import device_count, is_available

__all__ = ["current_accelerator", "device_count", "is_available"]


def current_accelerator(check_available: bool = True) -> device | None:
    return device("cuda") if is_available() else None
