"""A lesson is a script or a notebook. Find lessons, and read one as a list of cells."""

import ast
import json
import os
import re
import sys
import textwrap
import warnings
from pathlib import Path
from typing import Any, NamedTuple

SUFFIXES = (".py", ".ipynb")


class LessonError(Exception):
    """The lesson cannot be run at all."""


class Cell(NamedTuple):
    """A notebook's cell of code, or a script's top-level statement."""

    place: str  # "cell 3", counting cells of code, or "line 12"
    code: Any  # text in a notebook, and a syntax tree in a script
    may_fail: bool = False


def is_notebook(lesson: Path) -> bool:
    return lesson.suffix.lower() == ".ipynb"


def lessons_in(folder: Path) -> list[Path]:
    """Its scripts and notebooks at any depth, but not hidden ones or an environment's."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "__")):
            continue
        if path.is_dir() and not path.is_symlink() and not (path / "pyvenv.cfg").exists():
            found += lessons_in(path)
        elif path.is_file() and path.suffix.lower() in SUFFIXES:
            found.append(path)
    return found


def enter(lesson: Path, arguments: list[str]) -> None:
    """Set this process up as `python lesson arguments` would."""
    sys.argv, sys.path[0] = [str(lesson), *arguments], str(lesson.resolve().parent)


def script_cells(script: Path) -> list[Cell]:
    try:
        statements = ast.parse(script.read_bytes(), str(script)).body
    except (SyntaxError, ValueError) as error:
        raise LessonError(f"{script.name} is not a Python script in UTF-8: {error}") from None
    return [Cell(f"line {each.lineno}", each) for each in statements]


def notebook_cells(notebook: Path) -> list[Cell]:
    try:
        import IPython  # noqa: F401
        import nbformat
    except ImportError:
        raise LessonError(
            "Notebooks need two more packages: pip install ipython nbformat"
        ) from None
    try:
        with warnings.catch_warnings(action="ignore"):  # about details that do not concern us
            document = nbformat.reads(json.dumps(json.loads(notebook.read_bytes())), as_version=4)
        if odd := {cell.cell_type for cell in document.cells} - {"code", "markdown", "raw"}:
            raise ValueError(f"a cell of the type {odd.pop()!r}")  # it may be code, so no skipping
        cells = [cell for cell in document.cells if cell.cell_type == "code"]
        found = [
            Cell(f"cell {n}", cell.source, "raises-exception" in cell.metadata.get("tags", ()))
            for n, cell in enumerate(cells, 1)
            if cell.source.strip()
        ]
        language = document.metadata.get("kernelspec", {}).get("language") or "python"
    except Exception as error:  # nbformat has no one error for a file that it cannot read
        raise LessonError(
            f"{notebook.name} is not a notebook ({textwrap.shorten(str(error), 100)}). Save it "
            "again from Jupyter, or download the raw file and not the page that shows it."
        ) from None
    if not language.lower().startswith("python"):
        raise LessonError(f"{notebook.name} is written in {language}, not Python.")
    if not found:
        raise LessonError(f"{notebook.name} has no code to run.")
    return found


def text_of(lesson: Path) -> str:
    """Its code and that of the modules beside it that it imports, to look for names in."""
    if is_notebook(lesson):
        text = "\n".join(cell.code for cell in notebook_cells(lesson))
    else:
        text = lesson.read_text("utf-8", errors="replace")
    modules = [
        lesson.with_name(f"{name}.py") for name in re.findall(r"(?:from|import) (\w+)", text)
    ]
    return text + "".join(
        m.read_text("utf-8", errors="replace") for m in modules if os.path.isfile(m)
    )
