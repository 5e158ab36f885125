"""Python runs a module of this name as it starts. It maps the imports of a lesson's children.

A worker (n_jobs=2) or `!python train.py` inherits its parent's environment, but not its hooks.
"""

import contextlib
import importlib.machinery
import importlib.util
import os
import sys

if __name__ == "sitecustomize":
    here = os.path.dirname(__file__)
    sys.path[:] = [folder for folder in sys.path if folder != here]
    hidden = importlib.machinery.PathFinder.find_spec(__name__)  # the machine's own, if it has one
    if hidden and hidden.loader:
        hidden.loader.exec_module(importlib.util.module_from_spec(hidden))

    sys.path.append(os.path.abspath(f"{here}/../../.."))  # scratchml, if it is not installed
    with contextlib.suppress(ImportError):  # another Python, with no NumPy
        importlib.import_module("scratchml.commands.mapping").start()
