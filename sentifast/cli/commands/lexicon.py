"""`sentifast lexicon`: word polarities from seed words."""

import functools
import operator
import re
from typing import Any

import click
lazy import numpy as np

import sentifast
from sentifast.cli import models, options
from sentifast.cli.commands import convert
from sentifast.cli.inputs import Source
from sentifast.cli.output import note, show, show_json
lazy from sentifast import formats
lazy from sentifast.cli.labelled import LabelledTexts
lazy from sentifast.targets import RatingReader
lazy from sentifast.text import as_language, fold

WORDNET_ADVICE = (
    "WordNet gives more words and better signs: install Debian's wordnet-base and add --wordnet /usr/share/wordnet, "
    "or give --wordnet the database archive from https://wordnet.princeton.edu/download."
)
_BETWEEN_SEEDS = re.compile(r"[,\s]+|(?<=\w);")  # the semicolon of ;) is no separator


@click.command()
@options.source(required=False)
@click.option("--wordnet", type=click.Path(exists=True), help="WordNet's database files, as a folder or archive.")
@click.option("--edges", type=options.FILE, help="A table of links: source, target and optionally a signed weight.")
@click.option("--graph", type=options.FILE, help="A saved LexicalGraph.")
@click.option("--seeds", type=options.FILE, help="A table of seeds: word and polarity.")
@click.option("--positive", multiple=True, metavar="WORDS", help="Seeds, with commas between them.")
@click.option("--negative", multiple=True, metavar="WORDS", help="With no seeds at all, the language's own serve.")
@click.option("--neutral", multiple=True, metavar="WORDS", help="Words to hold at 0.")
@click.option("--label", metavar="COLUMN", help="Ratings to learn from too, when the texts are the only source.")
@options.rating_range
@options.language
@options.prior
@click.option("--restrict", is_flag=True, help="Keep only the words that occur in the texts.")
@click.option("--output", "-o", type=options.NewFile(), help="A model file, or a table if it ends in .tsv or .csv.")
@click.option("--plot", type=options.NewFile(), help="Draw the magnetisation against beta in this picture.")
@options.top
@options.threads
@options.as_json
def lexicon(
    source: Source,
    wordnet: str | None,
    edges: str | None,
    graph: str | None,
    seeds: str | None,
    label: str | None,
    rating_range: tuple[float, float] | None,
    language: Any,
    prior: str | None,
    restrict: bool,
    output: str | None,
    plot: str | None,
    top: int,
    threads: int | None,
    as_json: bool,
    **typed: tuple[str, ...],
) -> None:
    """Induce word polarities from a few seed words.

    Polarity spreads along the links of WordNet, of an edge list, and of the texts in the files.
    """
    has_links = wordnet or edges or graph
    if not (source.files or has_links):
        raise click.UsageError(f"give a FILE of texts, --wordnet or --edges. {WORDNET_ADVICE}")
    if restrict and not source.files:
        raise click.UsageError("--restrict needs a FILE of texts")
    if label and has_links:
        raise click.UsageError("--label cannot be combined with --wordnet, --edges or --graph")
    for path in (output, plot):
        options.check_not_input(path, *source.files, wordnet, edges, graph, seeds)
    chosen = _seeds(formats.read_seeds(seeds, encoding=source.encoding) if seeds else {}, **typed)
    usual = _usual_seeds(language, chosen["neutral"])
    texts, ratings = _corpus(source, label, rating_range) if source.files else (None, None)
    start = models.prior(prior or "auto", "lexicon")
    reading: dict[str, Any] = {"language": language, "n_threads": threads}

    if has_links:
        graphs = [models.load(graph, "graph")[1]] if graph else []
        if edges:
            links = formats.read_edges(edges, encoding=source.encoding)
            graphs.append(sentifast.LexicalGraph.from_edges(links, language=language))
        if wordnet:
            graphs.append(sentifast.LexicalGraph.from_wordnet(wordnet, texts, **reading))
        elif texts:
            graphs.append(sentifast.LexicalGraph.from_corpus(texts, **reading))
        joined = functools.reduce(operator.or_, graphs)
        spin = sentifast.SpinModel(n_threads=threads)
        spin.fit(joined, **(usual | chosen), prior=None if isinstance(start, str) else start)
    else:
        note(f"Note: working from the texts alone. {WORDNET_ADVICE}")
        spin = sentifast.induce_lexicon(texts, **chosen, ratings=ratings, prior=start, **reading)
    result = spin.lexicon_.restrict(texts, n_threads=threads) if restrict else spin.lexicon_

    if output:
        result.save_tsv(output) if convert.format_of(output) == "tsv" else result.save(output)
    if plot:
        with convert.picture(plot) as axes:
            sentifast.plot.magnetization(spin, ax=axes)
    extremes = {"positive": result.most_positive(top), "negative": result.most_negative(top)}
    if as_json:
        facts = {"words": len(result), "unreached": len(result.unreached), "beta": spin.beta_}
        return show_json(facts | {"missing_seeds": spin.missing_seeds_} | {s: dict(w) for s, w in extremes.items()})
    show(f"{len(result):,} words, of which no seed reaches {len(result.unreached):,}; beta is {spin.beta_:.3g}.")
    seeded = {word for words in (usual | chosen).values() for word in words}
    for side, ranked in (("positive", result.most_positive), ("negative", result.most_negative)):
        words = [word for word, _ in ranked(top + len(seeded)) if word not in seeded][:top]
        show(f"Most {side}, seeds aside: {', '.join(words) or 'none'}")
    show(f"Saved {output}." if output else "Add -o lexicon.sf or -o lexicon.tsv to keep them all.")


def _seeds(listed: dict[str, float], **typed: tuple[str, ...]) -> dict[str, Any]:
    """The user's seeds, by side. With no positive or negative one, those two sides are left out."""
    seeds = {
        side: {fold(word): 1.0 for word in _BETWEEN_SEEDS.split(" ".join(words)) if word}
        for side, words in typed.items()
    }
    for word, polarity in listed.items():
        seeds["positive" if polarity > 0 else "negative" if polarity < 0 else "neutral"][fold(word)] = abs(polarity)
    return seeds if listed or seeds["positive"] or seeds["negative"] else {"neutral": seeds["neutral"]}


def _usual_seeds(language: Any, neutral: dict[str, float]) -> dict[str, Any]:
    own = as_language(language)
    sides = {"positive": own.positive_seeds, "negative": own.negative_seeds}
    return {side: [word for word in words if word not in neutral] for side, words in sides.items()}


def _corpus(source: Source, label: str | None, rating_range: tuple[float, float] | None) -> tuple[list[str], Any]:
    labelled, texts, ratings = LabelledTexts(source, label, rating_range=rating_range), [], []
    for batch, values in labelled.pairs(RatingReader().read):
        if isinstance(values, list):
            raise ValueError(f"the column {label!r} must hold ratings, or the labels 'positive' and 'negative'")
        texts += batch.to_pylist()
        ratings.append(values)
    if labelled.scale:
        note("Note: the ratings go from {:g} to {:g}".format(*labelled.scale))
    return texts, np.concatenate(ratings) if label else None
