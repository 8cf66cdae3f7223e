"""The texts of a command's files with their labels, as the library's streams take them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sentifast.cli.inputs import Source, naming_the_line
from sentifast.tables import Batch
from sentifast.targets import Ends, RowError, check_strays, read_numbers

MAX_CLASSES = 100


class LabelledTexts:
    """One pass over the rows that have a text, and then over the `unlabeled` files. It counts what it reads."""

    def __init__(
        self,
        source: Source,
        label: str | None,
        unlabeled: Sequence[str] = (),
        rating_range: tuple[float, float] | None = None,
    ) -> None:
        self.source, self.label, self.unlabeled, self.rating_range = source, label, unlabeled, rating_range
        self.n_texts = self.n_rated = 0
        self._are_ratings = True  # until a label is no number
        self._ends = Ends.of(np.empty(0))
        self._places: dict[int, str] = {}  # of the rows that hold the lowest and highest ratings

    @property
    def scale(self) -> tuple[float, float] | None:
        """The lowest and the highest rating, if the labels are numbers."""
        if not (self._are_ratings and self.n_rated):
            return None
        return self.rating_range or (float(self._ends.values[0]), float(self._ends.values[-1]))

    def pairs(self, read_labels: Callable[[Any], Any] | None = None) -> Iterator[tuple[Any, Any]]:
        """Each batch's texts, with what `read_labels` makes of its label cells, or None if it has none."""
        for batch in self.source.with_text(self.label):
            labels = None
            if self.label and read_labels:
                with naming_the_line(batch):
                    labels = read_labels(cells := batch.text(self.label))
                self._watch_ratings(batch, cells)
            self.n_texts += len(batch)
            yield self.source.texts_of(batch), labels
        self._refuse_strays()
        if self.unlabeled:
            more = replace(self.source, files=self.unlabeled, may_be_lines=True)
            for batch in more.with_text():
                self.n_texts += len(batch)
                yield more.texts_of(batch), None

    def _watch_ratings(self, batch: Batch, cells: Any) -> None:
        """Only the whole stream tells that a rating is a stray, and by then its batch is gone."""
        try:
            ratings = read_numbers(cells) if self._are_ratings else None
        except RowError:
            ratings, self._are_ratings = None, False
        if ratings is None:
            return
        if self.rating_range:
            low, high = self.rating_range
            for row in np.flatnonzero((ratings < low) | (ratings > high))[:1]:
                raise batch.error(row, f"the rating {ratings[row]:g} is outside --rating-range {low:g} {high:g}")
        self._ends = Ends.join([self._ends, Ends.of(ratings, self.n_texts)])
        self.n_rated = self._ends.total
        self._places = {
            row: self._places.get(row) or batch.place(row - self.n_texts) for row in self._ends.rows.tolist()
        }

    def _refuse_strays(self) -> None:
        if self.scale and not self.rating_range:
            try:
                check_strays(self._ends, "--rating-range LOW HIGH")
            except RowError as error:
                raise ValueError(f"{self._places[error.row]}: {error.problem}") from None
