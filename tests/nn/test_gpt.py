"""The GPT among the examples runs under both sets of imports, and prints the same."""

import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[2] / "examples" / "gpt.py"


def test_a_few_steps_print_what_torch_prints(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["gpt.py", "4"])
    source, printed = SCRIPT.read_text(encoding="utf-8"), []
    for library in ("scratchml", "torch"):
        exec(
            source.replace("scratchml", library), {"__file__": str(SCRIPT), "__name__": "__main__"}
        )
        printed.append(capsys.readouterr().out)
    assert printed[0] == printed[1] and "step    4: loss 3." in printed[0]
