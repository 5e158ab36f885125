"""Run lessons on the original libraries and on scratchml, and say where their output differs."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from scratchml.commands.differences import differences, reasons
from scratchml.commands.lessons import text_of
from scratchml.commands.side import Job, Outcome, run_side

EXIT_STATUS = {"same": 0, "silent": 0, "differs": 1, "stops": 2}
BRIEF = 5  # the errors and the differences that are shown for each of several lessons


class Row(NamedTuple):
    lesson: str
    result: str
    original: float  # seconds
    scratchml: float
    note: str
    missing: list[str]


def compare(jobs: list[Job], tolerance: float) -> int:
    """Returns the exit status: 0 if the two agree, 1 if a lesson differs, and 2 if one stops."""
    rows = []
    try:
        for number, job in enumerate(jobs, 1):
            print(f"[{number}/{len(jobs)}] {job.lesson}", flush=True)
            theirs, ours = run_side(job, mapped=False), run_side(job, mapped=True)
            rows.append(_judge(job, theirs, ours, tolerance, BRIEF if len(jobs) > 1 else None))
    except KeyboardInterrupt:
        print(f"Interrupted after {len(rows)} of {len(jobs)} lessons.")
    _print_table(rows)
    return max(EXIT_STATUS[row.result] for row in rows) if len(rows) == len(jobs) else 2


def _judge(job: Job, theirs: Outcome, ours: Outcome, tolerance: float, most: int | None) -> Row:
    """Print the lesson's errors and differences, and sum them up."""
    stops = _stops(theirs.errors, ours.errors)
    _show([f"  {where}: {error}" for where, error in stops], most)

    # A cell that only one side got through is a stop, unless the other left early with no error.
    places = theirs.printed | ours.printed
    found = [
        (place, pair)
        for place in places
        if not stops or (place in theirs.printed and place in ours.printed)
        for pair in differences(
            theirs.printed.get(place, ""), ours.printed.get(place, ""), tolerance
        )
    ]
    _show([f"  {at}\n    original:  {a}\n    scratchml: {b}" for at, (a, b) in found], most)
    if found:
        for reason in reasons(text_of(Path(job.lesson)), [pair for _, pair in found]):
            print(f"  Possible reason. {reason}")

    n_lines = sum(bool(line.strip()) for line in "".join(theirs.printed.values()).splitlines())
    tally = f"{len(found)} of {max(n_lines, len(found))} lines differ"
    if stops:
        result, note = "stops", f"{stops[0][0]}; {tally}" if found else stops[0][0]
    elif found:
        result, note = "differs", tally
    elif n_lines:
        result, note = "same", f"{n_lines} line{'s' * (n_lines > 1)}"
    else:
        result, note = "silent", "prints nothing, so nothing was compared"
    return Row(job.lesson, result, theirs.seconds, ours.seconds, note, ours.missing)


def _stops(theirs: dict[str, str], ours: dict[str, str]) -> list[tuple[str, str]]:
    """(who stopped where, the error). What stops scratchml alone comes first."""
    stops = [(f"scratchml at {at}", error) for at, error in ours.items() if at not in theirs]
    for at, error in theirs.items():
        if ours.get(at) == error:
            stops.append((f"both at {at}", error))
        elif at in ours:
            stops.append((f"both at {at}", f"{error}\n    and on scratchml: {ours[at]}"))
        else:
            stops.append((f"the original at {at}", error))
    return stops


def _show(entries: list[str], most: int | None) -> None:
    for entry in entries[:most]:
        print(entry)
    if most and len(entries) > most:
        print(f"  and {len(entries) - most} more: compare this lesson alone to see them")


def _print_table(rows: list[Row]) -> None:
    print(f"\n{'result':<8}{'original':>10}{'scratchml':>11}  lesson")
    for row in rows:  # names come last, since their letters can have any width
        times = f"{row.original:8.2f} s{row.scratchml:9.2f} s"
        print(f"{row.result:<8}{times}  {row.lesson} ({row.note})")
    counts = Counter(row.result for row in rows)
    summary = ", ".join(f"{result}: {counts[result]}" for result in EXIT_STATUS)
    print(f"\n{summary}. The times include imports.")

    names = Counter(name for row in rows for name in row.missing)
    if names:
        print("\nNames that scratchml lacks, and the lessons that use them:")
    for name, count in names.most_common():
        users = ", ".join(Path(row.lesson).name for row in rows if name in row.missing)
        print(f"{count:4}  {name}: {textwrap.shorten(users, 200, placeholder=' ...')}")
