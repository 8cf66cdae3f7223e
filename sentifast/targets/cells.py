"""The meaning of one label or rating as people write it: " Pos" is "pos", and "4,0" and "4 stars" are 4."""

import math
import re
import unicodedata
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sentifast.missing import is_gap

Key = str | float

_NUMBER = r"[+\-]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[+\-]?\d+)?"
_RATING = re.compile(rf"(?:rated )?({_NUMBER})(?: ?(?:/|out of|of) ?(\d+))?(?:[ \-]?(?:stars?|★|⭐\ufe0f?))?\.?")
_DRAWN_STARS = re.compile("((?:★|⭐\ufe0f?)+)(☆*)")
_THOUSANDS = re.compile(r"[+\-]?[1-9]\d{0,2},\d{3}")


class Rating(NamedTuple):
    value: float
    out_of: int | None = None


def plain(cell: Any) -> str:
    """A cell with no regard to case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(cell)).casefold().split())


def parse_rating(cell: Any) -> Rating | None:
    """The rating in a cell such as 4, "4,5", "4/5", "4.0 out of 5 stars" or "★★★★☆", or None if it holds none."""
    if isinstance(cell, Real | Decimal | np.bool_):
        return Rating(float(cell))
    if not isinstance(cell, str):
        return None
    text = plain(cell).replace("−", "-")
    if drawn := _DRAWN_STARS.fullmatch(text):
        return Rating(float(len(drawn[1].replace("\ufe0f", ""))))
    if not (written := _RATING.fullmatch(text)):
        return None
    number, out_of = written.groups()
    if _THOUSANDS.fullmatch(number):
        raise ValueError(f"the comma in {text!r} may mark decimals or thousands; write a decimal point or no mark")
    rating = Rating(float(number.replace(",", ".")), int(out_of) if out_of else None)
    is_possible = math.isfinite(rating.value) and (rating.out_of is None or rating.value <= rating.out_of)
    return rating if is_possible else None


def label_key(cell: Any) -> Key | None:
    """What all spellings of a label share: its number, or its plain text. None for a gap."""
    if is_gap(cell):
        return None
    rating = None if isinstance(cell, bool | np.bool_) else parse_rating(cell)
    return plain(cell).removesuffix(".") if rating is None else rating.value
