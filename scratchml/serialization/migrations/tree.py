"""A tree of format 1 had never seen NaN, and stored the gain of each split."""

from typing import Any

import numpy as np


def from_format_1(class_name: str, attributes: dict[str, Any]) -> dict[str, Any]:
    if class_name != "Tree":
        return attributes
    children, sizes = attributes["children"], attributes["n_node_samples"]
    left, right = np.take(sizes, children, mode="clip").T  # NaN follows the majority
    kept = {name: value for name, value in attributes.items() if name != "sqrt_decrease"}
    return kept | {"missing_go_to_left": (left > right).astype(np.uint8)}
