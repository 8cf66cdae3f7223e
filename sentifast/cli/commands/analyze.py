"""`sentifast analyze`: negative, neutral or positive, with no training."""

import math
import os
from typing import Any

import click
lazy import numpy as np
lazy import pyarrow as pa

import sentifast
from sentifast.cli import models, options
from sentifast.cli.inputs import Source
from sentifast.cli.output import show_json, show_table
from sentifast.cli.rows import DIGITS, Destination, Results, Unjudged, with_results
from sentifast.tables import FORMATS

_NUMBERS = ("score", "confidence")
_FILE_ENDINGS = (*(suffix for suffixes in FORMATS.values() for suffix in suffixes), ".txt", ".gz", ".bz2", ".xz")


@click.command()
@options.source(required=False, argument=click.STRING, metavar="TEXT|FILE")
@options.model_option
@options.destination
@options.threads
def analyze(source: Source, model: str, destination: Destination, threads: int | None) -> None:
    """Call texts negative, neutral or positive, with no training.

    Give texts in quotes, or files, or pipe them in. The rows of a file come out in order with all their columns,
    plus label, score (from -1 to 1) and confidence. A text that the model does not know gets no label.
    """
    options.check_not_input(destination.path, model, *source.files)
    are_texts = _are_texts(source)
    analyzer = models.load(model, "classifier", "lexicon")[1]
    if are_texts and destination.path == "-":
        return _show(list(source.files), analyzer, destination.as_json)

    unjudged = Unjudged()

    def results(texts: pa.StringArray) -> Results:
        found = sentifast.analyze(texts, analyzer, n_threads=threads)
        labels = pa.array(found.label, pa.string())
        is_unknown = labels.is_null().to_numpy(zero_copy_only=False)
        unjudged.add(texts, is_unknown)
        # An empty cell, unlike a 0, leaves a spreadsheet's average alone.
        return {"label": labels} | {name: np.where(is_unknown, np.nan, found[name]) for name in _NUMBERS}

    if are_texts:
        with destination.open() as write:
            texts = pa.array(source.files)
            write(with_results(pa.record_batch({"text": texts}), results(texts)))
    else:
        destination.write(source, results, threads)
    unjudged.report()


def _are_texts(source: Source) -> bool:
    """Whether the arguments are texts. A mistyped file name must not be analysed as one."""
    absent = [name for name in source.files if name != "-" and not os.path.exists(name)]
    is_about_files = len(absent) < len(source.files) or source != Source(source.files)
    for name in absent:
        if is_about_files or name.lower().endswith(_FILE_ENDINGS):
            raise click.UsageError(f"the file {name!r} does not exist")
    return bool(absent)


def _show(texts: list[str], analyzer: Any, as_json: bool) -> None:
    rows = []
    for text in texts:
        found = sentifast.analyze(text, analyzer)
        numbers = {name: round(getattr(found, name), DIGITS) if found.label else math.nan for name in _NUMBERS}
        rows.append({"text": text, "label": found.label, **numbers})
    if as_json:
        for row in rows:
            show_json(row)
    else:
        cells = [(row["label"] or "unknown", row["score"], row["confidence"], row["text"]) for row in rows]
        show_table(["label", *_NUMBERS, "text"], cells)
