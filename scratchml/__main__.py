"""The command line: `python -m scratchml demo | run | compare`."""

import argparse
import sys
from pathlib import Path

from scratchml.backend import get_backend, set_backend


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("python -m scratchml")
    commands = top.add_subparsers(dest="command", required=True)

    demo = commands.add_parser("demo", help="train every model family, and draw a figure")
    demo.add_argument("--data", choices=["digits", "fashion-mnist"], default="digits")
    demo.add_argument("--figure", type=Path, default="demo.png", help="default: demo.png")
    demo.add_argument("--root", type=Path, help="the folder that holds Fashion-MNIST")
    demo.add_argument("--download", action="store_true", help="fetch Fashion-MNIST if it is absent")

    run = commands.add_parser("run", help="run a scikit-learn or PyTorch script on scratchml")
    compare = commands.add_parser("compare", help="run a script on both, and compare its output")
    compare.add_argument("--tolerance", type=float, default=1e-4, help="relative; default: 1e-4")
    for command in (demo, run):
        command.add_argument("--backend", choices=["numpy", "cupy"], help="cupy selects the GPU")
    for command in (run, compare):
        command.add_argument("script", type=Path)
        command.add_argument("arguments", nargs=argparse.REMAINDER)
    return top


def main() -> int | str:
    """Returns the exit status, or the message to exit with."""
    options = parser().parse_args()
    try:
        set_backend(getattr(options, "backend", None) or get_backend())
    except (RuntimeError, ValueError) as error:
        return str(error)

    if options.command == "demo":
        from scratchml.commands.demo import demo

        try:
            demo(options.data, options.figure, options.root, options.download)
        except (OSError, ValueError) as error:  # absent, unreachable or damaged files
            return f"{error}\nSee `python -m scratchml demo --help`."
        return 0

    from scratchml.commands.compare import compare
    from scratchml.commands.run import run

    if not options.script.is_file():
        return f"There is no script at {options.script}."
    if options.command == "run":
        return run(options.script, options.arguments)
    return compare(options.script, options.arguments, options.tolerance)


if __name__ == "__main__":
    sys.exit(main())
