"""One side of `compare`: a lesson on one library, in a process of its own.

The process prints into one file, and after each cell it adds a line of JSON to another. So if it
crashes or runs out of time, we still know how far it got.
"""

import __future__

import ast
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from scratchml.commands import lessons, mapping
from scratchml.commands.lessons import Cell
from scratchml.commands.missing import advice, lacking, lacking_in

MAX_OUTPUT = 20 * 10**6  # bytes


class Job(NamedTuple):
    lesson: str
    folder: str  # where it runs
    arguments: list[str]
    seed: int | None
    keep_going: bool
    timeout: float


class Outcome(NamedTuple):
    printed: dict[str, str]  # by place, for each cell that got to its end
    errors: dict[str, str]  # by place
    missing: list[str]
    seconds: float


# ---- In the process of `compare`


def run_side(job: Job, mapped: bool) -> Outcome:
    settings = {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8", "PYTHONHASHSEED": "0"}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        output, messages, log = (Path(folder, name) for name in ("output", "messages", "log"))
        log.touch()
        start = time.perf_counter()
        with open(output, "ab") as stdout, open(messages, "ab") as stderr:
            process = subprocess.Popen(
                [sys.executable, "-m", __name__, json.dumps([job, mapped, str(log)])],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=os.environ | settings,
            )
        cut_short = _wait(process, start + job.timeout, [output, messages])
        seconds = time.perf_counter() - start
        last_words = messages.read_bytes()[-200:].decode(errors="replace").strip().split("\n")[-1]
        ending = cut_short or f"Python ended with status {process.returncode}. {last_words}"
        records = map(json.loads, log.read_text("ascii").splitlines())
        return _outcome(list(records), output.read_bytes(), ending.strip(), seconds)


def _wait(process: subprocess.Popen, deadline: float, files: list[Path]) -> str | None:
    """Returns the reason, if the process had to be stopped."""
    try:
        while process.poll() is None:
            if time.perf_counter() > deadline:
                return "out of time: raise --timeout"
            if sum(file.stat().st_size for file in files) > MAX_OUTPUT:
                return f"printed over {MAX_OUTPUT // 10**6} MB"
            time.sleep(0.005)
        return None
    finally:
        with contextlib.suppress(ValueError, subprocess.TimeoutExpired):  # Windows has no SIGINT
            process.send_signal(signal.SIGINT)  # so that it can stop its own workers
            process.wait(2)
        process.kill()
        process.wait()


def _outcome(records: list[dict[str, Any]], output: bytes, ending: str, seconds: float) -> Outcome:
    printed: dict[str, str] = {}
    errors, missing, start, place = {}, set(), 0, "the start"
    for record in records:
        missing.update(record.get("missing", ()))
        place = record.get("place", place)
        if record.get("error"):
            errors[place] = record["error"]
        elif "end" in record:  # several statements can share a line
            text = output[start : record["end"]].decode(errors="replace")
            printed[place] = printed.get(place, "") + text
        start = record.get("end", start)
    if not records or "finished" not in records[-1]:
        errors[place] = ending
    elif output[start:]:
        printed["the end"] = output[start:].decode(errors="replace")
    return Outcome(printed, errors, sorted(missing), seconds)


# ---- In the lesson's process


def _run_here(job: Job, mapped: bool, log: Callable[..., None]) -> None:
    lesson = Path(job.lesson).resolve()
    lessons.enter(lesson, job.arguments)
    os.chdir(job.folder)
    (mapping.start if mapped else mapping.stop)()
    cells, execute, tree = (_notebook if lessons.is_notebook(lesson) else _script)(lesson)
    if job.seed is not None:
        _seed(job.seed, lessons.text_of(lesson), mapped)

    for cell in cells:
        log(place=cell.place)
        error = execute(cell)
        if isinstance(error, KeyboardInterrupt):
            raise error
        has_left = isinstance(error, SystemExit)
        if isinstance(error, SystemExit) and not error.code:
            error = None
        for stream in (sys.stdout, sys.__stdout__):
            with contextlib.suppress(AttributeError, ValueError):  # the lesson may have closed it
                stream.flush()  # type: ignore[union-attr]
        log(end=os.fstat(1).st_size, error=None if error is None else _describe(error, mapped))
        if mapped and error is not None:
            log(missing=[*filter(None, [lacking(error)]), *lacking_in(tree)])
            tree.body.clear()  # once is enough
        if has_left or (error is not None and not job.keep_going):
            break


def _script(script: Path) -> tuple[list[Cell], Callable[[Cell], Any], ast.Module]:
    cells = lessons.script_cells(script)
    tree = ast.Module([cell.code for cell in cells], [])
    main = sys.modules["__main__"] = ModuleType("__main__", ast.get_docstring(tree, clean=False))
    main.__file__ = str(script)

    def execute(cell: Cell) -> BaseException | None:
        is_lazy = vars(main).get("annotations") is __future__.annotations
        flags = __future__.annotations.compiler_flag if is_lazy else 0
        is_text = isinstance(cell.code, ast.Expr) and isinstance(cell.code.value, ast.Constant)
        alone = ast.Module([] if is_text else [cell.code], [])  # text would become the docstring
        try:
            exec(compile(alone, script, "exec", flags, dont_inherit=True), vars(main))
        except BaseException as error:
            return error
        return None

    return cells, execute, tree


def _notebook(notebook: Path) -> tuple[list[Cell], Callable[[Cell], Any], ast.Module]:
    cells = lessons.notebook_cells(notebook)
    from scratchml.commands.notebook import Shell

    shell, tree = Shell.start(), ast.Module([], [])
    for cell in cells:
        with contextlib.suppress(SyntaxError, ValueError):
            tree.body += ast.parse(shell.transform_cell(cell.code)).body
    return cells, shell.execute, tree


def _seed(seed: int, text: str, mapped: bool) -> None:
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in text:  # the original takes seconds to import
        with contextlib.suppress(ImportError):  # the lesson will say so itself
            (mapping.stand_in if mapped else __import__)("torch").manual_seed(seed)


def _describe(error: BaseException, mapped: bool) -> str:
    if mapped and (name := lacking(error)):
        return f"scratchml does not have {name}"
    if isinstance(error, ModuleNotFoundError) and error.name in mapping.VERSIONS:
        package = "scikit-learn" if error.name == "sklearn" else error.name
        return f"{package} is not installed, and compare needs it. `run` does not."
    first_line = str(error).strip().partition("\n")[0][:300]
    hint = advice(error) if mapped else None
    return f"{type(error).__name__}: {first_line} {hint or ''}".strip(": ")


def _main(job: list[Any], mapped: bool, log_file: str) -> None:
    def log(**record: Any) -> None:
        with open(log_file, "a", encoding="ascii") as file:
            print(json.dumps(record), file=file)

    try:
        _run_here(Job(*job), mapped, log)
    except (lessons.LessonError, OSError) as error:
        log(error=str(error))
    log(finished=True)


if __name__ == "__main__":
    _main(*json.loads(sys.argv[1]))
