"""`torch.distributed` can be imported, and using anything in it says that we lack it."""


def __getattr__(name: str) -> None:
    raise AttributeError(
        "scratchml does not support distributed training. "
        "It runs in one process, on the CPU or on one GPU."
    )
