"""The code in the docs runs, and what the docs, the lessons and the source point to exists."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LESSONS = sorted((ROOT / "examples").glob("[0-9]*.py"))
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_pages_code_runs_and_prints_the_text_below_it(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    if "distributed" in text:
        pytest.importorskip("distributed")
    for code, shown in re.findall(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", text, re.DOTALL):
        exec(code, names)
        assert capsys.readouterr().out == shown


def test_every_file_and_test_that_is_named_exists():
    for source in [*PAGES, *LESSONS, *(ROOT / "scratchml").rglob("*.py")]:
        text = source.read_text(encoding="utf-8")
        named = r"(?<![\w/])((?:scratchml|tests|docs|examples|benchmarks)/[\w/]+\.\w+)(?:::(\w+))?"
        for path, test in re.findall(named, text):
            assert (ROOT / path).exists(), (source, path)
            assert not test or f"def {test}(" in (ROOT / path).read_text(encoding="utf-8"), test
        for link in re.findall(r"\]\((?!http)([^)#]+)", text) if source.suffix == ".md" else []:
            assert (source.parent / link).exists(), (source, link)
