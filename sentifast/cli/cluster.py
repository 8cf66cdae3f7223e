"""Word vectors that train on a Dask cluster, from texts that this process reads."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, Self

from sentifast import storage
from sentifast.tables import import_extra
from sentifast.text import Tokens
from sentifast.vectors import SentimentVectors

PARTITION_ROWS = 16_384


def on_cluster(model: SentimentVectors, address: str, folder: str | None) -> SentimentVectors:
    """A copy of the model whose fits run there, also when a classifier starts them."""
    distributed = import_extra("distributed", "dask")

    class ClusterVectors(SentimentVectors):
        def fit(self, X: Any, y: Any = None) -> Self:
            return self.fit_stream([(X, y)])

        def fit_stream(self, batches: Iterable[tuple[Any, Any]]) -> Self:
            with (
                distributed.Client(address, timeout=10) as client,
                tempfile.TemporaryDirectory(prefix="sentifast-", dir=folder and os.path.abspath(folder)) as shared,
            ):
                _check_workers(client, address, shared)
                return super().fit(*_spool(batches, shared))

    copy = ClusterVectors()
    copy.__dict__.update(vars(model))
    return copy


def _check_workers(client: Any, address: str, shared: str) -> None:
    can_read = client.run(os.access, shared, os.R_OK)
    if not can_read:
        raise ValueError(f"the scheduler at {address} has no workers")
    if not all(can_read.values()):
        raise ValueError(f"some workers cannot read {shared}; name a folder that they share with --shared-folder")


def _spool(batches: Iterable[tuple[Any, Any]], folder: str) -> Iterator[Any]:
    """Bags of the texts and of the ratings. They wait in files, so a worker that dies takes no data with it."""
    import dask.bag

    columns: dict[str, list[Any]] = {"texts": [], "ratings": []}
    for texts, ratings in batches:
        for start in range(0, len(texts), PARTITION_ROWS):
            rows = slice(start, start + PARTITION_ROWS)
            documents = _token_lists(texts.take(rows)) if isinstance(texts, Tokens) else texts[rows].to_pylist()
            values = {"texts": documents, "ratings": [None] * len(documents) if ratings is None else ratings[rows]}
            for name, partitions in columns.items():
                path = os.path.join(folder, f"{name}-{len(partitions)}")
                storage.write(path, "batch", {"values": values[name]})
                partitions.append(dask.delayed(_read)(path))
    return map(dask.bag.from_delayed, columns.values())


def _token_lists(tokens: Tokens) -> list[list[str]]:
    words = tokens.words[:]
    spelt = [words[word] for word in tokens.ids.tolist()]
    return [spelt[start:end] for start, end in pairwise(tokens.offsets.tolist())]


def _read(path: str) -> list[Any]:
    return list(storage.read(path).state["values"])
