"""Read a stream of labelled texts once, into shards that need not fit in memory together.

A long stream is tokenised and written to temporary files in chunks. Copies and folds are then found across the whole
of it, and each chunk is dealt among all the shards, so that each is a fair sample even of a sorted stream.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from sentifast.classifier.examples import Examples, TrainingSet, gather, weigh_and_fold
from sentifast.shards.disk import DiskStore
from sentifast.targets import (
    Fingerprints,
    LabelBatch,
    LabelReader,
    StreamSample,
    clip_strays,
    find_copies_in_parts,
    rows_from,
)
from sentifast.text import Tokenizer, Tokens, encode
from sentifast.text.documents import require_order
from sentifast.text.tokens import add_words, encode_with

SHARD_TOKENS = 4_000_000
TOKENS_PER_ROW = 4  # what a row's own arrays cost, so that very short texts fill a shard too
MAX_CHUNKS_IN_MEMORY = 4
MAX_UNLABELED_TOKENS = 20_000_000


class _Chunk(NamedTuple):
    """Tokens without their words, which the whole stream shares."""

    ids: np.ndarray
    offsets: np.ndarray


def read_stream(
    batches: Iterable[tuple[Any, Any]],
    *,
    tokenizer: Tokenizer | None,
    max_samples: int | None,
    rng: np.random.Generator,
    n_threads: int,
) -> TrainingSet:
    """Every labelled row of (texts, labels) batches, and a sample of the rows whose label is missing."""
    stream = _Stream(tokenizer, rng.spawn(1)[0], n_threads)
    chunks = stream.chunks(batches)
    head = deque(islice(chunks, MAX_CHUNKS_IN_MEMORY + 1))
    if len(head) <= MAX_CHUNKS_IN_MEMORY:
        classes, labels, ratings = stream.targets()
        tokens = stream.join(head)
        head.clear()
        found = gather(classes, tokens, labels, np.ones(len(labels)), ratings, max_samples, rng, n_threads)
    else:
        every_chunk = chain((head.popleft() for _ in range(len(head))), chunks)
        found = _spill(stream, every_chunk, max_samples, rng, n_threads)
    unlabeled = stream.unlabeled.parts()
    return replace(found, unlabeled=stream.join(unlabeled) if unlabeled else None, threshold=stream.reader.threshold)


class _Stream:
    """Tokenises batches over one growing vocabulary, and keeps their labels."""

    def __init__(self, tokenizer: Tokenizer | None, rng: np.random.Generator, n_threads: int) -> None:
        self.tokenizer, self.n_threads = tokenizer, n_threads
        self.words = encode([]).words
        self.punctuation, self.lacks_marks = True, False
        self.reader = LabelReader()
        self.unlabeled = StreamSample(np.inf, MAX_UNLABELED_TOKENS, rng)
        self.codes: list[np.ndarray] = []
        self.ratings: list[np.ndarray] = []

    def chunks(self, batches: Iterable[tuple[Any, Any]]) -> Iterator[Tokens]:
        """The labelled texts, about `SHARD_TOKENS` at a time."""
        pending: list[Tokens] = []
        size = n_rows = 0
        for batch in batches:
            if not (isinstance(batch, tuple | list) and len(batch) == 2) or isinstance(batch[0], str):
                raise TypeError("each batch must be a pair of lists, (texts, labels), with None for no labels")
            with rows_from(n_rows):
                tokens = self._encode(batch[0])
                labelled = self._keep_labels(tokens, batch[1])
            n_rows += len(tokens)
            for part in _cut(labelled):
                pending.append(part)
                size += len(part.ids) + TOKENS_PER_ROW * len(part)
                if size >= SHARD_TOKENS:
                    yield self.join(pending)
                    pending, size = [], 0
        if pending:
            yield self.join(pending)

    def _encode(self, texts: Any) -> Tokens:
        require_order(texts)
        if not isinstance(texts, Tokens):
            return encode_with(self.words, True, texts, self.tokenizer, True, self.n_threads)
        self.punctuation &= texts.punctuation
        self.lacks_marks |= texts.lacks_marks
        own = _with_own_words(texts)
        return own.renumber(add_words(self.words, own.words[:]), self.words)

    def _keep_labels(self, tokens: Tokens, labels: Any) -> Tokens:
        """Returns the texts that have a label."""
        if labels is None:
            labels = LabelBatch(np.full(len(tokens), -1), None, self.reader)
        elif not isinstance(labels, LabelBatch):
            labels = self.reader.read(labels, len(tokens))
        if len(labels.codes) != len(tokens) or (labels.reader is not self.reader and self.reader.names()):
            raise ValueError("a LabelBatch needs a label for each text, and all must come from one LabelReader")
        self.reader, has_label = labels.reader, labels.codes >= 0
        self.codes.append(labels.codes[has_label].astype(np.int32))
        if labels.ratings is not None:
            self.ratings.append(labels.ratings[has_label])
        if has_label.all():
            return tokens
        self.unlabeled.add(tokens.take(~has_label), np.diff(tokens.offsets)[~has_label] + TOKENS_PER_ROW)
        return tokens.take(has_label)

    def targets(self) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """The classes, each labelled row's position among them, and its rating if there is a threshold."""
        positions, classes = self.reader.classes_to_fit()
        ratings = clip_strays(np.concatenate(self.ratings))[:, None] if self.ratings else None
        return classes, positions[np.concatenate(self.codes)], ratings

    def join(self, parts: Iterable[Tokens | _Chunk]) -> Tokens:
        ids, lengths = zip(*((part.ids, np.diff(part.offsets)) for part in parts), strict=True)
        offsets = np.concatenate([[0], *lengths]).cumsum()
        return Tokens(np.concatenate(ids), offsets, self.words, self.punctuation, self.lacks_marks)


def _cut(tokens: Tokens) -> Iterator[Tokens]:
    """A batch of any size, in parts of a small share of a shard."""
    step = max(1, len(tokens) * SHARD_TOKENS // (8 * (len(tokens.ids) + TOKENS_PER_ROW * len(tokens)) + 1))
    return (tokens.take(slice(start, start + step)) for start in range(0, len(tokens), step))


def _with_own_words(tokens: Tokens) -> Tokens:
    """The same texts over only the words that they use."""
    used = np.flatnonzero(tokens.frequencies(1))
    new_ids = np.full(len(tokens.words) + 1, -1, np.int32)
    new_ids[used] = np.arange(len(used))
    words = list(map(tokens.words.__getitem__, used.tolist()))
    return Tokens(new_ids[tokens.ids], tokens.offsets, words, tokens.punctuation, tokens.lacks_marks)


def _spill(
    stream: _Stream, chunks: Iterator[Tokens], max_samples: int | None, rng: np.random.Generator, n_threads: int
) -> TrainingSet:
    store = DiskStore()
    spilled = store.keep(_Chunk(chunk.ids, chunk.offsets) for chunk in chunks)

    def reread() -> Iterator[Tokens]:
        return (Tokens(chunk.ids, chunk.offsets, stream.words) for chunk in store.fetch(spilled))

    classes, labels, ratings = stream.targets()
    copies = find_copies_in_parts(reread, len(labels), n_threads)
    weights, folds = weigh_and_fold(labels, np.ones(len(labels)), copies, max_samples, rng)
    fingerprints = Fingerprints.of_hashes(copies.hashes[weights > 0])
    n_shards = max(1, round(len(spilled) * np.count_nonzero(weights) / len(weights)))
    rows_of_chunks: list[np.ndarray] = []

    def shuffled() -> Iterator[_Chunk]:
        first_row = 0
        for chunk in reread():
            order = rng.permutation(np.flatnonzero(weights[first_row : first_row + len(chunk)]))
            rows_of_chunks.append(first_row + order)
            first_row += len(chunk)
            kept = chunk.take(order)
            yield _Chunk(kept.ids, kept.offsets)

    spilled = store.keep(shuffled())

    def shard(number: int) -> Examples:
        parts, row_parts = [], []
        for chunk, chunk_rows in zip(store.fetch(spilled), rows_of_chunks, strict=True):
            start, stop = (len(chunk_rows) * edge // n_shards for edge in (number, number + 1))
            offsets = chunk.offsets[start : stop + 1].copy()
            parts.append(_Chunk(chunk.ids[offsets[0] : offsets[-1]].copy(), offsets))
            row_parts.append(chunk_rows[start:stop])
        tokens, rows = _with_own_words(stream.join(parts)), np.concatenate(row_parts)
        return Examples(tokens, labels[rows], weights[rows], folds[rows], None if ratings is None else ratings[rows])

    shards = store.keep(map(shard, range(n_shards)))
    return TrainingSet(classes, store, shards, n_copies=copies.count, fingerprints=fingerprints)
