"""Commands that turn a saved model into another kind of file, or back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
lazy from matplotlib.figure import Figure

import sentifast
from sentifast.cli import models, options
from sentifast.cli.output import show
from sentifast.runtime import atomic_write
lazy from sentifast import formats

FORMATS = {"word2vec": (".vec", ".w2v"), "word2vec-binary": (".bin",), "tsv": (".tsv", ".csv"), "vader": ()}
_format = click.option("--format", type=click.Choice(list(FORMATS)), help="Known for .vec, .bin, .tsv and .csv.")
_output = click.option("--output", "-o", type=options.NewFile(), required=True)
_target = click.option("--target", metavar="LABEL", help="Whose polarity to use, in vectors with several.")


def format_of(path: str) -> str | None:
    suffix = Path(path.lower().removesuffix(".gz")).suffix
    return next((name for name, suffixes in FORMATS.items() if suffix in suffixes), None)


def _chosen(format: str | None, path: str) -> str:
    if not (format := format or format_of(path)):
        raise click.UsageError(f"the name {path} does not tell its format; give --format ({', '.join(FORMATS)})")
    return format


@click.command()
@options.model
@_output
@_format
@_target
def export(model: str, output: str, format: str | None, target: str | None) -> None:
    """Write vectors or polarities for other programs.

    Vectors go to word2vec readers, and polarities to a table or to VADER. The polarities are a lexicon's, or those
    that word vectors learnt from ratings.
    """
    format = _chosen(format, output)
    options.check_not_input(output, model)
    if format.startswith("word2vec"):
        models.word_vectors(model).save_word2vec(output, binary=format == "word2vec-binary")
    else:
        kind, words = models.load(model, "lexicon", "vectors", "word_vectors")
        if kind != "lexicon":
            vectors = getattr(words, "vectors_", words)
            words = dict(zip(vectors, vectors.polarities(models.target(vectors, target)), strict=True))
        formats.write_lexicon(output, words, format)
    show(f"Wrote {output} in the {format} format.")


@click.command("import")
@click.argument("file", type=options.FILE)
@_output
@_format
@options.encoding
@options.language
def import_(file: str, output: str, format: str | None, encoding: str, language: Any) -> None:
    """Make a model of a word2vec, TSV or VADER file."""
    format = _chosen(format, file)
    options.check_not_input(output, file)
    model: Any
    if format.startswith("word2vec"):
        model = sentifast.WordVectors.load_word2vec(file)
    else:
        model = sentifast.Lexicon(formats.read_lexicon(file, format, encoding=encoding), language)
    model.save(output)
    show(f"Saved {len(model):,} words in {output}.")


@contextmanager
def picture(path: str, size: tuple[float, float] = (6, 3.6)) -> Iterator[Any]:
    """Axes that end up in the file, with no need for a screen."""
    figure = Figure(size, layout="constrained")
    yield figure.subplots()
    with atomic_write(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower() or "png", dpi=150)


@click.command()
@options.model
@click.argument("words", nargs=-1, metavar="[WORD]...")
@_output
@click.option("--loss", is_flag=True, help="Draw the loss curve of a model from `train --vectors-only`.")
@_target
def plot(model: str, words: tuple[str, ...], output: str, loss: bool, target: str | None) -> None:
    """Draw a word map or a loss curve as .png, .svg or .pdf."""
    options.check_not_input(output, model)
    with picture(output, (6, 3.6) if loss else (9, 5.5)) as axes:
        if loss:
            sentifast.plot.loss_curve(models.load(model, "vectors")[1], ax=axes)
        else:
            vectors = models.word_vectors(model)
            sentifast.plot.word_map(vectors, words or None, target=models.target(vectors, target), ax=axes)
    show(f"Wrote {output}.")
