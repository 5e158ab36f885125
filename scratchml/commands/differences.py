"""Which printed lines disagree, and the known reasons why numbers can."""

import difflib
import itertools
import math
import re

from scratchml.commands.mapping import VERSIONS

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
_N = r"\d+(?:\.\d*)?(?:e[-+]?\d+)?"
_TIME_UNIT = r"(?-i:[nuµμm]?s|secs?|seconds?|초|it/s|s/it)"
_TIME_LABEL = (  # "survival time" is data
    r"(?:(?:fit|fitting|train|training|score|predict|prediction|run|execution|total|wall|cpu"
    r"|elapsed)[ _]time|elapsed|(?:^|[,|] *)time(?= ?[:=]| taken))"
)

# What changes from run to run, or only says which library ran: (pattern, what takes its place).
_INCIDENTAL = [
    (r"(?<=at )0x[0-9a-f]+", "(address)"),
    (r"(<(?:class '|function )?)(?:sklearn|torch|torchvision|scratchml)(?:\.\w+)*\.(\w+)", r"\1\2"),
    (rf"\b(?:{'|'.join(map(re.escape, VERSIONS.values()))})(?:\+\w+)?(?![.\d])", "(version)"),
    (r"^(?:CPU times: |Wall time: |.* per loop \(mean).*", "(time)"),  # %time and %timeit
    (r"^The slowest run took .*\n", ""),
    (r"((?:fit|score)_time': )(?:array\()?\[[^\]]*\]", r"\1(time)"),  # from cross_validate
    (rf"(?<![\w.])(?:\d+m )?{_N}(?: ?(?:±|\+/-) ?{_N})? ?{_TIME_UNIT}(?![a-z\d])", "(time)"),
    (rf"({_TIME_LABEL}(?: taken| \(s\))?[ :=]+){_N}", r"\1(time)"),
]

# (what a lesson names, why its numbers can differ). docs/differences.md has the whole list.
_REASONS = [
    (
        r"DecisionTree|Forest|ExtraTrees|Boost|Bagging",
        "Tied splits: of equally good splits we take the first, and scikit-learn draws one.",
    ),
    (
        r"Forest|ExtraTrees|Bagging|max_features|subsample",
        "Random trees: a seed repeats them, but draws other features than in scikit-learn.",
    ),
    (
        r"Logistic|SV[CR]|Lasso|ElasticNet|MLP(Classifier|Regressor)",
        "A solver's tolerance: each library stops at its own point near the optimum. Lower tol.",
    ),
    (r"Neighbors", "Tied neighbours: of rows at the same distance we take the earlier."),
    (r"PCA|TruncatedSVD", "Components of a large table: scikit-learn approximates them at random."),
    (r"TSNE", "t-SNE: rounding errors grow into another picture that is as good."),
    (
        r"\btorch\b|float32",
        "float32 rounding: sums run in another order, and training magnifies it.",
    ),
]


def differences(theirs: str, ours: str, tolerance: float) -> list[tuple[str, str]]:
    r"""(their line, our line) wherever the words or the numbers disagree.

    >>> differences("loss 0.2500 in 3 s\nscore 0.91", "loss 0.2501 in 1 s\nscore 0.95", 1e-4)
    [('score 0.91', 'score 0.95')]
    """
    if theirs == ours:
        return []
    theirs, ours = _essentials(theirs), _essentials(ours)
    if _agree(theirs, ours, tolerance):  # an array's lines can break in other places
        return []
    # Lines are paired by their words, so that one extra line does not shift all that follow.
    left, right = theirs.splitlines(), ours.splitlines()
    matcher = difflib.SequenceMatcher(None, list(map(_words, left)), list(map(_words, right)))
    found = []
    for _, a, b, c, d in matcher.get_opcodes():
        pairs = itertools.zip_longest(left[a:b], right[c:d], fillvalue="(no such line)")
        found += [pair for pair in pairs if not _agree(*pair, tolerance)]
    return found


def reasons(source: str, found: list[tuple[str, str]]) -> list[str]:
    """The known reasons that apply to the models in `source`, if any numbers differ."""
    numbers = re.compile(rf"\b{_N}").findall  # but not the 64 of int64
    if all(numbers(theirs) == numbers(ours) for theirs, ours in found):
        return []
    return [reason for names, reason in _REASONS if re.search(names, source)]


def _essentials(text: str) -> str:
    text = _without_time_columns(text)
    for pattern, replacement in _INCIDENTAL:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE | re.MULTILINE)
    return text


def _without_time_columns(text: str) -> str:
    """pandas sets each number flush right under its heading, such as mean_fit_time."""
    lines, ends = [], set[int]()
    for line in text.splitlines():
        headings = {match.end() for match in re.finditer(r"(?<= )\w*(?:fit|score)_time\b", line)}
        ends = headings or (ends if line.strip() else set())
        for match in reversed([m for m in _NUMBER.finditer(line) if m.end() in ends]):
            line = f"{line[: match.start()]}(time){line[match.end() :]}"
        lines.append(line)
    return "\n".join(lines)


def _words(line: str) -> str:
    return "".join(_NUMBER.sub("#", line).split())


def _agree(theirs: str, ours: str, tolerance: float) -> bool:
    numbers = zip(_NUMBER.findall(theirs), _NUMBER.findall(ours))
    return _words(theirs) == _words(ours) and all(_close(a, b, tolerance) for a, b in numbers)


def _close(a: str, b: str, tolerance: float) -> bool:
    if a.lstrip("+-").isdigit() and b.lstrip("+-").isdigit():
        return a == b or float(a) == float(b) == 0
    # With four decimals or more, a last digit that is off by one is only rounding.
    decimals = max(len(text.partition(".")[2]) if "e" not in text.lower() else 0 for text in (a, b))
    rounding = 1.01 * 10.0**-decimals if decimals >= 4 else 0
    return math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=max(rounding, 1e-12))
