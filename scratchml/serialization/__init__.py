"""`save` and `load`. docs/file-format.md describes the file.

container.py     the file: arrays, a description in JSON, and a checksum
encoding.py      an object as that description; decoding.py is the way back
recipes.py       the small things among a checkpoint's notes
names.py         the estimators that a file may name; modules.py does the same for networks
limits.py        how much memory a file may ask for
writing.py       writes a file whole or not at all
migrations/      files of earlier formats
torch_files.py   reads what torch.save wrote; unpickling.py parses its pickle without running it
"""

from scratchml.manual import public_names
from scratchml.serialization.container import load, save

__all__ = ["load", "save"]
__dir__ = public_names(globals())
