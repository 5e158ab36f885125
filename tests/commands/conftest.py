import json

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


@pytest.fixture(autouse=True)
def ipython_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
