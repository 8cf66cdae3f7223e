"""`sentifast lexicon`: word polarities from seed words."""

import functools
import operator
from typing import Any

import click

import sentifast
from sentifast.cli import models, options
from sentifast.cli.commands import convert
from sentifast.cli.inputs import Source
from sentifast.cli.labels import Labels, Sides
from sentifast.cli.output import note, show, show_json

WORDNET_ADVICE = (
    "WordNet gives more words and better signs: install Debian's wordnet-base and add --wordnet /usr/share/wordnet, "
    "or give --wordnet the database archive from https://wordnet.princeton.edu/download."
)


@click.command()
@options.source(required=False)
@click.option("--wordnet", type=click.Path(exists=True), help="WordNet's database files, as a folder or archive.")
@click.option("--edges", type=options.FILE, help="A table of links: source, target and optionally a signed weight.")
@click.option("--graph", type=options.FILE, help="A saved LexicalGraph.")
@click.option("--seeds", type=options.FILE, help="A table of seeds: word and polarity.")
@click.option("--positive", multiple=True, metavar="WORDS", help="Seeds, with commas between them.")
@click.option("--negative", multiple=True, metavar="WORDS", help="With no seeds at all, 14 English ones serve.")
@click.option("--neutral", multiple=True, metavar="WORDS", help="Words to hold at 0.")
@click.option("--label", metavar="COLUMN", help="Ratings to learn from too, when the texts are the only source.")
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
    from sentifast import formats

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
    texts, ratings = _corpus(source, label) if source.files else (None, None)

    if has_links:
        graphs = [models.load(graph, "graph")[1]] if graph else []
        if edges:
            graphs.append(sentifast.LexicalGraph.from_edges(formats.read_edges(edges, encoding=source.encoding)))
        if wordnet:
            graphs.append(sentifast.LexicalGraph.from_wordnet(wordnet, texts, n_threads=threads))
        elif texts:
            graphs.append(sentifast.LexicalGraph.from_corpus(texts, n_threads=threads))
        spin = sentifast.SpinModel(n_threads=threads).fit(functools.reduce(operator.or_, graphs), **chosen)
    else:
        note(f"Note: working from the texts alone. {WORDNET_ADVICE}")
        spin = sentifast.induce_lexicon(texts, **chosen, ratings=ratings, n_threads=threads)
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
    seeded = {word for words in chosen.values() for word in words}
    for side, ranked in (("positive", result.most_positive), ("negative", result.most_negative)):
        words = [word for word, _ in ranked(top + len(seeded)) if word not in seeded][:top]
        show(f"Most {side}, seeds aside: {', '.join(words) or 'none'}")
    show(f"Saved {output}." if output else "Add -o lexicon.sf or -o lexicon.tsv to keep them all.")


def _seeds(listed: dict[str, float], **typed: tuple[str, ...]) -> dict[str, Any]:
    from sentifast.lexicon import NEGATIVE_SEEDS, POSITIVE_SEEDS
    from sentifast.text import fold

    seeds = {
        side: dict.fromkeys(map(fold, " ".join(words).replace(",", " ").replace(";", " ").split()), 1.0)
        for side, words in typed.items()
    }
    for word, polarity in listed.items():
        seeds["positive" if polarity > 0 else "negative" if polarity < 0 else "neutral"][fold(word)] = abs(polarity)
    if not (listed or seeds["positive"] or seeds["negative"]):
        for side, usual in (("positive", POSITIVE_SEEDS), ("negative", NEGATIVE_SEEDS)):
            seeds[side] = {word: 1.0 for word in usual if word not in seeds["neutral"]}
    return seeds


def _corpus(source: Source, label: str | None) -> tuple[list[str], list[Any] | None]:
    labels = Labels(any_ratings=True)
    texts, ratings = [], []
    for batch in source.examples(label, labels):
        texts += batch.texts
        ratings += batch.ratings
    if not label or labels.numeric:
        return texts, ratings if label else None
    if not (known := Sides(None, None).ratings(ratings)):
        raise ValueError(f"the column {label!r} must hold ratings, or the labels 'positive' and 'negative'")
    return texts, list(map(known.get, ratings))
