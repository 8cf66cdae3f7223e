"""Check the plain arguments of public calls."""

from numbers import Integral, Real
from typing import Any

import numpy as np


def check_number(
    name: str,
    value: Any,
    low: float,
    *,
    integer: bool = False,
    above: bool = False,
    others: tuple[str | None, ...] = (),
) -> None:
    """Require a finite number of at least `low`, or more than `low` with `above`, or one of `others`."""
    if isinstance(value, str | None) and value in others:
        return
    is_number = isinstance(value, Integral if integer else Real) and not isinstance(value, bool)
    if not (is_number and (value > low if above else value >= low) and value < np.inf):
        kind = " or ".join([*map(repr, others), "an integer" if integer else "a finite number"])
        raise ValueError(f"{name} must be {kind} {'above' if above else 'of at least'} {low}, not {value!r}")
