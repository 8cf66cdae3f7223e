"""From a lexicon to a classifier, with no label read: `python -m bench.bridge`."""

import numpy as np
import pandas as pd

import sentifast as sf
from bench.common import THREADS, data_folder, print_table
from bench.data import imdb, pl04
from bench.lexicon import SEED_SETS, corpus, percent, wordnet_path
from sentifast.text import Tokens, encode

SEEDS = SEED_SETS["14 seeds"]
SIDES = {"negative": 0, "1": 0, "2": 0, "positive": 1, "4": 1, "5": 1}
Corpus = tuple[Tokens, np.ndarray]


def two_sided(name: str, *splits: str) -> Corpus:
    """The texts of a file that praise or complain, without those whose aspects do both."""
    rows = pd.read_csv(data_folder() / f"{name}.csv.gz", dtype=str).dropna(subset="text")
    if splits:
        rows = rows[rows["split"].isin(splits)]
    if "aspect" in rows:
        rows = rows[rows.groupby("text")["label"].transform("nunique") == 1].drop_duplicates("text")
    rows = rows[rows["label"].isin(SIDES)]
    return encode(rows["text"], punctuation=True), rows["label"].map(SIDES).to_numpy(int)


def rows_with_share(labels: np.ndarray, share: float, max_rows: float = np.inf) -> np.ndarray:
    """As many rows as give this share of positive ones."""
    random = np.random.default_rng(0)
    negative, positive = (random.permutation(np.flatnonzero(labels == label)) for label in (0, 1))
    size = min(len(negative) / (1 - share), len(positive) / share, max_rows)
    return np.concatenate([negative[: round(size * (1 - share))], positive[: round(size * share)]])


def resampled(data: Corpus, share: float, max_rows: float = np.inf) -> Corpus:
    rows = rows_with_share(data[1], share, max_rows)
    return data[0].take(rows), data[1][rows]


def wordnet_lexicon(tokens: Tokens | None = None) -> sf.Lexicon:
    return sf.SpinModel().fit(sf.LexicalGraph.from_wordnet(wordnet_path(), tokens), *SEEDS).lexicon_


def cases() -> dict[str, tuple[Tokens, Corpus]]:
    """The texts to learn from and those to score on. A set with no splits is scored on the texts that were seen."""
    train, test = ((encode(half.texts, punctuation=True), half.labels) for half in (imdb().train, imdb().test))
    found = {"IMDB": (corpus(), test)}
    for name, share in (("IMDB, 9:1", 0.9), ("IMDB, 1:9", 0.1)):
        found[name] = resampled(train, share)[0], resampled(test, share)
    unsplit = {
        "PL04": (encode(pl04()[0], punctuation=True), pl04()[1]),
        "Product sentences": two_sided("product_sentences"),
        "`sst`": two_sided("evaluate/sst", "test"),
        "`tweeteval`": two_sided("evaluate/tweeteval", "test"),
        "`restaurants`": two_sided("evaluate/restaurants", "test"),
        "`alexa`": two_sided("evaluate/alexa"),
    }
    return found | {name: (data[0], data) for name, data in unsplit.items()}


def main() -> None:
    lexicon, all_cases = wordnet_lexicon(), cases()
    header = ["data", "texts", "% negative", "% predicted so", "accuracy", "mean confidence", "lexicon alone"]
    for prior in ("auto", None):
        rows = []
        for name, (unlabeled, (test, truth)) in all_cases.items():
            model = sf.SentimentClassifier.from_lexicon(lexicon, unlabeled, prior=prior, n_threads=THREADS)
            probabilities, counted = model.predict_proba(test), lexicon.score(test) > 0
            predicted = probabilities.argmax(axis=1)
            figures = truth == 0, predicted == 0, predicted == truth, probabilities.max(axis=1), counted == truth
            rows.append([name, f"{len(unlabeled):,}", *map(percent, figures)])
        print_table(f"A classifier from 14 seeds and WordNet, prior={prior!r}", header, rows)


if __name__ == "__main__":
    main()
