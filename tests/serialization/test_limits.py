"""Files that are protected, and small files that claim much."""

import io
import json
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

from scratchml import load, save
from scratchml.linear_model import Ridge
from scratchml.serialization import container
from scratchml.serialization.recipes import RECIPES
from tests.helpers import peak_memory_below

MANY = {"type": "range", "value": [0, 10**6, 1]}


def file_of(description, **arrays):
    contents = json.dumps(description)
    metadata = {"format": "2", "contents": contents, "crc32": container._checksum(contents, arrays)}
    metadata = {f"scratchml.{key}": text for key, text in metadata.items()}
    return io.BytesIO(safetensors.numpy.save(arrays, metadata))


def listed(dtype, items):
    return {"type": "array", "dtype": dtype, "shape": [-1], "items": items}


def ridge(coef):
    return {"type": "object", "class": "Ridge", "items": [["coef_", coef]]}


def test_a_small_file_cannot_unfold_to_a_large_one():
    stored = {"type": "array", "name": "a", "order": "F"}
    claims = [{"type": kind, "items": MANY} for kind in ("set", "tuple", "Size", "dict")]
    claims += [{"type": kind, "value": MANY} for kind in RECIPES]
    claims += [
        {"type": "dict", "items": [MANY]},
        {"type": "deque", "value": [MANY, None]},
        {"type": "defaultdict", "value": [None, [MANY]]},
        {"type": "masked array", "items": [MANY, False]},
        {"type": "RandomState", "value": {"type": "tuple", "items": ["MT19937", MANY, 0]}},
        listed("|O", MANY),
        listed("<U9", [MANY]),
        listed("<U100000000", [""]),
        listed("(100000000,)U1", [""]),
        listed("<U0", ["a" * 5000] + [""] * 5000),
        [listed("<U500000", [""])] * 100,
        [stored] * 100,
        ridge(MANY),
        ridge({"type": "range", "value": [0, 10**30, 1]}),
        ridge({"type": "array", "name": "empty"}),
    ]
    files = [file_of(claim, a=np.eye(2), empty=np.empty((2**30, 0))) for claim in claims]
    assert load(file_of([MANY, ridge(1)]))[0] == range(10**6)
    for file in files:
        with peak_memory_below(15), pytest.raises(ValueError, match="corrupt|1,000 times"):
            load(file)


def test_a_generator_that_would_never_finish_a_draw_is_refused():
    stuck = np.random.RandomState()
    stuck.set_state(("MT19937", np.zeros(624, np.uint32), 624))
    save(stuck, file := io.BytesIO())
    with pytest.raises(ValueError, match="random generator"):
        load(io.BytesIO(file.getvalue()))


def test_an_object_checks_its_own_structure_as_it_is_loaded(monkeypatch):
    def check(model):
        raise ValueError(f"coef_ is {model.coef_}")

    monkeypatch.setattr(Ridge, "_check_structure", check, raising=False)
    with pytest.raises(ValueError, match="coef_ is 7"):
        load(file_of([ridge(7)]))


def test_what_could_not_be_loaded_is_not_saved(tmp_path, monkeypatch):
    for value in [np.zeros(100, "U20000"), Ridge(range(10**6))]:
        with pytest.raises(ValueError, match="1,000 times"):
            save(value, tmp_path / "f")
    monkeypatch.setattr(container, "MAX_HEADER", 1000)
    for value in ['"' * 300, [np.ones(1)] * 8]:
        with pytest.raises(ValueError, match="exceed 100 MB"):
            save(value, tmp_path / "f")
    assert not os.listdir(tmp_path)


def test_a_file_with_no_arrays_opens_and_when_cut_short_is_never_called_a_pickle():
    starts = set()
    for length in range(480, 1400, 8):  # the header's length comes first, and can look like one
        save("a" * length, file := io.BytesIO())
        data = file.getvalue()
        starts.add(data[:2])
        assert load(io.BytesIO(data)) == "a" * length
        for size in (2, 6, 100):
            with pytest.raises(ValueError, match="truncated"):
                load(io.BytesIO(data[:size]))
    assert {b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"} <= starts


@contextmanager
def ordinary_user():
    """root may write to anything."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.mark.skipif(os.name != "posix", reason="needs users")
@pytest.mark.parametrize(("protected", "target"), [("f", "f"), ("f", "link"), (".", "f")])
def test_what_is_write_protected_is_left_alone(protected, target):
    save(1, io.BytesIO())  # imports what saving needs
    with ordinary_user(), tempfile.TemporaryDirectory() as folder:
        save("old", Path(folder, "f"))
        Path(folder, "link").symlink_to("f")
        Path(folder, protected).chmod(0o555)
        with pytest.raises(PermissionError, match="f: it or its folder is write-protected"):
            save("new", Path(folder, target))
        assert load(Path(folder, "f")) == "old" and sorted(os.listdir(folder)) == ["f", "link"]
