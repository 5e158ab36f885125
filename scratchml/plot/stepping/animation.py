"""matplotlib's animation, which here also plays in a notebook and needs no ffmpeg for a GIF."""

import base64
import tempfile
from pathlib import Path
from typing import Any

from matplotlib.animation import FuncAnimation


class Animation(FuncAnimation):
    """It plays under `plt.show()`, or as the last line of a cell. `save("steps.gif")` writes it."""

    def save(self, filename: Any, writer: Any = None, *args: Any, **kwargs: Any) -> None:
        is_gif = Path(filename).suffix.lower() == ".gif"
        super().save(filename, writer or ("pillow" if is_gif else None), *args, **kwargs)

    def _repr_html_(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := Path(folder, "steps.gif"))
            gif = base64.b64encode(path.read_bytes()).decode()
        return f'<img alt="The steps of the algorithm" src="data:image/gif;base64,{gif}">'
