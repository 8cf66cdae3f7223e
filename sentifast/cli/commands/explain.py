"""`sentifast explain`: the words behind one label."""

import os
from dataclasses import asdict
from typing import Any

import click

from sentifast.cli import models, options
from sentifast.cli.output import show, show_json, show_table
from sentifast.runtime import atomic_write
from sentifast.tables import text_lines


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
    verdict = (
        "No label: the model does not know this text"
        if result.label is None
        else f"{result.label} ({result.probability:.0%})"
    )
    show(f"{verdict}. Positive weights favour {result.toward}.")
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
