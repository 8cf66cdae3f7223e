"""`sentifast terms`: the words and phrases of praise and of complaint."""

from typing import Any

import click

from sentifast.cli import models, options
from sentifast.cli.inputs import Source
from sentifast.cli.output import show, show_json
lazy from sentifast.targets import plain


@click.command()
@options.model
@options.source(required=False)
@click.option("--by", metavar="COLUMN", help="Report on each value of this column, such as a product.")
@click.option(
    "--groups",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many of the largest groups to list.  [default: 20, or all with --json]",
)
@options.top
@options.threads
@options.as_json
def terms(
    model: str, source: Source, by: str | None, groups: int | None, top: int, threads: int | None, as_json: bool
) -> None:
    """List the words of praise and of complaint in the texts.

    If the model does not know which of its labels are positive and negative, each label gets a list. For the things
    that people praise and complain about, see `sentifast report`.
    """
    predictor = models.load(model, "classifier")[1]
    is_oriented = None not in (predictor.positive, predictor.negative)
    texts_by_group = _grouped(source, by)
    largest = sorted(texts_by_group, key=lambda name: (-len(texts_by_group[name]), name))
    largest = largest[: groups or (None if as_json else 20)]

    reports = []
    for group in largest:
        texts = texts_by_group[group]
        found = predictor.top_terms(texts, top, threads)
        lists = {"praise": found.praise, "complaints": found.complaints} if is_oriented else found
        if as_json:
            listed = {name: [term._asdict() for term in items] for name, items in lists.items()}
            reports.append({"group": group if by else None, "texts": len(texts), "terms": listed})
            continue
        show(f"{(group or '(empty)') + ': ' if by else ''}{len(texts):,} texts")
        for name, items in lists.items():
            show(f"  {name}: " + (", ".join(f"{term.term} ({term.n_texts:,})" for term in items) or "none"))
    if as_json:
        show_json(reports)
    elif n_left := len(texts_by_group) - len(largest):
        show(f"{n_left:,} smaller groups are left out; --groups N lists more, and `sentifast report` draws a trend.")


def _grouped(source: Source, by: str | None) -> dict[str, Any]:
    """The texts of each group. Names that differ only in case or spaces are one group, under the first spelling."""
    groups: dict[str, list[str]] = {}
    spellings: dict[str, str] = {}
    for batch in source.with_text(by):
        names = batch.text(by).fill_null("").to_pylist() if by else [""] * len(batch)
        group_of = {name: spellings.setdefault(plain(name), name.strip()) for name in dict.fromkeys(names)}
        for name, text in zip(names, source.texts_of(batch).to_pylist(), strict=True):
            groups.setdefault(group_of[name], []).append(text)
    return groups
