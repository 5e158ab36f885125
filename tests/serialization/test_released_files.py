"""A file of each released format still opens, and gives the answers that are stored in it.

These files are never written again. If a test here fails, a migration is missing.
"""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose, assert_array_equal

import scratchml
from scratchml.base import clone
from tests.estimators import answers
from tests.serialization.freeze import SMALL_THINGS, first_test_rows, network


def released(version):
    return scratchml.load(Path(__file__).with_name(f"format_{version}.safetensors"))


def assert_close(result, expected):
    assert_allclose(result.detach().cpu().numpy(), expected.detach().cpu().numpy(), atol=1e-5)


@pytest.mark.parametrize(("version", "n_estimators"), [(1, 26), (2, 77)])
def test_the_checkpoint_and_the_estimators_open(version, n_estimators):
    saved = released(version)
    assert (saved["epoch"], saved["notes"]) == (3, "물고기")
    model = network(scratchml).eval()
    model.load_state_dict(saved["model"])
    scratchml.optim.Adam(model.parameters()).load_state_dict(saved["optimizer"])
    assert_close(model(saved["images"]), saved["scores"])

    assert len(saved["estimators"]) == n_estimators
    for estimator, expected in saved["estimators"]:
        name = repr(clone(estimator))  # which needs every option
        if expected.dtype.kind in "US":
            assert_array_equal(answers(estimator, saved["X"]), expected, err_msg=name)
        else:
            assert_allclose(answers(estimator, saved["X"]), expected, atol=1e-8, err_msg=name)


def test_what_format_2_added_opens():
    saved = released(2)
    assert repr(saved["small things"]) == repr(SMALL_THINGS)
    for encoder, expected in saved["encoders"]:
        assert_array_equal(encoder.transform(saved["labels"]), expected)
    for splitter, expected in saved["splitters"]:
        assert_array_equal(first_test_rows(splitter, saved["labels"]), expected)

    module = saved["module"]
    for result, expected in zip(module(), saved["outputs"], strict=True):
        assert_close(result, expected)
    assert "Transformer" in repr(module)
    sum(result.sum() for result in module.train()()).backward()  # it can go on training
    assert module.others["shared"].weight.grad is not None
