"""Format 1 stored a default for LinearRegression's `tol`, which had no effect then."""

from typing import Any


def from_format_1(class_name: str, attributes: dict[str, Any]) -> dict[str, Any]:
    if class_name == "LinearRegression" and attributes["tol"] == 1e-6:
        return attributes | {"tol": None}
    return attributes
