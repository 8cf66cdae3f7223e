"""Read label cells: " Pos" and "pos" are one class, "4,0" is the rating 4, and an empty cell is no label."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from sentifast.tables.cells import is_gap, number, plain

MAX_CLASSES = 100
Key = str | float
_RATINGS: dict[Key | None, float] = {
    **dict.fromkeys(["positive", "pos", "good", "true"], 1.0),
    **dict.fromkeys(["neutral", "neu", "mixed", "none"], 0.5),
    **dict.fromkeys(["negative", "neg", "bad", "false"], 0.0),
}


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
    """Which labels mean praise and complaint: those that the user named, or else those that say so themselves.

    Names count only if all are understood: beside "excellent" or "awful", "good" and "bad" are not the two ends.
    """

    def __init__(self, positive: str | None, negative: str | None) -> None:
        self.given = {"positive": positive, "negative": negative}
        self.named = {label_key(label): _RATINGS[side] for side, label in self.given.items() if label is not None}
        self.usual = {key: rating for key, rating in _RATINGS.items() if rating not in self.named.values()}

    def ratings(self, keys: Iterable[Key | None]) -> dict[Key | None, float]:
        """1 for praise, 0 for complaint and 0.5 for neither, for the labels whose meaning is known among `keys`."""
        known = {**self.usual, **self.named}
        return known if all(key is None or key in known for key in keys) else self.named

    def labels(self, names: dict[Key, Any]) -> list[Any]:
        """The positive and the negative one of these classes, or None."""
        ratings, found = self.ratings(names), []
        for side, given in self.given.items():
            matches = [name for key, name in names.items() if ratings.get(key) == _RATINGS[side]]
            if given is not None and not matches:
                raise ValueError(f"--{side} is {given!r}, but the labels are {', '.join(map(str, names.values()))}")
            found.append(matches[0] if len(matches) == 1 else None)
        return found if self.named or None not in found else [None, None]


def _name(key: Key) -> Any:
    return int(key) if isinstance(key, float) and key.is_integer() else key
