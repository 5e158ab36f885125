"""`torch.jit` can be imported, and using anything in it says that we lack it."""


def __getattr__(name: str) -> None:
    raise AttributeError(
        "scratchml does not support TorchScript. "
        "Call the model as it is, and keep it with save(model.state_dict(), path)."
    )
