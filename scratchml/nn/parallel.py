"""`DataParallel`, for lessons that wrap their model in it. scratchml runs on one device."""

from typing import Any

from scratchml.nn.module import Module


class DataParallel(Module):
    """It only calls the model, as torch's does on a machine with one GPU or none.

    Options:
        module: The model.
        device_ids, output_device, dim: Accepted and not used.
    """

    def __init__(
        self, module: Module, device_ids: Any = None, output_device: Any = None, dim: int = 0
    ) -> None:
        self.module = module

    def forward(self, *inputs: Any, **options: Any) -> Any:
        return self.module(*inputs, **options)
