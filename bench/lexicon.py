"""Accuracy of induced lexicons on the General Inquirer: `python -m bench.lexicon [section ...]`.

Seeds and words that a graph lacks are left out, and a score of 0 is wrong. Only `induced` has rows with a prior.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

import sentifast as sf
from bench.common import data_folder, print_table, run_sections
from bench.data import gold_lexicon, imdb
from sentifast.lexicon import NEGATIVE_SEEDS, POSITIVE_SEEDS
from sentifast.lexicon.graph import links
from sentifast.lexicon.graph.wndb import read_wndb
from sentifast.lexicon.graph.wordnet import PARTS_OF_SPEECH, Wordnet
from sentifast.text import ENGLISH, Tokens, encode

Seeds = tuple[Sequence[str], Sequence[str]]
Method = Callable[[sf.LexicalGraph, Seeds], Mapping[str, float]]
SEED_SETS: dict[str, Seeds] = {
    "14 seeds": (POSITIVE_SEEDS, NEGATIVE_SEEDS),
    "4 seeds": (["good", "superior"], ["bad", "inferior"]),
    "2 seeds": (["good"], ["bad"]),
}


def wordnet_path() -> object:
    return data_folder() / "wordnet-3.0.tar.gz"


@cache
def corpus() -> Tokens:
    """IMDB's training and unrated reviews."""
    return encode(imdb().train.texts + imdb().unrated, punctuation=True)


def hits(scores: Mapping[str, float], gold: Mapping[str, int], seeds: Seeds) -> np.ndarray:
    """Whether each gold word has its sign, the most confident first."""
    known = {*seeds[0], *seeds[1]}
    signed = np.array([scores[word] * sign for word, sign in gold.items() if word in scores and word not in known])
    return signed[np.argsort(-np.abs(signed), kind="stable")] > 0


def percent(right: np.ndarray) -> str:
    return f"{100 * np.mean(right):.1f}"


def spins(model: sf.SpinModel) -> Method:
    return lambda graph, seeds: model.fit(graph, *seeds).lexicon_


def unrelated(gold: Mapping[str, int]) -> dict[str, int]:
    """The gold words that share no stem with a tuning word, not even behind a negating affix."""
    from nltk.stem.snowball import EnglishStemmer

    stem, prefixes = EnglishStemmer().stem, (*ENGLISH.negating_prefixes, *ENGLISH.latin_prefixes)

    def stems(word: str) -> set[str]:
        forms = {word, word.partition("less")[0], *(word.removeprefix(prefix) for prefix in prefixes)}
        return {stem(form) for form in forms if len(form) >= 3}

    tuned = set().union(*map(stems, gold_lexicon("tuning_lexicon")))
    return {word: sign for word, sign in gold.items() if not stems(word) & tuned}


def cross_validated(method: Method, graph: sf.LexicalGraph, gold: Mapping[str, int]) -> str:
    words, right = np.random.default_rng(0).permutation(list(gold)).tolist(), []
    for fold in range(10):
        known = [word for at, word in enumerate(words) if at % 10 != fold]
        seeds = [word for word in known if gold[word] > 0], [word for word in known if gold[word] < 0]
        right.extend(hits(method(graph, seeds), gold, seeds))
    return percent(np.array(right))


def labels(graph: sf.LexicalGraph, seeds: Seeds) -> np.ndarray:
    signs = dict.fromkeys(seeds[0], 1) | dict.fromkeys(seeds[1], -1)
    return np.array([signs.get(word, 0) for word in graph.words], np.float32)


def label_propagation(graph: sf.LexicalGraph, seeds: Seeds) -> dict[str, float]:
    """Signed and symmetrically normalised, with each side's seeds weighing 1 in all."""
    W, start = links.scaled(graph.adjacency, abs(graph.adjacency).sum(axis=1).clip(1e-9) ** -0.5), labels(graph, seeds)
    x = start = start / np.where(start > 0, (start > 0).sum(), (start < 0).sum()).astype(np.float32)
    for _ in range(60):
        x = np.float32(0.8) * (W @ x) + start
    return dict(zip(graph.words, x.tolist(), strict=True))


def shortest_path(graph: sf.LexicalGraph, seeds: Seeds) -> dict[str, float]:
    """Kamps et al. (2004): how much nearer a word is to the positive seeds than to the negative ones."""
    signs = labels(graph, seeds)
    positive, negative = (
        dijkstra(graph.adjacency, indices=np.flatnonzero(signs == sign), unweighted=True).mean(axis=0)
        for sign in (1, -1)
    )
    return dict(zip(graph.words, (negative - positive).tolist(), strict=True))


def bootstrapping(graph: sf.LexicalGraph, seeds: Seeds) -> dict[str, float]:
    """Hu and Liu (2004): labelled words label their synonyms and antonyms, here by a vote, until no more can."""
    signs = labels(graph, seeds)
    while (votes := np.sign(graph.adjacency @ signs) * (signs == 0)).any():
        signs += votes
    return dict(zip(graph.words, signs.tolist(), strict=True))


def adjective_graph(wordnet: Wordnet, antonyms: bool) -> sf.LexicalGraph:
    """The adjectives that synonym links, and antonym links if asked, connect to "good"."""
    senses = np.flatnonzero(wordnet.parts[wordnet.synsets] == PARTS_OF_SPEECH.index("a")).tolist()
    lemmas = {sense: wordnet.lemmas[sense] for sense in senses if "_" not in wordnet.lemmas[sense]}
    synsets: dict[int, list[str]] = {}
    for sense, lemma in lemmas.items():
        synsets.setdefault(wordnet.synsets[sense], []).append(lemma)
    edges = [(first, second, 1) for synset in synsets.values() for first in synset for second in synset]
    if antonyms:
        edges += [(lemmas[a], lemmas[b], -1) for a, b in wordnet.sense_relations["antonym"] if {a, b} <= lemmas.keys()]
    graph = sf.LexicalGraph.from_edges(edges)
    components = connected_components(abs(graph.adjacency))[1]
    kept = components == components[graph.words.index("good")]
    return sf.LexicalGraph(np.array(graph.words)[kept], graph.adjacency[kept][:, kept].sign())


def by_seeds(method: Method, graph: sf.LexicalGraph, gold: Mapping[str, int]) -> list[str]:
    return [percent(hits(method(graph, seeds), gold, seeds)) for seeds in SEED_SETS.values()]


def weighted() -> None:
    gold = gold_lexicon("general_inquirer")
    strangers, seeds, rows = unrelated(gold), SEED_SETS["14 seeds"], []
    for graph_name, tokens in (("WordNet + IMDB", corpus()), ("WordNet alone", None)):
        graph = sf.LexicalGraph.from_wordnet(wordnet_path(), tokens)
        for name, method in (("default", spins(sf.SpinModel())), ("signed label propagation", label_propagation)):
            scores = method(graph, seeds)
            with_14 = percent(hits(scores, gold, seeds)[:1000]), percent(hits(scores, strangers, seeds))
            rows.append(
                [graph_name, name, *by_seeds(method, graph, gold), cross_validated(method, graph, gold), *with_14]
            )
    print(
        f"WordNet lacks {len(gold.keys() - set(graph.words))} of {len(gold):,} words; {len(strangers):,} share no stem"
    )
    header = ["graph", "method", *SEED_SETS, "10-fold", "1,000 most confident", "no stem shared with a tuning word"]
    print_table("Accuracy", header, rows)


def paper() -> None:
    gold, rows = gold_lexicon("general_inquirer"), []
    for network in ("G", "GT", "GTC"):
        graph = sf.LexicalGraph.from_wordnet(wordnet_path(), corpus() if network == "GTC" else None, network=network)
        folds = cross_validated(spins(sf.SpinModel.paper("leave_one_out")), graph, gold)
        rows.append([network, *by_seeds(spins(sf.SpinModel.paper()), graph, gold), folds])
    print_table("The paper's model", ["network", *SEED_SETS, "10-fold"], rows)


def adjectives() -> None:
    gold, wordnet, rows = gold_lexicon("general_inquirer"), read_wndb(wordnet_path()), []
    ours = {"paper": spins(sf.SpinModel.paper()), "default": spins(sf.SpinModel())}
    for links_name, rival in (("synonyms", shortest_path), ("synonyms and antonyms", bootstrapping)):
        graph = adjective_graph(wordnet, antonyms=rival is bootstrapping)
        n_words = len(gold.keys() & set(graph.words))
        methods = {rival.__name__.replace("_", " "): rival, **ours}
        rows += [[links_name, n_words, name, *by_seeds(method, graph, gold)] for name, method in methods.items()]
    print_table("Adjectives only", ["links", "gold words", "method", *SEED_SETS], rows)


def induced() -> None:
    gold, test, rows = gold_lexicon("general_inquirer"), imdb().test, []
    reviews, test_tokens = corpus(), encode(test.texts, punctuation=True)
    ratings = np.append(imdb().train.ratings, np.full(len(imdb().unrated), np.nan))
    for name, texts, given in [
        ("75,000 reviews", reviews, None),
        ("the same, 25,000 with ratings", reviews, ratings),
        ("15,000 reviews", reviews.take(slice(None, None, 5)), None),
        ("1,500 reviews", reviews.take(slice(None, None, 50)), None),
    ]:
        for prior in (None, "auto"):
            lexicon = sf.induce_lexicon(texts, ratings=given, prior=prior).lexicon_
            right, scores = hits(lexicon, gold, SEED_SETS["14 seeds"]), lexicon.score(test_tokens)
            ranked = percent((scores > np.median(scores)) == test.labels)
            rows.append([name, prior, len(lexicon), len(right), percent(right), ranked])
    header = ["corpus", "prior", "words", "General Inquirer words", "% right", "IMDB test, cut at the median"]
    print_table("induce_lexicon", header, rows)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "these seeds are not in the graph")
    run_sections(weighted, paper, adjectives, induced)
