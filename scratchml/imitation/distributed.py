"""`torch.distributed` can be imported, and using anything in it says that we lack it."""

from scratchml.manual import public_names

__all__: list[str] = []  # it offers nothing, so `compare` lists it as lacking
__dir__ = public_names(globals())


def __getattr__(name: str) -> None:
    raise AttributeError(
        "scratchml does not support distributed training. "
        "It runs in one process, on the CPU or on one GPU."
    )
