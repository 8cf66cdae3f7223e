"""From a lexicon to a classifier and from a corpus to a lexicon, with no label read: `python -m bench.bridge`."""

import sys

import numpy as np

import sentifast as sf
from bench.common import THREADS, print_table
from bench.data import gold_lexicon, imdb, pl04, products
from bench.lexicon import SEED_SETS, corpus, hits, percent, wordnet_path
from sentifast.text import Tokens, encode

SEEDS = SEED_SETS["14 seeds"]


def sample(texts: list[str], labels: np.ndarray, share: float) -> tuple[Tokens, np.ndarray]:
    """As many texts as give this share of positive ones."""
    random = np.random.default_rng(0)
    sides = [random.permutation(np.flatnonzero(labels == label)) for label in (0, 1)]
    size = min(len(sides[0]) / (1 - share), len(sides[1]) / share)
    rows = np.concatenate([sides[0][: round(size * (1 - share))], sides[1][: round(size * share)]])
    return encode([texts[row] for row in rows], punctuation=True), labels[rows]


def compare(name: str, lexicon: sf.Lexicon, unlabeled: Tokens, test: Tokens, truth: np.ndarray) -> list[object]:
    classifier = sf.SentimentClassifier.from_lexicon(lexicon, unlabeled, n_threads=THREADS)
    predicted, counted = classifier.predict(test), lexicon.score(test) > 0
    figures = (counted == truth, predicted == truth, truth == 0, predicted == 0)
    return [name, len(unlabeled), *map(percent, figures)]


def wordnet_lexicon(tokens: Tokens) -> sf.Lexicon:
    return sf.SpinModel().fit(sf.LexicalGraph.from_wordnet(wordnet_path(), tokens), *SEEDS).lexicon_


def classifiers() -> None:
    train, test, tokens = imdb().train, imdb().test, corpus()
    lexicon = wordnet_lexicon(tokens)
    rows = [compare("IMDB", lexicon, tokens, encode(test.texts, punctuation=True), test.labels)]
    for name, share in (("IMDB, 9:1", 0.9), ("IMDB, 1:9", 0.1)):
        unlabeled = sample(train.texts, train.labels, share)[0]
        rows.append(compare(name, wordnet_lexicon(unlabeled), unlabeled, *sample(test.texts, test.labels, share)))
    sentences, labels, _ = products()
    opinions = [text for text, label in zip(sentences, labels, strict=True) if label != "none"]
    others = {"PL04": pl04()[:2], "product sentences": (opinions, labels[labels != "none"] == "positive")}
    for name, (texts, truth) in others.items():  # scored on the texts that it saw without their labels
        tokens = encode(texts, punctuation=True)
        rows.append(compare(name, wordnet_lexicon(tokens), tokens, tokens, truth))
    header = ["data", "texts", "lexicon alone", "from_lexicon", "% negative", "% predicted so"]
    print_table("A classifier from 14 seeds and WordNet", header, rows)


def lexicons() -> None:
    gold, tokens, test, rows = gold_lexicon("general_inquirer"), corpus(), imdb().test, []
    ratings = np.append(imdb().train.ratings, np.full(len(imdb().unrated), np.nan))
    for name, texts, given in [
        ("75,000 reviews", tokens, None),
        ("75,000 reviews, 25,000 rated", tokens, ratings),
        ("15,000 reviews", tokens.take(slice(None, None, 5)), None),
    ]:
        lexicon = sf.induce_lexicon(texts, ratings=given, n_threads=THREADS).lexicon_
        right, scores = hits(lexicon, gold, SEEDS), lexicon.score(test.texts)
        ranked = percent((scores > np.median(scores)) == test.labels)
        rows.append([name, len(lexicon), len(right), percent(right), ranked])
    header = ["corpus", "words", "General Inquirer words", "% right", "IMDB test, cut at the median"]
    print_table("A lexicon from 14 seeds and no dictionary", header, rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (classifiers, lexicons)}
    for part_name in sys.argv[1:] or parts:
        parts[part_name]()
