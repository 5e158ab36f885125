"""`torch.jit`. Its names can be imported, and calling one says that we lack it."""

from typing import Any

from scratchml.autograd.calling import not_supported
from scratchml.manual import public_names

__all__: list[str] = []  # it offers nothing, so `compare` lists it as lacking
__dir__ = public_names(globals())


def script(*arguments: Any, **options: Any) -> Any:
    raise not_supported(
        "TorchScript", "Call the model as it is, and keep it with save(model.state_dict(), path)."
    )


trace = save = load = ScriptModule = script_method = script
