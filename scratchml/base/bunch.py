"""The container that holds a data set's fields, or a pipeline's steps."""

from typing import Any


class Bunch(dict[str, Any]):
    """A dict whose keys are also attributes.

    >>> flowers = Bunch(count=150)
    >>> flowers.count, flowers["count"]
    (150, 150)
    """

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(f"Nothing here is named {key!r}. The names are {list(self)}.")
        return self[key]

    def __setattr__(self, key: str, value: Any) -> None:
        self[key] = value

    def __dir__(self) -> list[str]:
        return list(self)
