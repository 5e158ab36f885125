"""`%load_ext scratchml`: the import mapping in a live notebook."""

import sys
from typing import Any

from scratchml.commands import mapping
from scratchml.commands.missing import advice


def load_ipython_extension(shell: Any) -> None:
    mapping.start()
    shell.events.register("post_run_cell", _advise)
    early = [name for name, value in shell.user_ns.items() if name[0] != "_" and _is_theirs(value)]
    if early:
        print(
            f"These came from the originals before this cell, and still do: {', '.join(early)}. "
            "Restart the kernel, and run %load_ext scratchml first.",
            file=sys.stderr,
        )


def unload_ipython_extension(shell: Any) -> None:
    mapping.stop()
    shell.events.unregister("post_run_cell", _advise)


def _is_theirs(value: Any) -> bool:
    home = value.__name__ if isinstance(value, type(sys)) else getattr(value, "__module__", "")
    return mapping.is_original(str(home))


def _advise(result: Any) -> None:
    if message := advice(result.error_in_exec):
        print(message, file=sys.stderr)
