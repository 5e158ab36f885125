import json
import subprocess
import sys

import pytest


@pytest.fixture
def write(tmp_path):
    """Write a script, or a notebook with these cells of code."""

    def write(name, *cells):
        text = "\n".join(cells)
        if name.endswith(".ipynb"):
            code = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
            cells = [code | {"source": cell} if isinstance(cell, str) else cell for cell in cells]
            cells.insert(0, {"cell_type": "markdown", "metadata": {}, "source": "# 물고기"})
            text = json.dumps({"nbformat": 4, "nbformat_minor": 2, "metadata": {}, "cells": cells})
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))

    def command(*words):
        line = [sys.executable, "-m", "scratchml", *words]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return command
