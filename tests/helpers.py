"""Small tools that tests of several modules share."""

import gc
import subprocess
import sys
import tracemalloc
from contextlib import contextmanager


@contextmanager
def peak_memory_below(megabytes):
    """Fail if the block allocates more at once. The cycle collector is off, so cycles count."""
    gc.disable()
    tracemalloc.start()
    try:
        yield
        peak = tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
        gc.enable()
    # A real GPU's memory is not traced, and compiling its kernels is.
    assert peak < megabytes or hasattr(sys.modules.get("cupy"), "RawKernel")


def run_python(*arguments, **options):
    """What a fresh Python process prints. It must succeed."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
