"""Modules that exist only because lessons import them from torch. No algorithm is here.

    cuda.py, accelerator.py, backends.py   is there a GPU? Our own switch is scratchml/backend.py
    functional.py                          a second address for a few operations
    jit.py, distributed.py, models.py      what we lack, and what to do instead

This folder is on scratchml's `__path__`, so they are imported as `scratchml.cuda` and so on.
"""
