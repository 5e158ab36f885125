"""What scikit-learn's own `Pipeline` and searches ask of an estimator, as plain objects."""

from types import SimpleNamespace as Tags
from typing import Any


def default_tags(estimator: Any) -> Tags:
    kind = getattr(estimator, "_estimator_type", None)
    classifier = Tags(poor_score=False, multi_class=True, multi_label=False)
    transformer = Tags(preserves_dtype=["float64"])
    return Tags(
        estimator_type=kind,
        classifier_tags=classifier if kind == "classifier" else None,
        regressor_tags=Tags(poor_score=False) if kind == "regressor" else None,
        transformer_tags=transformer if hasattr(estimator, "transform") else None,
        target_tags=Tags(
            required=kind in ("classifier", "regressor") or getattr(estimator, "_needs_y", False),
            one_d_labels=False,
            two_d_labels=False,
            positive_only=False,
            multi_output=getattr(estimator, "_multi_output", False),
            single_output=True,
        ),
        input_tags=Tags(
            one_d_array=False,
            two_d_array=True,
            three_d_array=False,
            sparse=True,
            categorical=False,
            string=False,
            dict=False,
            positive_only=False,
            allow_nan=getattr(estimator, "_allow_nan", False),
            pairwise=False,
        ),
        array_api_support=False,
        no_validation=False,
        non_deterministic=False,
        requires_fit=True,
        _skip_test=False,
    )
