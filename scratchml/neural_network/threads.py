"""One thread for small matrix products.

The threads of a product wait for each other at its end. If another program is using a core, that
wait can be many times as long as a small product itself, and training makes thousands of them.
"""

import contextlib
import functools
from typing import Any

SMALL = 2**26  # multiplications: about a millisecond on one core


def threads_for(multiplications: int) -> contextlib.AbstractContextManager[Any]:
    """Use it in a `with` around work whose largest product is of this size."""
    if multiplications > SMALL:
        return contextlib.nullcontext()
    # The limit holds for the whole process, so one that another fit has set is left to that fit.
    is_limited = all(library["num_threads"] == 1 for library in _blas().info())
    return contextlib.nullcontext() if is_limited else _blas().limit(limits=1)


@functools.cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
