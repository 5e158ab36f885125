"""From the attributes that an earlier release stored to those that today's classes expect.

An option that a class has gained takes its default. Any other change is in the module here that is
named after the class's family, such as `tree.py`, as `from_format_1(class_name, attributes)`.
"""

import importlib.util
import inspect
from typing import Any


def migrate(cls: type, attributes: dict[str, Any]) -> dict[str, Any]:
    """Today's attributes for an object from a file of format 1."""
    if hasattr(cls, "get_params"):
        options = inspect.signature(cls).parameters.values()
        attributes = {o.name: o.default for o in options if o.default is not o.empty} | attributes
    family = f"{__name__}.{cls.__module__.split('.')[1]}"
    if importlib.util.find_spec(family):
        return importlib.import_module(family).from_format_1(cls.__name__, attributes)
    return attributes
