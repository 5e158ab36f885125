"""Run a notebook's cells as Jupyter would: with magics, and printing each cell's last value."""

import sys
import warnings
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from scratchml.commands.lessons import Cell


class LastValue(DisplayHook):
    def write_output_prompt(self) -> None:
        """No "Out[3]:"."""

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        print(format_dict.get("text/plain", ""))


class Shell(InteractiveShell):
    """IPython with no screen, no history file and no keyboard."""

    @classmethod
    def start(cls) -> "Shell":
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
        settings = Config({"HistoryManager": {"enabled": False}})
        shell = cls.instance(config=settings, displayhook_class=LastValue, colors="nocolor")
        # Whether imports are mapped is settled already, and `compare` needs one side without.
        manager: Any = shell.extension_manager
        load = manager.load_extension
        manager.load_extension = lambda name: None if name == "scratchml" else load(name)
        return shell

    def execute(self, cell: Cell) -> BaseException | None:
        """Returns the error that the cell ended with."""
        self.shown: BaseException | None = None
        result = self.run_cell(cell.code, store_history=True)
        if "matplotlib.pyplot" in sys.modules:
            sys.modules["matplotlib.pyplot"].close("all")  # each cell starts a new figure
        error = result.error_before_exec or result.error_in_exec or self.shown
        if cell.may_fail and isinstance(error, Exception):
            print(type(error).__name__)  # so that `compare` sees whether both sides fail alike
            return None
        return error

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """Some magics, such as %%capture and %run, show an error and then report success."""
        self.shown = sys.exc_info()[1]

    showsyntaxerror = showindentationerror = show_usage_error = showtraceback

    def enable_matplotlib(self, gui: Any = None) -> tuple[Any, str]:
        return gui, "agg"

    def ask_exit(self) -> None:
        raise SystemExit
