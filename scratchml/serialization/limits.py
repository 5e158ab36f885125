"""How much a file may ask of the machine that opens it.

Some things take more room in memory than in a file: an array of text pads each entry to the
longest, and a part that is written once may be used in many places. A damaged or hostile file of a
few bytes could claim terabytes that way, so what it unfolds to is counted against its own size.
"""

import numpy as np

MAX_HEADER = 10**8  # safetensors' own limit on the JSON, in bytes
FREE_BYTES = 4 * 10**6


class Allowance:
    """The bytes that a file of this size may still unfold to."""

    def __init__(self, file_size: int, growth: int = 1000) -> None:
        self.growth, self.left = growth, FREE_BYTES + growth * file_size

    def spend(self, n_bytes: int, what: str) -> None:
        self.left -= n_bytes
        if self.left < 0:
            raise ValueError(
                f"{what} would take over {self.growth:,} times the size of its file, which is "
                "refused as a sign of damage. If it is your own, store it in a smaller form."
            )


def looped_bytes(attribute: object) -> int:
    """A range or an empty array can be long and take no room, until a prediction loops over it."""
    if isinstance(attribute, range) or (isinstance(attribute, np.ndarray) and attribute.ndim):
        return 8 * len(attribute)
    return 0


def corrupt(cause: object) -> ValueError:
    return ValueError(
        f"This file is truncated or corrupt ({cause}). Copy it again, or restore it from a backup."
    )


def expect(value: object, kind: type | tuple[type, ...]) -> None:
    """A range of 10¹² numbers in place of a list is a few bytes long, so kinds are checked."""
    if not isinstance(value, kind):
        raise TypeError(f"a {type(value).__name__} is out of place")
