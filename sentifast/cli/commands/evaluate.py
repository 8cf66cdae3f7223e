"""`sentifast evaluate`: a model's score on labelled rows."""

from dataclasses import asdict

import click

from sentifast.cli import models, options
from sentifast.cli.inputs import Source, naming_the_line
from sentifast.cli.output import note, show, show_json, show_table
lazy from sentifast.evaluation import Evaluation

NOTABLE_SHARE = 0.01  # fewer rows in common with the training file move the accuracy by under a point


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
    """Score a classifier or a lexicon on labelled files.

    The labels may be the model's own classes, stars, or words such as positive and negative.
    """
    predictor = models.load(model, "classifier", "lexicon")[1]
    evaluation = Evaluation(predictor, threshold, threads)
    for batch in source.with_text(label):
        with naming_the_line(batch):
            evaluation.add(source.texts_of(batch), batch.text(label))
    scores = evaluation.scores()

    if threshold is not None and (own := getattr(predictor, "threshold", None)) not in (None, threshold):
        note(f"Note: the model was trained with --threshold {own:g}; leave the option out unless the scale differs")
    if scores.share_trained_on >= NOTABLE_SHARE:
        note(f"Note: the model was trained on {scores.share_trained_on:.0%} of these rows, so the score flatters it")
    if as_json:
        return show_json(asdict(scores) | {"classes": {name: row._asdict() for name, row in scores.classes.items()}})
    if scores.threshold is not None:
        show(f"Ratings from {scores.threshold:g} up count as positive.")
    if any(str(name) != side for name, side in scores.sides.items()):
        by_side = {
            side: [str(name) for name in scores.sides if scores.sides[name] == side] for side in scores.sides.values()
        }
        show("As sides: " + "; ".join(f"{_listed(names)} {side}" for side, names in by_side.items()) + ".")
    left_out = {"have no label": scores.unlabelled, "are neutral": scores.neutral_left_out}
    more = "".join(f" ({count:,} more {why})" for why, count in left_out.items() if count)
    show(f"Accuracy {scores.accuracy:.1%} and macro-F1 {scores.macro_f1:.3f} on {scores.rows:,} rows{more}.\n")
    predictions = next(iter(scores.classes.values())).predicted_as
    show_table(
        ["label", "rows", "precision", "recall", "F1", *(f"as {name}" for name in predictions)],
        [
            [str(name), row.rows, row.precision, row.recall, row.f1, *row.predicted_as.values()]
            for name, row in scores.classes.items()
        ],
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 5 else f"{names[0]} to {names[-1]}"
