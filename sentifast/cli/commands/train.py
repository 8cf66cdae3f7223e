"""`sentifast train`: its options and its report."""

import time
from typing import Any

import click

from sentifast.cli import options
from sentifast.cli.labels import Labels
from sentifast.cli.output import show, show_json
from sentifast.cli.training import Training

_SIZE = click.IntRange(min=1)
_VECTOR_OPTIONS = ("dimensions", "max_words", "scheduler", "checkpoint", "warm_start", "vectors_only", "no_labels")
_LABEL_OPTIONS = ("positive", "negative", "threshold")
_CONFLICTS = {
    "vectors": _VECTOR_OPTIONS,
    "lexicon": (*_VECTOR_OPTIONS, *_LABEL_OPTIONS, "vectors"),
    "warm_start": ("dimensions", "max_words"),
    "no_labels": _LABEL_OPTIONS,
    "threshold": ("positive", "negative", "vectors_only"),
}


@click.command()
@options.source()
@options.label
@click.option("--output", "-o", type=options.NewFile(), required=True, metavar="MODEL", help="The file to save.")
@click.option("--positive", metavar="LABEL", help="The label that means praise, if its name or size does not say so.")
@click.option("--negative", metavar="LABEL", help="The label that means complaint.")
@options.threshold
@click.option("--unlabeled", type=options.TABLE, multiple=True, metavar="FILE", help="More texts, for the vectors.")
@click.option("--vectors-only", is_flag=True, help="Train word vectors and no classifier.")
@click.option("--no-labels", is_flag=True, help="Train word vectors on the texts alone.")
@click.option("--lexicon", type=options.FILE, metavar="MODEL", help="Learn classes 0 and 1 from it, with no labels.")
@click.option("--vectors", type=options.FILE, metavar="MODEL", help="Use these word vectors as they are.")
@click.option("--dimensions", type=_SIZE, metavar="N", help="Of the word vectors.  [default: 50]")
@click.option("--max-words", type=_SIZE, metavar="N", help="How many words get a vector.  [default: 5000]")
@click.option("--max-samples", type=click.IntRange(min=100), default=500_000, show_default=True, metavar="N",
              help="Past this many texts, stream them and fit the linear model on a stratified sample.")  # fmt: skip
@click.option("--max-megabytes", type=click.FloatRange(min=0.01), default=128, show_default=True, metavar="N",
              help="The same limit, in millions of characters.")  # fmt: skip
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
    given = {name for name, value in settings.items() if value is not None and value is not False}
    for name in sorted(given & _CONFLICTS.keys()):
        for other in sorted(given.intersection(_CONFLICTS[name])):
            raise click.UsageError(f"--{name} cannot be combined with --{other}".replace("_", "-"))
    no_labels, lexicon = settings.pop("no_labels"), settings.pop("lexicon")
    options.check_not_input(output, *settings["source"].files, *settings["unlabeled"], lexicon)
    if no_labels or lexicon:
        settings["label"] = None
    start, training = time.perf_counter(), Training(**settings)

    facts: dict[str, Any]
    if lexicon:
        model, lines, facts = training.fit_from_lexicon(lexicon), ["Classes: 0 is negative and 1 is positive."], {}
    elif no_labels or training.vectors_only:
        lines, facts = _about_vectors(model := training.fit_vectors())
        if training.ratings:
            rated = (f"{name} = {rating:g}" for name, rating in training.ratings.items() if rating is not None)
            lines.insert(0, f"As ratings: {', '.join(rated)}.")
    else:
        lines, facts = _about_classifier(model := training.fit_classifier(), training.labels)
    model.save(output)

    seconds, labels = time.perf_counter() - start, training.labels
    counts = labels.counts()
    n_texts = sum(counts.values()) + labels.unlabelled
    if as_json:
        read = {"texts": n_texts, "labels": counts, "unlabelled": labels.unlabelled}
        return show_json({"model": output, **read, **facts, "seconds": seconds})
    show(f"Read {n_texts:,} texts.")
    if training.label:
        rule = "" if labels.threshold is None else f", positive from {labels.threshold:g} up"
        listed = [f"{name} ({count:,})" for name, count in counts.items()]
        listed += [f"no label ({labels.unlabelled:,})"] * bool(labels.unlabelled)
        show(f"Labels in {training.label!r}{rule}: {', '.join(listed)}.")
    for line in lines:
        show(line)
    show(f"Saved {output} after {seconds:.1f} s.")


def _about_vectors(model: Any) -> tuple[list[str], dict[str, Any]]:
    vectors, losses = model.vectors_, model.loss_curve_
    lines = [
        f"{len(vectors):,} words in {vectors.vector_size} dimensions. "
        f"In {len(losses) - 1} rounds the loss went from {losses[0]:.3f} to {losses[-1]:.3f}."
    ]
    if len(vectors.targets) == 1:
        for side, words in (("positive", vectors.most_positive(8)), ("negative", vectors.most_negative(8))):
            lines.append(f"Most {side}: {', '.join(word for word, _ in words)}")
    return lines, {"words": len(vectors), "dimensions": vectors.vector_size, "losses": losses}


def _about_classifier(model: Any, labels: Labels) -> tuple[list[str], dict[str, Any]]:
    predictor, classes, counts = model.predictor_, model.classes_.tolist(), labels.counts()
    positive, negative = (None if at is None else classes[at] for at in (predictor.positive, predictor.negative))
    if positive is None or negative is None:
        lines = [f"To tell praise from complaint, add --{'positive' if positive is None else 'negative'} LABEL."]
    else:
        lines = [f"{positive!r} means praise and {negative!r} means complaint."]
    if labels.numeric and len(classes) > 2:
        lines.append("Each rating is a class of its own; --threshold RATING would make two, positive and negative.")
    if model.n_held_out_:
        commonest = max(counts.values()) / sum(counts.values())
        lines.append(
            f"Held-out accuracy: {model.held_out_accuracy_:.1%} on {model.n_held_out_:,} texts "
            f"(always guessing the commonest label gives {commonest:.1%})."
        )
    else:
        lines.append("There are too few labelled texts to hold any out for a score.")
    scores = {"held_out": model.n_held_out_, "held_out_accuracy": model.held_out_accuracy_}
    return lines, {"positive": positive, "negative": negative, "fitted_on": model.n_samples_, **scores}
