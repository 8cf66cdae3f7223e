"""Some documents with their ratings: the unit in which a corpus is read."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from sentifast.kernels.checks import SparseRows
from sentifast.targets import Ratings, read_ratings, rows_from
from sentifast.text import Tokenizer, encode
from sentifast.text.documents import require_order

SHARD_DOCUMENTS = 16_384


class DocumentBatch(NamedTuple):
    documents: Any  # Tokens, or SparseRows of counts
    ratings: Ratings | None
    first_row: int = 0  # in the whole corpus

    @property
    def size(self) -> int:
        return self.documents.n_rows if isinstance(self.documents, SparseRows) else len(self.documents)

    def cut(self) -> Iterator[DocumentBatch]:
        """Shard-sized views."""
        whole = self.documents
        for start in range(0, self.size, SHARD_DOCUMENTS):
            stop = start + SHARD_DOCUMENTS
            documents = whole.between(start, stop) if isinstance(whole, SparseRows) else whole.take(slice(start, stop))
            ratings = self.ratings.between(start, stop) if self.ratings else None
            yield DocumentBatch(documents, ratings, self.first_row + start)


def read_batch(X: Any, y: Any, tokenizer: Tokenizer | None, n_threads: int | None, first_row: int = 0) -> DocumentBatch:
    if y is not None:
        require_order(X)
    with rows_from(first_row):
        documents = X if isinstance(X, SparseRows) else encode(X, tokenizer=tokenizer, n_threads=n_threads)
        batch = DocumentBatch(documents, None, first_row)
        return batch._replace(ratings=read_ratings(y, batch.size))
