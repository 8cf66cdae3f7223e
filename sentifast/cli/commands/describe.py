"""Commands that look inside a saved model."""

from typing import Any

import click

import sentifast
from sentifast.cli import models, options
from sentifast.cli.output import show, show_json, show_table
lazy from sentifast import loading
lazy from sentifast.classifier.inference import Predictor
lazy from sentifast.runtime import config


@click.command()
@options.model
@click.argument("words", nargs=-1, required=True, metavar="WORD...")
@options.top
@options.as_json
def similar(model: str, words: tuple[str, ...], top: int, as_json: bool) -> None:
    """List each word's nearest neighbours by cosine."""
    vectors = models.word_vectors(model)
    polarity = ["polarity"] * (len(vectors.targets) == 1)
    header = ["word", "cosine", *polarity]
    found = {
        word: [(*pair, *(vectors.polarity(pair[0]) for _ in polarity)) for pair in vectors.most_similar(word, top)]
        for word in words
    }
    if as_json:
        return show_json({word: [dict(zip(header, row, strict=True)) for row in rows] for word, rows in found.items()})
    for number, (word, rows) in enumerate(found.items()):
        if number:
            show()
        show_table([f"like {word}", *header[1:]], rows)


@click.command()
@click.argument("model", type=options.MODEL, required=False)
@options.as_json
def info(model: str | None, as_json: bool) -> None:
    """Describe a saved model or, with none, this installation."""
    facts: dict[str, Any] = config()
    if model == models.ENGLISH:
        facts = {"kind": "classifier", **_classifier_facts({"predictor": sentifast.english().state()})}
    elif model:
        with loading.opened(model) as (kind, state):
            facts = {"kind": kind, **_facts(kind, state)}
    if as_json:
        return show_json(facts)
    for name, value in facts.items():
        if isinstance(value, list):
            value = ", ".join(map(str, value)) or None
        show(f"{name}: {round(value, 4) if isinstance(value, float) else 'none' if value is None else value}")


def _facts(kind: str, state: dict[str, Any]) -> dict[str, Any]:
    """Read from the state, so that a model with a tokenizer of its own can be described too."""
    if kind == "classifier":
        return _classifier_facts(state)
    facts: dict[str, Any] = {"words": len(state["words"])}
    if kind == "graph":
        facts["links"] = state["adjacency"].nnz // 2
    elif kind == "lexicon":
        facts |= {"positive": int((state["polarities"] > 0).sum()), "negative": int((state["polarities"] < 0).sum())}
    else:
        facts |= {"dimensions": state["R" if kind == "vectors" else "vectors"].shape[1], "targets": state["targets"]}
    if kind == "vectors":
        facts |= {
            "rounds": len(state["losses"]) - 1,
            "loss": state["losses"][-1],
            "own tokenizer": state["own_tokenizer"],
        }
    return facts


def _classifier_facts(state: dict[str, Any]) -> dict[str, Any]:
    saved, report, vectors = state["predictor"], state.get("report", {}), state.get("vectors")
    predictor = Predictor.from_state(saved | {"own_tokenizer": False})
    classes = predictor.classes.tolist()
    facts = {
        "classes": classes,
        "positive": None if predictor.positive is None else classes[predictor.positive],
        "negative": None if predictor.negative is None else classes[predictor.negative],
        "threshold": predictor.threshold,
        "terms": len(predictor.model.index),
        "word vectors": len(vectors["words"]) if vectors else 0,
        "uses a prior": predictor.model.prior is not None,
        "own tokenizer": saved["own_tokenizer"],
    }
    if shares := report.get("predicted_shares_"):  # it was made from a lexicon
        facts |= {"labelled texts": 0, "held-out accuracy": None, "predicted shares": [round(s, 4) for s in shares]}
    elif report:
        facts["labelled texts"] = report["n_samples_"]
        facts["held-out accuracy"] = report["held_out_accuracy_"] if report["n_held_out_"] else None
    return facts
