"""Redraw the README's pictures: `python docs/draw_gallery.py`."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

from scratchml.datasets import make_moons
from scratchml.mixture import GaussianMixture
from scratchml.plot.stepping.layout import Film
from scratchml.svm import SVC
from scratchml.tree import DecisionTreeClassifier

DOCS = Path(__file__).parent
# A lesson's number, and which of its figures.
PICTURES = {"neighbours": ("01", 1), "rates": ("03", 2), "margins": ("08", 2), "graph": ("15", 1)}
FRAMES = 16


def draw_steps():
    """Three of `plot.steps`'s animations, side by side."""
    X, y = make_moons(90, noise=0.17, random_state=3)
    rng = np.random.default_rng(1)
    shapes = [([0, 0], [[1.6, 0.9], [0, 0.4]]), ([3, -1.5], [[0.5, 0], [0, 0.5]])]
    shapes += [([-1, 3], [[1.2, -0.4], [0, 0.45]])]
    clouds = np.vstack([mean + rng.normal(size=(45, 2)) @ shape for mean, shape in shapes])
    mixture = GaussianMixture(3, means_init=[[-3, -2], [3, 3], [-3, 1]], random_state=0)
    films = {
        "A tree splits": Film(DecisionTreeClassifier(max_leaf_nodes=6), X, y),
        "SMO finds the margin": Film(SVC(C=10, tol=0.05), X, y),
        "EM fits three Gaussians": Film(mixture, clouds, None),
    }

    figure, axes = plt.subplots(1, 3, figsize=(9.6, 3.3), dpi=90)
    figure.subplots_adjust(left=0.01, right=0.99, bottom=0.09, top=0.9, wspace=0.04)
    frames = []
    for i in range(FRAMES):
        for ax, (name, film) in zip(axes, films.items()):
            chosen = film.choose(None, FRAMES)
            ax.clear()
            film.draw(ax, chosen[i * len(chosen) // FRAMES])
            ax.set(xticks=[], yticks=[], ylabel="", xlabel=ax.get_title())
            ax.set_title(name, weight="bold", color="0.15")
            ax.spines[:].set_color("0.75")
        figure.canvas.draw()
        frames.append(Image.fromarray(np.array(figure.canvas.buffer_rgba())).convert("RGB"))

    # With one palette for all, a frame stores only what has changed.
    palette = Image.fromarray(np.vstack(frames)).quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [500] * len(rest) + [2500]
    path = DOCS / "pictures" / "steps.gif"
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0)


plt.show = lambda: None
for name, (number, figure) in PICTURES.items():
    (lesson,) = (DOCS.parent / "examples").glob(f"{number}_*.py")
    runpy.run_path(str(lesson))
    plt.figure(figure).savefig(DOCS / "pictures" / f"{name}.png", dpi=80)
    plt.close("all")
draw_steps()
