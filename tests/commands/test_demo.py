import re

from tests.helpers import run_python


def test_the_demo_trains_every_family_and_saves_a_figure(tmp_path):
    printed = run_python("-m", "scratchml", "demo", cwd=tmp_path)
    accuracies = [float(number) for number in re.findall(r" (0\.\d{4}) ", printed)]
    assert len(accuracies) == 9 and min(accuracies) > 0.8 and max(accuracies) > 0.98
    assert (tmp_path / "demo.png").read_bytes().startswith(b"\x89PNG")
