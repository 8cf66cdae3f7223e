"""Refit the numbers in `sentifast/classifier/pseudo_labels/constants.py`: `python -m bench.tune.pseudo_labels`.

Only training and development rows are read. Each section prints its constants, and `ranking` prints what each part of
the ranking earns as well. Whenever the ready English model changes, run `shares` and then, with its results in place,
`slopes`.
"""

from functools import cache

import numpy as np
from sklearn.linear_model import LogisticRegression

import sentifast as sf
from bench.bridge import Corpus, resampled, two_sided, wordnet_lexicon
from bench.common import THREADS, print_table, run_sections
from bench.data import gold_lexicon, imdb
from sentifast.classifier.priors import read_prior
from sentifast.classifier.pseudo_labels.constants import ERRORS, RANKING, ByLength, Errors, Ranking
from sentifast.classifier.pseudo_labels.opinions import Opinions, first_opinions
from sentifast.classifier.pseudo_labels.ranking import Ranker, standardized
from sentifast.text import ENGLISH, encode

REVIEW_LENGTHS = (90, 200, 400, 650)  # tokens between bands
MAX_ROWS = 4000
LEAST_GAIN = 0.1  # points of accuracy that a change of a constant must earn
# The first value of each switches its part off.
CANDIDATES = {
    "rounds": (0, 1, 2, 3),
    "trust": (0, 0.12, 0.25, 0.5),
    "plain_word_weight": (100, 0.3, 1),
    "ratio_power": (1, 1.5),
}


@cache
def imdb_reviews() -> Corpus:
    return encode(imdb().train.texts, punctuation=True), imdb().train.labels


@cache
def corpora(prior: str | None) -> dict[str, Corpus]:
    reviews = imdb_reviews()
    found = {
        "IMDB": resampled(reviews, 0.5, 2000),
        "IMDB, 9:1": resampled(reviews, 0.9),
        "IMDB, 1:9": resampled(reviews, 0.1, MAX_ROWS),
        "sst": resampled(two_sided("evaluate/sst", "train", "dev"), 0.5, MAX_ROWS),
        "tweeteval": two_sided("evaluate/tweeteval", "dev"),
        "restaurants": two_sided("evaluate/restaurants", "train"),
    }
    if prior is None:  # the ready model has learnt from these
        found["goemotions"] = resampled(two_sided("train/goemotions", "train"), 0.6, MAX_ROWS)
        found["dynasent_yelp"] = two_sided("train/dynasent_yelp")
    return found


@cache
def lexicons() -> list[sf.Lexicon]:
    """A large graded lexicon and a small list of signs, such as people have where no ready model applies."""
    return [wordnet_lexicon(), sf.Lexicon(gold_lexicon("tuning_lexicon"))]


def samples(prior: str | None) -> list[Corpus]:
    """The corpora, with the reviews in bands of length."""
    tokens, labels = imdb_reviews()
    bands = np.digitize(np.diff(tokens.offsets), REVIEW_LENGTHS)
    reviews = [(tokens.take(bands == band), labels[bands == band]) for band in np.unique(bands)]
    return reviews + [data for name, data in corpora(prior).items() if "IMDB" not in name]


def fit_line(features: np.ndarray, targets: list[float]) -> ByLength:
    return ByLength(*np.linalg.lstsq(features, targets, rcond=None)[0].round(3).tolist())


def ends(opinions: list[Opinions]) -> np.ndarray:
    """How much a `ByLength`'s short and long end count for each corpus."""
    return np.array([[1 - one.longness, one.longness] for one in opinions])


def error_rate(count: str, label: int) -> ByLength:
    prior = "auto" if count == "prior" else None
    judged = [
        first_opinions(lexicon, read_prior(prior, ENGLISH), tokens.take(truth == label), THREADS)
        for lexicon in (lexicons() if count == "lexicon" else lexicons()[:1])
        for tokens, truth in samples(prior)
    ]
    judged = [one for one in judged if count in one.called_negative]
    return fit_line(ends(judged), [one.called_negative[count] for one in judged])


def seeds_weight() -> ByLength:
    judged = [
        (first_opinions(lexicon, None, resampled(data, share, MAX_ROWS)[0], THREADS), share)
        for lexicon in lexicons()
        for data in samples(None)
        for share in (0.2, 0.5, 0.8)
    ]
    judged = [(one, share) for one, share in judged if "seeds" in one.called_negative]
    changes = np.array([[one.adjusted("seeds") - one.adjusted("lexicon")] for one, _ in judged])
    return fit_line(
        changes * ends([one for one, _ in judged]), [share - one.adjusted("lexicon") for one, share in judged]
    )


def slope(prior: str | None) -> ByLength:
    """A logistic regression of the true labels on finished classifiers' scores."""
    features, labels, weights = [], [], []
    for tokens, truth in corpora(prior).values():
        model = sf.SentimentClassifier.from_lexicon(lexicons()[0], tokens, prior=prior, n_threads=THREADS)
        scores, longness = (
            model.decision_function(tokens),
            first_opinions(lexicons()[0], None, tokens, THREADS).longness,
        )
        features.append(np.outer(scores / scores.std(), [1 - longness, longness]))
        labels.append(truth)
        weights.append(np.full(len(truth), MAX_ROWS / len(truth)))
    regression = LogisticRegression(fit_intercept=False)
    regression.fit(np.vstack(features), np.concatenate(labels), np.concatenate(weights))
    return ByLength(*regression.coef_[0].round(2).tolist())


def shares() -> None:
    for count in ERRORS:
        ERRORS[count] = Errors(error_rate(count, 0), error_rate(count, 1))
        print(f'"{count}": Errors(ByLength{tuple(ERRORS[count].negatives)}, ByLength{tuple(ERRORS[count].positives)}),')
    print(f"SEEDS_WEIGHT = ByLength{tuple(seeds_weight())}")


def slopes() -> None:
    print(f"SLOPE_ALONE = ByLength{tuple(slope(None))}\nSLOPE_WITH_PRIOR = ByLength{tuple(slope('auto'))}")


def ranking() -> None:
    lexicon, prior = lexicons()[0], read_prior("auto", ENGLISH)
    rankers = {name: Ranker(lexicon, tokens, THREADS) for name, (tokens, _) in corpora(None).items()}

    def accuracies(settings: Ranking, lexicon_weight: float | None = None) -> list[float]:
        """With the true shares, which the ranking cannot tell. A `lexicon_weight` brings in the prior."""
        found = []
        for name, (tokens, truth) in corpora(None if lexicon_weight is None else "auto").items():
            if lexicon_weight is None:
                opinions = first_opinions(lexicon, None, tokens, THREADS)
            else:
                opinions = first_opinions(lexicon, prior, tokens, THREADS, lexicon_weight)
            scores = rankers[name].sharpen(opinions.scores, truth.mean(), settings)
            found.append(100 * float(np.mean((standardized(scores, truth.mean()) > 0) == truth)))
        return found

    best, rows = RANKING, []
    for name, values in CANDIDATES.items():
        found = {value: np.array(accuracies(best._replace(**{name: value}))) for value in values}
        means = {value: found[value].mean() for value in values}
        if max(means.values()) > means[getattr(best, name)] + LEAST_GAIN:
            best = best._replace(**{name: max(means, key=means.get)})
        rows.append([name, getattr(best, name), *(found[getattr(best, name)] - found[values[0]]).round(1).tolist()])
    print_table("Points of accuracy that each part earns", ["constant", "value", *corpora(None)], rows)
    print("\nRANKING =", best)

    rows = []
    for lexicon_weight in (0, 0.2):
        for trust in (0.25, 0.5, 1):
            found = accuracies(best._replace(trust=trust), lexicon_weight)
            rows.append([lexicon_weight, trust, *found, float(np.mean(found))])
    print_table("The ranking with the prior", ["LEXICON_WEIGHT", "PRIOR_TRUST", *corpora("auto"), "mean"], rows)


if __name__ == "__main__":
    run_sections(ranking, shares, slopes)
