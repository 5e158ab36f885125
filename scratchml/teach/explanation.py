"""The working behind one prediction, as text and as a picture."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from scratchml.plot.style import axes, colour, literal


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
            (t.label, f"{t.value:+.4g}" if t.counts else f"({t.value:.4g})") for t in self._shown()
        ]
        rows.append((f"= {self.quantity}", f"{self.total:.4g}"))
        width = max(len(label) for label, _ in rows)
        table = [f"  {label:<{width}}  {value:>10}" for label, value in rows]
        return "\n".join([self._headline(), *table, *self.notes])

    def plot(self, ax: Any = None) -> Any:
        """One bar for each term."""
        terms = self._shown()
        ax = axes(ax, (8, 1.4 + 0.32 * len(terms)))
        bars = ax.barh(
            range(len(terms)),
            [term.value for term in terms],
            color=[colour(term.value < 0) if term.counts else "white" for term in terms],
            hatch=["" if term.counts else "//" for term in terms],
            edgecolor="0.3",
        )
        ax.bar_label(bars, [f"{term.value:+.3g}" for term in terms], padding=3, size="small")
        labels = [literal(textwrap.fill(term.label, 60)) for term in terms]
        ax.set_yticks(range(len(terms)), labels, size="small")
        ax.axvline(0, color="0.3", linewidth=0.8)
        ax.use_sticky_edges = False
        ax.margins(x=0.22, y=0.03)
        ax.invert_yaxis()
        ax.set_title(literal(self._headline()), size="medium")
        ax.set_xlabel(literal(f"{self.quantity} = {self.total:.4g}"))
        return ax

    def _headline(self) -> str:
        answer = f"{self.prediction:.4g}" if isinstance(self.prediction, float) else self.prediction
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
