"""`sentifast predict`: a model's label for each row."""

from typing import Any

import click
lazy import numpy as np
lazy import pyarrow as pa

from sentifast.cli import models, options
from sentifast.cli.inputs import Source
from sentifast.cli.rows import Destination, Results, Unjudged
lazy from sentifast.targets import class_ratings


@click.command()
@options.model
@options.source(required=False)
@options.destination
@click.option("--min-confidence", type=click.FloatRange(0, 1), default=0, help="Below it the prediction stays empty.")
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@options.threads
def predict(
    model: str,
    source: Source,
    destination: Destination,
    min_confidence: float,
    probabilities: bool,
    threads: int | None,
) -> None:
    """Label each row of the files, or of standard input.

    The rows come out in order with all their columns, plus prediction, confidence and known_share (of the text's
    words), and predicted_rating if the classes are stars. A lexicon as MODEL adds its score and counts of matches
    instead.
    """
    options.check_not_input(destination.path, model, *source.files)
    kind, predictor = models.load(model, "classifier", "lexicon")
    if kind == "lexicon":
        if min_confidence or probabilities:
            raise ValueError("a lexicon gives no probabilities; `sentifast train --lexicon` makes a classifier of it")
        return destination.write(source, lambda texts: _tally(predictor, texts, threads), threads)

    classes, unjudged = pa.array(predictor.classes.tolist()), Unjudged()
    ratings = class_ratings(predictor.classes) if len(classes) > 2 else None

    def results(texts: pa.StringArray) -> Results:
        details = predictor.predict_details(texts, n_threads=threads)
        is_unknown = ~details.is_known
        unjudged.add(texts, is_unknown)
        is_unsure = is_unknown | (details.confidence < min_confidence)
        shares = np.where(is_unknown[:, None], np.nan, details.probabilities)
        columns = {
            "prediction": classes.take(pa.array(shares.argmax(axis=1), mask=is_unsure)),
            "confidence": np.where(is_unknown, np.nan, details.confidence),
            "known_share": details.known_share,
        }
        if probabilities:
            columns |= {f"p_{label}": share for label, share in zip(predictor.classes, shares.T, strict=True)}
        if ratings is not None:
            columns["predicted_rating"] = shares @ ratings
        return columns

    destination.write(source, results, threads)
    unjudged.report()


def _tally(lexicon: Any, texts: Any, threads: int | None) -> Results:
    tally = lexicon.tally(texts, n_threads=threads)
    return {"score": tally.score, "n_positive": tally.positive, "n_negative": tally.negative}
