"""The small tables that ship with the package.

Each is a CSV file in `data/` whose last column is the target, beside a text that describes it and
gives credit. Every loader returns a `Bunch`, or just `(data, target)` under `return_X_y=True`.
`as_frame=True` gives pandas objects in place of arrays.
"""

import gzip
from pathlib import Path
from typing import Any

import numpy as np

from scratchml.base.bunch import Bunch
from scratchml.validation.parameters import between, whole

_FOLDER = Path(__file__).parent / "data"


def load_iris(*, return_X_y: bool = False, as_frame: bool = False) -> Any:
    """150 flowers of three species, with four measurements each.

    >>> iris = load_iris()
    >>> iris.data.shape, iris.feature_names[0], str(iris.target_names[0])
    ((150, 4), 'sepal length (cm)', 'setosa')
    """
    iris = _read("iris.csv", ["setosa", "versicolor", "virginica"])
    iris.update(filename="iris.csv", data_module="scratchml.datasets.data")
    return deliver(iris, return_X_y, as_frame)


def load_wine(*, return_X_y: bool = False, as_frame: bool = False) -> Any:
    """178 wines of three cultivars, with 13 chemical measurements each."""
    return deliver(_read("wine.csv", ["class_0", "class_1", "class_2"]), return_X_y, as_frame)


def load_breast_cancer(*, return_X_y: bool = False, as_frame: bool = False) -> Any:
    """569 tumours, malignant (0) or benign (1), with 30 measurements each."""
    tumours = _read("breast_cancer.csv", ["malignant", "benign"])
    tumours.feature_names = np.array(tumours.feature_names)  # lessons index them with a mask
    tumours.update(filename="breast_cancer.csv", data_module="scratchml.datasets.data")
    return deliver(tumours, return_X_y, as_frame)


def load_fish(*, return_X_y: bool = False, as_frame: bool = False) -> Any:
    """The length and weight of 35 bream (1) and 14 smelt (0)."""
    return deliver(_read("fish.csv", ["smelt", "bream"]), return_X_y, as_frame)


def load_diabetes(*, return_X_y: bool = False, as_frame: bool = False, scaled: bool = True) -> Any:
    """442 patients, with ten measurements each, and how far their disease had gone a year later."""
    patients = _read("diabetes.csv", [])
    del patients["target_names"]
    patients.target = patients.target.astype(np.float64)
    if scaled:
        centred = patients.data - patients.data.mean(axis=0)
        patients.data = centred / np.linalg.norm(centred, axis=0)
    return deliver(patients, return_X_y, as_frame)


def load_digits(*, n_class: int = 10, return_X_y: bool = False, as_frame: bool = False) -> Any:
    """1,797 handwritten digits of 8 × 8 pixels, or only those below `n_class`."""
    whole(1).check("n_class", n_class)
    between(1, 10).check("n_class", n_class)
    digits = _read("digits.csv.gz", list(range(10)))
    kept = digits.target < n_class
    data = digits.data[kept]
    digits = Bunch(  # in the order of scikit-learn's keys, which lessons print
        data=data,
        target=digits.target[kept],
        frame=None,
        feature_names=digits.feature_names,
        target_names=digits.target_names,
        images=data.reshape(-1, 8, 8),
        DESCR=digits.DESCR,
    )
    return deliver(digits, return_X_y, as_frame)


def _read(filename: str, target_names: list[Any]) -> Bunch:
    content = (_FOLDER / filename).read_bytes()
    if filename.endswith(".gz"):
        content = gzip.decompress(content)
    header, *rows = content.decode().splitlines()
    table = np.loadtxt(rows, delimiter=",")
    return Bunch(
        data=table[:, :-1].copy(),
        target=table[:, -1].astype(np.int64),
        frame=None,
        target_names=np.array(target_names),
        DESCR=(_FOLDER / f"{filename.split('.')[0]}.txt").read_text(encoding="utf-8"),
        feature_names=header.split(",")[:-1],
    )


def deliver(table: Bunch, return_X_y: bool, as_frame: bool, target: str = "target") -> Any:
    """The table in the form that a loader was asked for."""
    if as_frame:
        try:
            import pandas
        except ImportError as error:
            raise ImportError("as_frame=True needs pandas: `pip install pandas`.") from error
        table.data = pandas.DataFrame(table.data, columns=table.feature_names)
        table.target = pandas.Series(table.target, name=target)
        table.frame = table.data.assign(**{target: table.target})
    return (table.data, table.target) if return_X_y else table
