"""Run a script on the original libraries and on scratchml, and show where the output differs."""

import difflib
import itertools
import math
import os
import re
import subprocess
import sys
import time
from pathlib import Path

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)


def compare(script: Path, arguments: list[str], tolerance: float) -> int:
    """Returns the exit status: 0 if the two agree, 1 if they differ, and 2 if either fails."""
    outputs = []
    for name, command in {"original": [], "scratchml": ["-m", "scratchml", "run"]}.items():
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, *command, str(script), *arguments],
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=os.environ | {"MPLBACKEND": "Agg", "PYTHONIOENCODING": "utf-8"},
        )
        if done.returncode:
            print(f"The {name} run failed:\n{done.stderr}", file=sys.stderr)
            if "ModuleNotFoundError" in done.stderr:
                print("compare needs the libraries that the script imports.", file=sys.stderr)
            return 2
        print(f"{name:<10} {time.perf_counter() - start:6.2f} s, imports included")
        outputs.append(done.stdout.splitlines())

    theirs, ours = outputs
    found = differences(theirs, ours, tolerance)
    for number, their_line, our_line in found:
        print(f"\nline {number}\n  original:  {their_line}\n  scratchml: {our_line}")
    if found:
        print(f"\n{len(found)} of {max(map(len, outputs))} lines differ.")
    elif not ours:
        print("The script prints nothing, so there is nothing to compare.")
    elif theirs == ours:
        print(f"The outputs agree: all {len(ours)} lines are identical.")
    else:
        print(f"The outputs agree, to {tolerance:g} or a rounding of the last printed digit.")
    return int(bool(found))


def differences(theirs: list[str], ours: list[str], tolerance: float) -> list[tuple[int, str, str]]:
    """(line number, their line, our line) wherever the words or the numbers disagree.

    >>> differences(["loss 0.2500", "score 0.91"], ["loss 0.2501", "score 0.95"], 1e-4)
    [(2, 'score 0.91', 'score 0.95')]
    """
    # Lines are paired by their words, so that one extra line does not shift all that follow.
    matcher = difflib.SequenceMatcher(None, list(map(_words, theirs)), list(map(_words, ours)))
    found = []
    for _, a, b, c, d in matcher.get_opcodes():
        pairs = itertools.zip_longest(theirs[a:b], ours[c:d], fillvalue="(no such line)")
        found += [(n, *pair) for n, pair in enumerate(pairs, a + 1) if not _agree(*pair, tolerance)]
    return found


def _words(line: str) -> str:
    return "".join(_NUMBER.sub("#", line).split())


def _agree(theirs: str, ours: str, tolerance: float) -> bool:
    numbers = zip(_NUMBER.findall(theirs), _NUMBER.findall(ours))
    return _words(theirs) == _words(ours) and all(_close(a, b, tolerance) for a, b in numbers)


def _close(a: str, b: str, tolerance: float) -> bool:
    if a.lstrip("+-").isdigit() and b.lstrip("+-").isdigit():
        return int(a) == int(b)
    # With four decimals or more, a last digit that is off by one is only rounding.
    decimals = max(len(text.partition(".")[2]) if "e" not in text.lower() else 0 for text in (a, b))
    rounding = 1.01 * 10.0**-decimals if decimals >= 4 else 0
    return math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=max(rounding, 1e-12))
