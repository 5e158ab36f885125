"""Run a lesson that was written for scikit-learn, torch or torchvision on scratchml instead."""

import os
import runpy
import sys
import traceback
from pathlib import Path

from scratchml.commands import lessons, mapping
from scratchml.commands.missing import advice, lacking

_RUNNERS = ("<frozen runpy>", runpy.__file__, os.path.dirname(__file__))


def run(lesson: Path, arguments: list[str]) -> int:
    """Run it as `python lesson arguments` or Jupyter would. Returns the exit status."""
    lessons.enter(lesson, arguments)
    mapping.start()
    if lessons.is_notebook(lesson):
        return _run_notebook(lesson)
    try:
        runpy.run_path(str(lesson), run_name="__main__")
    except Exception as error:
        _report(error)
        return 1
    return 0


def _run_notebook(notebook: Path) -> int:
    cells = lessons.notebook_cells(notebook)
    from scratchml.commands.notebook import Shell

    os.environ["MPLBACKEND"] = "Agg"
    os.chdir(notebook.parent)
    shell = Shell.start()
    for cell in cells:
        error = shell.execute(cell)
        if isinstance(error, SystemExit):
            raise error
        if error is not None:
            sys.stdout.flush()
            print(f"{notebook.name} stopped in {cell.place}.", file=sys.stderr)
            _report(error)
            return 1
    return 0


def _report(error: BaseException) -> None:
    """The lesson's own traceback. For a name that we lack, the line that asked for it is enough."""
    report = traceback.TracebackException.from_exception(error)
    runners = (*_RUNNERS, *getattr(sys.modules.get("IPython"), "__path__", ()))
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(runners)]
    if lacking(error):
        ours = str(Path(__file__).parents[1]) + os.sep
        asked = [frame for frame in report.stack if not frame.filename.startswith(ours)]
        lines = traceback.format_list(asked[-1:])
    else:
        lines = list(report.format())
    if message := advice(error):
        lines.append(f"{message}\n")
    sys.stderr.writelines(lines)
