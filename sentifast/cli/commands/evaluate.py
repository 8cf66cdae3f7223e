"""`sentifast evaluate`: a model's score on labelled rows."""

from collections import Counter
from typing import Any

import click

from sentifast.cli import models, options
from sentifast.cli.inputs import Source
from sentifast.cli.labels import Labels, label_key
from sentifast.cli.output import show, show_json, show_table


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
