"""A stratified random sample of a stream, in bounded memory."""

import random
from collections import Counter, defaultdict
from typing import Any

MIN_PER_CLASS = 10


class Sample:
    """Keeps every text up to `max_rows` or `max_characters`, and past that the same share of each class.

    Each text draws a random ticket, and a class keeps its lowest, so the order of the stream does not matter.
    """

    def __init__(self, max_rows: int, max_characters: float, seed: int) -> None:
        self.max_rows, self.max_characters = max_rows, max_characters
        self.seen: Counter[Any] = Counter()
        self._draw = random.Random(seed).random
        self._kept: defaultdict[Any, list[tuple[float, str]]] = defaultdict(list)
        self._cutoffs: dict[Any, float] = {}
        self._characters = 0
        self._growth = 0.0  # since the last thinning, as a share of the limits

    def add(self, text: str, key: Any) -> None:
        self.seen[key] += 1
        self._characters += len(text)
        if (ticket := self._draw()) < self._cutoffs.get(key, 1):
            self._kept[key].append((ticket, text))
            self._growth += max(1 / self.max_rows, len(text) / self.max_characters)
            if self._growth > 0.1:
                self._thin(slack=1.05)  # a class that came up short by chance could never make it up

    def _thin(self, slack: float) -> None:
        share = slack * min(self.max_rows / self.seen.total(), self.max_characters / max(self._characters, 1))
        for key, kept in self._kept.items():
            if len(kept) > (quota := max(MIN_PER_CLASS, round(share * self.seen[key]))):
                kept.sort()
                self._cutoffs[key] = kept[quota][0]
                del kept[quota:]
        self._growth = 0.0

    def rows(self) -> tuple[list[str], list[Any]]:
        """The texts and their classes."""
        if self.seen:
            self._thin(slack=1)
        pairs = [(text, key) for key, kept in self._kept.items() for _, text in kept]
        return [text for text, _ in pairs], [key for _, key in pairs]
