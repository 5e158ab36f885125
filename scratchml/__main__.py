"""The command line: `python -m scratchml demo | run | compare`."""

import argparse
import io
import os
import sys
from pathlib import Path

from scratchml.backend import get_backend, set_backend
from scratchml.commands.lessons import SUFFIXES, LessonError, is_notebook, lessons_in


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser("python -m scratchml")
    commands = top.add_subparsers(dest="command", required=True)

    demo = commands.add_parser("demo", help="train nine classifiers, and draw a figure")
    demo.add_argument("--data", choices=["digits", "fashion-mnist"], default="digits")
    demo.add_argument("--figure", type=Path, default="demo.png", help="default: demo.png")
    demo.add_argument("--root", type=Path, help="the folder that holds Fashion-MNIST")
    demo.add_argument("--download", action="store_true", help="fetch Fashion-MNIST if it is absent")

    run = commands.add_parser("run", help="run a scikit-learn or PyTorch lesson on scratchml")
    run.add_argument("lesson", type=Path, help="a script or a notebook")
    run.add_argument("arguments", nargs=argparse.REMAINDER, help="passed to the lesson")
    for command in (demo, run):
        command.add_argument("--backend", choices=["numpy", "cupy"], help="cupy selects the GPU")

    compare = commands.add_parser(
        "compare", parents=[_compare_options()], help="run lessons on both, and compare the output"
    )
    compare.add_argument("lesson", type=Path, help="a script, a notebook or a folder")
    compare.add_argument(
        "more", nargs=argparse.REMAINDER, help="more lessons, or one script's arguments"
    )
    return top


def _compare_options() -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(add_help=False)
    add = options.add_argument
    add("--tolerance", type=amount, default=1e-4, help="relative; default: 1e-4")
    add("--timeout", type=amount, default=600, help="seconds for each run; default: 600")
    add("--seed", type=seed, help="seed random, NumPy and torch before each run")
    add("--keep-going", action="store_true", help="go on past a cell that fails")
    return options


def amount(text: str) -> float:
    if not float(text) >= 0:
        raise ValueError
    return float(text)


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**32:
        raise ValueError
    return int(text)


def main() -> int | str:
    """Returns the exit status, or the message to exit with."""
    options = parser().parse_args()
    try:
        set_backend(getattr(options, "backend", None) or get_backend())
    except (RuntimeError, ValueError) as error:
        return str(error)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Jupyter prints any text, and a code page cannot
        sys.stdout.reconfigure(errors="backslashreplace")
    return {"demo": _demo, "run": _run, "compare": _compare}[options.command](options)


def _demo(options: argparse.Namespace) -> int | str:
    from scratchml.commands.demo import demo

    try:
        demo(options.data, options.figure, options.root, options.download)
    except (OSError, ValueError) as error:  # absent, unreachable or damaged files
        return f"{error}\nSee `python -m scratchml demo --help`."
    return 0


def _run(options: argparse.Namespace) -> int | str:
    from scratchml.commands.run import run

    if not options.lesson.is_file():
        return f"There is no script or notebook at {options.lesson}."
    try:
        return run(options.lesson, options.arguments)
    except LessonError as error:
        return str(error)


def _compare(options: argparse.Namespace) -> int:
    from scratchml.commands.compare import compare
    from scratchml.commands.side import Job

    # The words after a single script are its own, as they are for `python` and for `run`.
    paths, arguments = [options.lesson], options.more
    is_script = options.lesson.is_file() and not is_notebook(options.lesson)
    has_more = arguments and "--" not in sys.argv and _names_lessons(arguments[0])
    if has_more or not is_script:
        several = argparse.ArgumentParser(
            "python -m scratchml compare", parents=[_compare_options()]
        )
        several.add_argument("lessons", type=Path, nargs="*")
        paths += several.parse_intermixed_args(arguments, options).lessons
        arguments = []

    jobs = {}
    for path in paths:
        found = lessons_in(path) if path.is_dir() else [path]
        if not (found and found[0].is_file()):
            print(f"There is no script or notebook at {path}.", file=sys.stderr)
            return 2
        for lesson in found:
            folder = lesson.parent if path.is_dir() or is_notebook(lesson) else Path()
            settings = options.seed, options.keep_going, options.timeout
            jobs[lesson] = Job(str(lesson), str(folder), arguments, *settings)
    return compare(list(jobs.values()), options.tolerance)


def _names_lessons(word: str) -> bool:
    if os.path.isdir(word):
        return bool(lessons_in(Path(word)))
    return word.lower().endswith(SUFFIXES) and not word.startswith("-")


if __name__ == "__main__":
    sys.exit(main())
