"""Lessons that copy torchvision's VGG or ResNet import this, even if they train from scratch."""

from typing import Any, NoReturn

from scratchml.manual import public_names

__all__: list[str] = []  # it offers nothing, so `compare` lists it as lacking
__dir__ = public_names(globals())


def load_url(url: str, *arguments: Any, **options: Any) -> NoReturn:
    raise NotImplementedError(
        "scratchml has no pretrained models, and downloads none. Pass pretrained=False, or fetch "
        f"{url} yourself and open it with load(path)."
    )
