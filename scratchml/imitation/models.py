"""Where `torchvision.models` would be. scratchml has no ready-made or pretrained networks."""

import re
from typing import Any

from scratchml.manual import public_names

__all__: list[str] = []  # it offers nothing, so `compare` lists it as lacking
__dir__ = public_names(globals())

_NETWORK = re.compile(r"net|vgg|vit|swin|next|inception|detection|segmentation|_model", re.I)


def __getattr__(name: str) -> Any:
    # `from ... import` would replace the message of an AttributeError with its own.
    raise (ModuleNotFoundError if _NETWORK.search(name) else AttributeError)(
        f"scratchml has no pretrained or ready-made models, such as {name}. Build the network "
        "from nn's layers and train it, or run this lesson with torchvision."
    )
