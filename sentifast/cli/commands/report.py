"""`sentifast report`: one page on what the texts praise and complain about."""

import os
from collections.abc import Iterator
from typing import Any

import click

from sentifast.cli import models, options
from sentifast.cli.inputs import Source
from sentifast.cli.output import show
from sentifast.tables import Batch
lazy from sentifast.analysis.report import report_batches
lazy from sentifast.targets import RowError


@click.command()
@options.source()
@click.option("--output", "-o", type=options.NewFile(), required=True, help="An .html page, or the tables as .json.")
@click.option("--by", metavar="COLUMN", help="Compare the values of this column, such as products.")
@click.option("--date", metavar="COLUMN", help="Draw a trend over these dates.")
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="Whether 01/02/2024 is day or month first."
)
@click.option("--rating", metavar="COLUMN", help="Compare the model with these ratings.")
@options.rating_range
@click.option("--aspect", "aspects", multiple=True, metavar="TERM|NAME=TERMS",
              help="Such as battery, or price=cost,money. By default they are found.")  # fmt: skip
@options.model_option
@click.option("--title", help="By default the file's name.")
@click.option("--tables", type=click.Path(file_okay=False), metavar="FOLDER", help="Also write each table as CSV here.")
@options.threads
@click.option("--json", "as_json", is_flag=True, help="Print the tables as JSON, in place of a summary.")
def report(
    source: Source,
    output: str,
    by: str | None,
    date: str | None,
    rating: str | None,
    aspects: tuple[str, ...],
    model: str,
    title: str | None,
    tables: str | None,
    threads: int | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Write a page on what the texts praise and complain about.

    It needs no labels, and shows the shares of negative, neutral and positive texts, the aspects with quotes, and
    optionally groups, a trend, and how well the model agrees with ratings.
    """
    options.check_not_input(output, model, *source.files)
    columns = {key: name for key, name in {"by": by, "dates": date, "ratings": rating}.items() if name}
    latest: tuple[int, Batch] | None = None  # with the number of rows before it

    def batches() -> Iterator[dict[str, Any]]:
        nonlocal latest
        for latest in _counted(source.batches(*columns.values())):
            batch = latest[1]
            yield {"texts": source.texts_of(batch), **{key: batch.text(name) for key, name in columns.items()}}

    settings["title"] = title or ", ".join(os.path.basename(name) for name in source.files if name != "-") or None
    if model != models.ENGLISH:
        settings |= {"model": models.load(model, "classifier", "lexicon")[1], "model_name": os.path.basename(model)}
    try:
        result = report_batches(batches(), _aspects(aspects), **settings, n_threads=threads)
    except RowError as error:
        raise _with_line(error, latest, source, *columns.values()) from None
    result.save(output)
    if tables:
        result.save_tables(tables)
    show(result.to_json() if as_json else f"{result}\nWrote {output}.")


def _aspects(given: tuple[str, ...]) -> dict[str, list[str]] | None:
    aspects: dict[str, list[str]] = {}
    for aspect in given:
        name, equals, listed = aspect.partition("=")
        for term in filter(None, map(str.strip, (listed if equals else name).split(","))):
            aspects.setdefault(name.strip() if equals else term, []).append(term)
    return aspects or None


def _counted(batches: Iterator[Batch]) -> Iterator[tuple[int, Batch]]:
    n_before = 0
    for batch in batches:
        yield n_before, batch
        n_before += len(batch)


def _with_line(error: Any, latest: tuple[int, Batch] | None, source: Source, *columns: str) -> ValueError:
    """Some faults show only once every row is read. Files are then read again to find the line; a pipe cannot be."""
    places = [latest] if latest and latest[0] <= error.row else []
    if not places and all(map(os.path.isfile, source.files)):
        places = _counted(source.batches(*columns))  # type: ignore[assignment]
    for n_before, batch in places:
        if error.row < n_before + len(batch):
            return batch.error(error.row - n_before, error.problem)
    return ValueError(f"row {error.row + 1:,} of the input: {error.problem}")
