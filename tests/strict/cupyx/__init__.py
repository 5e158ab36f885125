"""The one name that the package takes from `cupyx`."""

from contextlib import contextmanager

from cupy._functions import linalg_errors


@contextmanager
def errstate(*, linalg):
    linalg_errors.append(linalg)
    try:
        yield
    finally:
        linalg_errors.pop()
