"""The code in the docs runs, and what the docs, the lessons and the source point to exists."""

import importlib
import operator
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
        assert without_line_numbers(capsys.readouterr().out) == without_line_numbers(shown)


def without_line_numbers(text):
    return re.sub(r"(?<=\.py):\d+", "", text)


def test_the_readme_quotes_the_source_as_it_is():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    path, quoted = re.search(
        r"\]\((scratchml/\S+\.py)\).*?```py\n(.*?)```", text, re.DOTALL
    ).groups()
    assert quoted.count("\n") >= 20
    assert quoted in (ROOT / path).read_text(encoding="utf-8")


def test_each_function_in_the_reading_order_is_in_a_file_of_its_row():
    text = (ROOT / "docs" / "reading-order.md").read_text(encoding="utf-8")
    for row in re.findall(r"^\|.*scratchml/.*\| (?=`).*", text, re.MULTILINE):
        paths = re.findall(r"scratchml/[\w/]+\.py", row)
        source = "".join((ROOT / path).read_text(encoding="utf-8") for path in paths)
        for name in re.findall(r"(\w+)`(?=[\\, ])", row):
            assert f"def {name}(" in source, (name, paths)


def test_each_family_has_what_its_row_of_supported_says():
    text = (ROOT / "docs" / "supported.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \|(.*?)\|", text.partition("### Our own")[0], re.M)
    assert len(rows) > 20
    for family, has in rows:
        module = importlib.import_module(f"scratchml.{family}")
        for name in set(re.findall(r"`([\w.]+)`", has)) - {"decision_path"}:  # that is a method
            assert callable(operator.attrgetter(name)(module)), name


def test_every_file_and_test_that_is_named_exists():
    for source in [*PAGES, ROOT / "CHANGELOG.md", *LESSONS, *(ROOT / "scratchml").rglob("*.py")]:
        text = source.read_text(encoding="utf-8")
        named = r"(?<![\w/])((?:scratchml|tests|docs|examples|benchmarks)/[\w/]+\.\w+)(?:::(\w+))?"
        for path, test in re.findall(named, text):
            assert (ROOT / path).exists(), (source, path)
            assert not test or f"def {test}(" in (ROOT / path).read_text(encoding="utf-8"), test
        for link in re.findall(r"\]\((?!http)([^)#]+)", text) if source.suffix == ".md" else []:
            assert (source.parent / link).exists(), (source, link)
