"""Fit word vectors on a Dask cluster, from a stream that this process reads."""

import os
import tempfile
from collections.abc import Iterable
from typing import Any

from sentifast import storage
from sentifast.tables import import_extra


def _read(path: str) -> list[Any]:
    return storage.read(path)[1]["values"]


def fit_on_cluster(model: Any, pairs: Iterable[tuple[list[str], list[Any]]], address: str, folder: str | None) -> None:
    """Each batch passes through files in a shared folder, so a worker that dies takes no data with it."""
    distributed = import_extra("distributed", "dask")
    import dask.bag

    with (
        distributed.Client(address, timeout=10) as client,
        tempfile.TemporaryDirectory(prefix="sentifast-", dir=folder and os.path.abspath(folder)) as shared,
    ):
        visible = client.run(os.access, shared, os.R_OK)
        if not visible:
            raise ValueError(f"the scheduler at {address} has no workers")
        if not all(visible.values()):
            raise ValueError(f"some workers cannot read {shared}; name a folder that they share with --shared-folder")
        columns: tuple[list[Any], list[Any]] = [], []
        for number, pair in enumerate(pairs):
            for name, values, partitions in zip(("texts", "ratings"), pair, columns, strict=True):
                storage.write(path := os.path.join(shared, f"{name}-{number}"), "batch", {"values": values})
                partitions.append(dask.delayed(_read)(path))
        model.fit(*map(dask.bag.from_delayed, columns))
