"""Redraw the README's gallery from the lessons: `python docs/draw_gallery.py`."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent
PICTURES = {"01": "neighbours", "03": "rates", "08": "margins", "10": "graph"}

plt.show = lambda: None
for number, name in PICTURES.items():
    (lesson,) = (DOCS.parent / "examples").glob(f"{number}_*.py")
    runpy.run_path(str(lesson))
    plt.savefig(DOCS / "pictures" / f"{name}.png", dpi=80)
    plt.close("all")
