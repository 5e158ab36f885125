"""Each module here lists a family's estimators, for the tests of what all of them promise."""

from typing import NamedTuple

EXEMPT = "scikit-learn exempts its own estimator of this name"
WEIGHTS = "check_sample_weight_equivalence_on_dense_data"


class Listed(NamedTuple):
    path: str
    options: dict = {}  # that keep the tests quick, and stable on unscaled data
    good_fit: dict = {}  # further options, for the checks that ask for a good score
    fails: dict = {}  # checks of scikit-learn's that it does not pass, each with the reason
    numeric: bool = True  # False if it takes text, or has no answer for a new row
