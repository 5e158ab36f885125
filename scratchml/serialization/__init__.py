"""`save` and `load`. docs/file-format.md describes the file."""

from scratchml.serialization.container import load, save

__all__ = ["load", "save"]
