"""Machine learning from scratch on NumPy and CuPy arrays."""

from scratchml.backend import get_backend, set_backend, use_backend

__version__ = "0.1.0"
__all__ = ["get_backend", "set_backend", "use_backend"]
