"""Read label cells: " Pos" and "pos" are one class, "4,0" is the rating 4, and an empty cell is no label."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sentifast.tables.cells import is_gap, number, plain

MAX_CLASSES = 100
_POSITIVE = ("positive", "pos", "good")
_NEGATIVE = ("negative", "neg", "bad")
Key = str | float


@lru_cache(maxsize=4096)
def label_key(cell: str) -> Key | None:
    """What all spellings of a label share."""
    if is_gap(cell):
        return None
    value = number(cell)
    return plain(cell).removesuffix(".") if value is None else value


class Labels:
    """The labels seen so far. With a `threshold`, ratings from there up are the class "positive"."""

    def __init__(self, threshold: float | None = None, any_ratings: bool = False) -> None:
        self.threshold = threshold
        self.any_ratings = any_ratings
        self.spellings: defaultdict[Key | None, Counter[str]] = defaultdict(Counter)
        self.first: Key | None = None

    @property
    def numeric(self) -> bool:
        return isinstance(self.first, float)

    def read(self, cell: Any) -> tuple[Key | None, Key | None]:
        """The cell's class and its rating, which differ only under a threshold."""
        spelling = "" if cell is None else str(cell)
        key = rating = label_key(spelling)
        if rating is not None:
            if self.first is None:
                self.first = rating
            if self.threshold is not None:
                if isinstance(rating, str):
                    raise ValueError(f"--threshold needs numbers, but the label is {spelling[:60]!r}")
                key = spelling = "positive" if rating >= self.threshold else "negative"
            elif type(rating) is not type(self.first):
                first = _name(self.first)
                raise ValueError(f"the labels mix numbers and words ({first!r}, then {spelling[:60]!r}); use one kind")
            elif self.any_ratings and self.numeric:
                key = spelling = "rated"
        self.spellings[key][spelling] += 1
        if len(self.spellings) - (None in self.spellings) > MAX_CLASSES:
            advice = "split the ratings with --threshold" if self.numeric else "is --label the right column?"
            raise ValueError(f"more than {MAX_CLASSES} different labels; {advice}")
        return key, rating

    def names(self) -> dict[Key, Any]:
        """Each class under its commonest spelling, or as a number."""
        names = {}
        for key in sorted(key for key in self.spellings if key is not None):
            seen = self.spellings[key]
            names[key] = _name(key) if isinstance(key, float) else max(seen, key=lambda s: (seen[s], s)).strip()
        return names

    def counts(self) -> dict[Any, int]:
        return {name: self.spellings[key].total() for key, name in self.names().items()}

    @property
    def unlabelled(self) -> int:
        return self.spellings.get(None, Counter()).total()


class Sides:
    """Which labels mean praise and complaint: those that the user named, or else those that say so themselves."""

    def __init__(self, positive: str | None, negative: str | None) -> None:
        self.given = {"positive": positive, "negative": negative}
        self.named = {label_key(label) for label in self.given.values() if label is not None}
        self.positive, self.negative = (
            {*usual} - self.named if label is None else {label_key(label)}
            for label, usual in [(positive, _POSITIVE), (negative, _NEGATIVE)]
        )

    def apply_to(self, keys: Iterable[Key | None]) -> bool:
        return bool(self.named) or any(key in self.positive or key in self.negative for key in keys)

    def rating(self, key: Key | None) -> float | None:
        return None if key is None else 1.0 if key in self.positive else 0.0 if key in self.negative else 0.5

    def labels(self, names: dict[Key, Any]) -> list[Any]:
        """The positive and the negative one of these classes, or None."""
        found = []
        for (side, given), keys in zip(self.given.items(), (self.positive, self.negative), strict=True):
            found.append(next((name for key, name in names.items() if key in keys), None))
            if given is not None and found[-1] is None:
                raise ValueError(f"--{side} is {given!r}, but the labels are {', '.join(map(str, names.values()))}")
        return found


def _name(key: Key) -> Any:
    return int(key) if isinstance(key, float) and key.is_integer() else key
