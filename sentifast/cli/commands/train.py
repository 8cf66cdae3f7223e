"""`sentifast train`: its options, and what it prints."""

import time
from typing import Any

import click

from sentifast.cli import options
from sentifast.cli.output import show, show_json
lazy from sentifast.cli.fits import Fits
lazy from sentifast.cli.labelled import LabelledTexts

_SIZE = click.IntRange(min=1)
_VECTOR_SETTINGS = ("dimensions", "max_words", "softmax", "scheduler", "checkpoint", "warm_start")
_VECTOR_OPTIONS = (*_VECTOR_SETTINGS, "vectors_only", "no_labels")
_LABEL_OPTIONS = ("positive", "negative", "threshold", "rating_range")
_CONFLICTS = {
    "vectors": _VECTOR_OPTIONS,
    "lexicon": (*_VECTOR_OPTIONS, *_LABEL_OPTIONS, "vectors"),
    "warm_start": ("dimensions", "max_words"),
    "no_labels": (*_LABEL_OPTIONS, "prior"),
    "vectors_only": ("prior",),
    "threshold": ("positive", "negative", "vectors_only"),
}
Summary = tuple[list[str], dict[str, Any]]  # lines for people, and the same facts for --json


@click.command()
@options.source()
@options.label
@click.option("--output", "-o", type=options.NewFile(), required=True, metavar="MODEL", help="The file to save.")
@click.option("--positive", metavar="LABEL", help="The label that means praise, if its name or size does not say so.")
@click.option("--negative", metavar="LABEL", help="The label that means complaint.")
@options.threshold
@options.rating_range
@options.language
@options.prior
@click.option("--unlabeled", type=options.TABLE, multiple=True, metavar="FILE", help="More texts, for the vectors.")
@click.option("--vectors-only", is_flag=True, help="Train word vectors and no classifier.")
@click.option("--no-labels", is_flag=True, help="Train word vectors on the texts alone.")
@click.option("--lexicon", type=options.MODEL, help="Learn classes 0 and 1 from this lexicon, with no labels.")
@click.option("--class-prior", type=click.FloatRange(0, 1, min_open=True, max_open=True), metavar="SHARE",
              help="With --lexicon: the share of positive texts, if you know it.")  # fmt: skip
@click.option("--vectors", type=options.FILE, metavar="MODEL", help="Use these word vectors as they are.")
@click.option("--dimensions", type=_SIZE, metavar="N", help="Of the word vectors.  [default: 50]")
@click.option("--max-words", type=_SIZE, metavar="N", help="How many words get a vector.")
@click.option("--softmax", type=click.Choice(["auto", "exact", "sampled"]), help="For the vectors; auto is by cost.")
@click.option("--max-samples", type=click.IntRange(min=100), metavar="N", help="Fit on a sample of this many texts.")
@click.option("--max-megabytes", type=click.FloatRange(min=0.01), default=128, show_default=True, metavar="N",
              help="With --lexicon: the most text to fit on, in millions of characters.")  # fmt: skip
@click.option("--checkpoint", type=click.Path(file_okay=False), help="Save each round here; the same command resumes.")
@click.option("--warm-start", type=options.FILE, metavar="MODEL", help="Continue vectors from --vectors-only.")
@click.option("--scheduler", metavar="ADDRESS", help="Train the vectors on this Dask cluster.")
@click.option("--shared-folder", type=click.Path(exists=True, file_okay=False), help="One that its workers can read.")
@click.option("--seed", type=click.IntRange(0, 2**31), default=0, show_default=True, metavar="N")
@options.threads
@options.as_json
def train(output: str, as_json: bool, **settings: Any) -> None:
    """Train a classifier or word vectors.

    FILE is CSV, TSV, JSON Lines, Parquet, xlsx, a folder with pos/ and neg/, or - for standard input. Rows with an
    empty label still train the word vectors.
    """
    _check_combination({name for name, value in settings.items() if value is not None and value is not False})
    source, label, unlabeled = settings.pop("source"), settings.pop("label"), settings.pop("unlabeled")
    no_labels, vectors_only, lexicon = settings.pop("no_labels"), settings.pop("vectors_only"), settings.pop("lexicon")
    options.check_not_input(output, *source.files, *unlabeled, lexicon)
    start = time.perf_counter()
    texts = LabelledTexts(source, None if no_labels or lexicon else label, unlabeled, settings.pop("rating_range"))
    fits = Fits(texts, **settings)

    if lexicon:
        model, share = fits.from_lexicon(lexicon)
        summaries = [_about_labels(texts, {}), _about_shares(share)]
    elif no_labels or vectors_only:
        model, ratings = fits.word_vectors()
        summaries = [_about_labels(texts, ratings.labels.counts()), _about_vectors(model, ratings.ratings)]
    else:
        model, labels = fits.classifier()
        summaries = [_about_labels(texts, labels.counts(), fits.threshold), _about_classifier(model)]
    model.save(output)

    seconds = time.perf_counter() - start
    if as_json:
        facts = {name: value for _, found in summaries for name, value in found.items()}
        return show_json({"model": output, **facts, "seconds": seconds})
    for lines, _ in summaries:
        show("\n".join(lines))
    show(f"Saved {output} after {seconds:.1f} s.")


def _check_combination(given: set[str]) -> None:
    for name in sorted(given & _CONFLICTS.keys()):
        for other in sorted(given.intersection(_CONFLICTS[name])):
            raise click.UsageError(f"--{name} cannot be combined with --{other}".replace("_", "-"))
    if "class_prior" in given and "lexicon" not in given:
        raise click.UsageError("--class-prior needs --lexicon")


def _about_labels(texts: Any, counts: dict[Any, int], threshold: float | None = None) -> Summary:
    counts = counts or ({"rated": texts.n_rated} if texts.scale else {})
    n_unlabelled = texts.n_texts - sum(counts.values())
    lines = [f"Read {texts.n_texts:,} texts."]
    if texts.label:
        rule = "" if threshold is None else f", positive from {threshold:g} up"
        listed = [f"{name} ({count:,})" for name, count in (counts | {"no label": n_unlabelled}).items() if count]
        lines.append(f"Labels in {texts.label!r}{rule}: {', '.join(listed)}.")
    if texts.scale:
        lines.append("The scale is {:g} to {:g}; --rating-range LOW HIGH sets another.".format(*texts.scale))
    return lines, {"texts": texts.n_texts, "labels": counts, "unlabelled": n_unlabelled, "rating_range": texts.scale}


def _about_shares(positive: float) -> Summary:
    lines = [
        f"Classes: 0 is negative ({1 - positive:.0%} of these texts) and 1 is positive ({positive:.0%}).",
        "With no labels there is no accuracy to give; `sentifast evaluate` scores it on labelled rows.",
    ]
    return lines, {"predicted_shares": {0: 1 - positive, 1: positive}}


def _about_vectors(model: Any, ratings: dict[Any, float]) -> Summary:
    vectors, losses = model.vectors_, model.loss_curve_
    rated = [f"{name} = {ratings[name]:g}" for name in sorted(ratings, key=ratings.__getitem__)]
    lines = [f"As ratings: {', '.join(rated)}."] if rated else []
    lines.append(
        f"{len(vectors):,} words in {vectors.vector_size} dimensions. "
        f"In {len(losses) - 1} rounds the loss went from {losses[0]:.3f} to {losses[-1]:.3f}."
    )
    if len(vectors.targets) == 1:
        for side, words in (("positive", vectors.most_positive(8)), ("negative", vectors.most_negative(8))):
            lines.append(f"Most {side}: {', '.join(word for word, _ in words)}")
    return lines, {"words": len(vectors), "dimensions": vectors.vector_size, "losses": losses}


def _about_classifier(model: Any) -> Summary:
    predictor, classes = model.predictor_, model.classes_.tolist()
    positive, negative = (None if at is None else classes[at] for at in (predictor.positive, predictor.negative))
    if positive is None or negative is None:
        lines = [f"To tell praise from complaint, add --{'positive' if positive is None else 'negative'} LABEL."]
    else:
        lines = [f"{positive!r} means praise and {negative!r} means complaint."]
    if model.classes_.dtype.kind in "iuf" and len(classes) > 2:
        lines.append("Each rating is a class of its own; --threshold RATING would make two, positive and negative.")
    if model.n_copies_:
        lines.append(f"{model.n_copies_:,} texts are copies or near-copies of others, and are held out with them.")
    if model.n_held_out_:
        commonest = model.predict_proba([""]).max()  # a blank text gets the classes' shares, with copies counted once
        lines.append(
            f"Held-out accuracy: {model.held_out_accuracy_:.1%} on {model.n_held_out_:,} texts "
            f"(always guessing the commonest label gives {commonest:.1%})."
        )
    else:
        lines.append("There are too few labelled texts that the model has not seen to give a score.")
    scores = {"copies": model.n_copies_, "held_out": model.n_held_out_, "held_out_accuracy": model.held_out_accuracy_}
    return lines, {"positive": positive, "negative": negative, "fitted_on": model.n_samples_, **scores}
