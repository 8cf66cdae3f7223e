"""Commands that apply a model to texts."""

import os
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

import click

from sentifast.cli import models, options
from sentifast.cli.inputs import BATCH_ROWS, Source
from sentifast.cli.labels import Labels, label_key
from sentifast.cli.output import open_rows, show, show_json, show_table, unique_names
from sentifast.tables.cells import plain

DIGITS = 4


@click.command()
@options.model
@options.source(required=False)
@click.option("--output", "-o", type=options.NewFile(allow_dash=True), default="-", help="A .csv, .tsv or .jsonl file.")
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0, help="Below it the prediction stays empty.")
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@click.option("--raw", is_flag=True, help="Put no apostrophe before text that a spreadsheet would take for a formula.")
@click.option(
    "--batch-size", type=click.IntRange(min=1), default=BATCH_ROWS, help="1 answers each line of a live pipe."
)
@options.threads
@options.as_json
def predict(
    model: str,
    source: Source,
    output: str,
    min_confidence: float,
    probabilities: bool,
    raw: bool,
    batch_size: int,
    threads: int | None,
    as_json: bool,
) -> None:
    """Label each row of the files, or of standard input.

    The rows come out in order with all their columns, plus prediction, confidence and known_share (of the text's
    words). A lexicon as MODEL adds its score and counts of matches instead.
    """
    options.check_not_input(output, model, *source.files)
    kind, predictor = models.load(model, "classifier", "lexicon")
    if kind == "lexicon" and (min_confidence or probabilities):
        raise ValueError("a lexicon gives no probabilities; `sentifast train --lexicon` makes a classifier of it")

    def results(texts: list[str]) -> dict[str, Any]:
        if kind == "lexicon":
            tally = predictor.tally(texts, n_threads=threads)
            return {"score": tally.score, "n_positive": tally.positive, "n_negative": tally.negative}
        details = predictor.predict_details(texts, min_confidence, threads)
        columns = {"prediction": details.labels, "confidence": details.confidence, "known_share": details.known_share}
        names = (f"p_{label}" for label in predictor.classes)
        return columns | dict(zip(names, details.probabilities.T, strict=True)) if probabilities else columns

    with open_rows(output, as_json, raw) as writer:
        for batch in source.batches(size=batch_size):
            added, names = results(batch.texts), batch.table.columns
            values = [(v.astype(float).round(DIGITS) if v.dtype.kind == "f" else v).tolist() for v in added.values()]
            rows = zip(batch.rows, *values, strict=True)
            header = [*names, *unique_names([*names, *added])[len(names) :]]
            writer.write(header, (cells + [None] * (len(names) - len(cells)) + rest for cells, *rest in rows))


@click.command()
@options.model
@options.source(required=False)
@options.label
@options.threshold
@options.threads
@options.as_json
def evaluate(
    model: str, source: Source, label: str, threshold: float | None, threads: int | None, as_json: bool
) -> None:
    """Score a classifier on labelled files."""
    predictor = models.load(model, "classifier")[1]
    classes, labels = predictor.classes.tolist(), Labels(threshold)
    known = {label_key(str(name)): name for name in classes}
    pairs: Counter[tuple[Any, Any]] = Counter()
    for batch in source.examples(label, labels):
        if unknown := [name for key, name in labels.names().items() if key not in known]:
            advice = "; give the --threshold that it was trained with" * (labels.numeric and "positive" in known)
            listed = ", ".join(map(str, classes))
            raise ValueError(f"the label {unknown[0]!r} is not among the model's classes ({listed}){advice}")
        guesses = zip(batch.classes, predictor.predict(batch.texts, threads).tolist(), strict=True)
        pairs.update((known[key], guess) for key, guess in guesses if key is not None)
    if not pairs:
        raise ValueError(f"no row has a label in the column {label!r}")

    scores = {name: _class_scores(pairs, name, classes) for name in classes}
    present = [row["f1"] for name, row in scores.items() if any(name in pair for pair in pairs)]
    accuracy, macro_f1 = sum(pairs[name, name] for name in classes) / pairs.total(), sum(present) / len(present)
    if as_json:
        totals = {"rows": pairs.total(), "unlabelled": labels.unlabelled, "accuracy": accuracy, "macro_f1": macro_f1}
        return show_json({**totals, "classes": scores})
    unlabelled = f" ({labels.unlabelled:,} more have no label)" * bool(labels.unlabelled)
    show(f"Accuracy {accuracy:.1%} and macro-F1 {macro_f1:.3f} on {pairs.total():,} rows{unlabelled}.\n")
    show_table(
        ["label", "rows", "precision", "recall", "F1", *(f"as {name}" for name in classes)],
        [[str(name), *list(row.values())[:-1], *row["predicted_as"].values()] for name, row in scores.items()],
    )


def _class_scores(pairs: Counter[tuple[Any, Any]], name: Any, classes: list[Any]) -> dict[str, Any]:
    predicted_as = {other: pairs[name, other] for other in classes}
    right, rows, guessed = pairs[name, name], sum(predicted_as.values()), sum(pairs[other, name] for other in classes)
    return {
        "rows": rows,
        "precision": right / max(guessed, 1),
        "recall": right / max(rows, 1),
        "f1": 2 * right / max(rows + guessed, 1),
        "predicted_as": predicted_as,
    }


@click.command()
@options.model
@options.source(required=False)
@click.option("--by", metavar="COLUMN", help="Report on each value of this column, such as a product.")
@options.top
@options.threads
@options.as_json
def terms(model: str, source: Source, by: str | None, top: int, threads: int | None, as_json: bool) -> None:
    """List what the texts praise and complain about.

    If the model does not know which of its labels are positive and negative, each label gets a list.
    """
    predictor = models.load(model, "classifier")[1]
    groups: defaultdict[str, list[str]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for batch in source.batches(*filter(None, [by])):
        for text, cell in zip(batch.texts, batch.column(by) if by else [None] * len(batch.texts), strict=True):
            name = "" if cell is None else str(cell).strip()
            groups[spellings.setdefault(plain(name), name)].append(text)
    if not groups:
        raise ValueError("there are no texts")

    reports = []
    for group, texts in groups.items():
        found = predictor.top_terms(texts, top, threads)
        is_oriented = None not in (predictor.positive, predictor.negative)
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


@click.command()
@options.model
@click.argument("text", nargs=-1)
@click.option("--html", type=options.NewFile(), help="Also write the highlighted text to this page.")
@options.top
@options.as_json
def explain(model: str, text: tuple[str, ...], html: str | None, top: int, as_json: bool) -> None:
    """Show the words and phrases behind a text's label.

    With no TEXT it reads standard input. With a lexicon as MODEL, TEXT is one word, and the answer is the neighbours
    that gave it its sign.
    """
    from sentifast.storage import atomic_write
    from sentifast.tables.sources import text_lines

    options.check_not_input(html, model)
    kind, predictor = models.load(model, "classifier", "lexicon")
    whole = (" ".join(text) if text and text != ("-",) else "".join(text_lines("-"))).strip()
    if kind == "lexicon":
        if html:
            raise ValueError("--html needs a classifier")
        return _explain_word(predictor, whole, top, as_json)
    result = predictor.explain(whole)
    if html:
        with atomic_write(html, "w") as file:
            file.write(f'<!doctype html><meta charset="utf-8"><title>Explanation</title>{result._repr_html_()}\n')
    if as_json:
        return show_json(asdict(result))
    click.echo(result.to_ansi() + "\n", color=False if os.environ.get("NO_COLOR") else None)
    show(f"{result.label} ({result.probability:.0%}). Positive weights favour {result.toward}.")
    rest = [(f"({len(result.terms) - top} more)", sum(weight for _, weight in result.terms[top:]))]
    show_table(
        ["term", "weight"], [*result.terms[:top], *rest[: len(result.terms) > top], ("(baseline)", result.baseline)]
    )


def _explain_word(lexicon: Any, word: str, top: int, as_json: bool) -> None:
    if word not in lexicon:
        raise ValueError(f"{word!r} is not in the lexicon; `sentifast predict` scores whole texts with it")
    neighbours = lexicon.explain(word, top)
    if as_json:
        return show_json({"word": word, "polarity": lexicon[word], "neighbours": neighbours})
    show(f"{word}: {lexicon[word]:+.3f}")
    show_table(["neighbour", "share of the pull"], neighbours)
