"""The working behind one prediction, as text and as a picture."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scratchml.plot.style import axes, colour, extent, label, with_fonts


class Term(NamedTuple):
    label: str
    value: float
    counts: bool = True  # a neighbour's vote for another class is shown, but not added


@dataclass(repr=False)
class Explanation:
    """`terms` add up to `total`, which is the model's own `quantity` for this row."""

    quantity: str
    terms: list[Term]
    notes: list[str] = field(default_factory=list)
    in_order: bool = False  # whether the terms tell a story, or may be sorted by size
    model: str = ""
    prediction: Any = None

    @property
    def total(self) -> float:
        return math.fsum(term.value for term in self.terms if term.counts)

    def __repr__(self) -> str:
        rows = [
            (t.label, _number(t.value, "+") if t.counts else f"({_number(t.value)})")
            for t in self._shown()
        ]
        rows.append((f"= {self.quantity}", _number(self.total)))
        width = max(len(words) for words, _ in rows)
        table = [f"  {words:<{width}}  {value:>10}" for words, value in rows]
        return "\n".join([self._headline(), *table, *self.notes])

    def plot(self, ax: Any = None) -> Any:
        """One bar for each term."""
        terms = self._shown()
        labels = [label(term.label, 60) for term in terms]
        width, height = extent(labels)
        ax = axes(ax, (5 + width, 1.4 + (height + 0.12) * len(terms)))
        bars = ax.barh(
            range(len(terms)),
            [term.value for term in terms],
            color=[colour(term.value < 0) if term.counts else "white" for term in terms],
            hatch=["" if term.counts else "//" for term in terms],
            edgecolor="0.3",
        )
        ax.bar_label(bars, [f"{term.value:+.3g}" for term in terms], padding=3, size="small")
        ax.set_yticks(range(len(terms)), labels, size="small")
        ax.axvline(0, color="0.3", linewidth=0.8)
        ax.use_sticky_edges = False
        ax.margins(x=0.25)
        ax.set_ylim(len(terms) - 0.3, -0.7)
        ax.set_title(label(self._headline(), 50), size="medium")
        ax.set_xlabel(label(f"{self.quantity} = {_number(self.total)}", 50))
        return with_fonts(ax)

    def _headline(self) -> str:
        answer = _number(self.prediction) if isinstance(self.prediction, float) else self.prediction
        return f"{self.model} predicts {answer}"

    def _shown(self, most: int = 15) -> list[Term]:
        """The largest terms, and one more for all the rest."""
        if self.in_order:
            return self.terms
        terms = sorted(self.terms, key=lambda term: -abs(term.value))
        if len(terms) <= most + 1:
            return terms
        rest = math.fsum(term.value for term in terms[most:])
        return [*terms[:most], Term(f"the other {len(terms) - most} terms", rest)]


def _number(value: float, sign: str = "") -> str:
    """Four digits, but a price or a year is written out in full."""
    return f"{value:{sign}.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:{sign}.4g}"
