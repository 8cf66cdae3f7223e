"""Label IMDB's unrated reviews with no help from a person, so that the model also learns from long texts."""

import numpy as np
from scipy.special import expit

import sentifast as sf
from bench.tune.english import texts
from bench.tune.english.lessons import Lesson, as_targets
from sentifast.classifier.inference import Predictor
from sentifast.text import encode

UNSURE_SHARE = 0.2  # of the reviews, those nearest the middle teach nothing in a round
N_ROUNDS = 2
MIXED = 0.6  # the probability of neutral for a review on which the classifier is evenly split


def self_labelled(start: Predictor) -> Lesson:
    """Each half of the reviews teaches a classifier, which labels the other half better than its own teacher could."""
    reviews = texts.reviews()
    tokens, halves = encode(reviews, punctuation=True), np.array_split(np.arange(len(reviews)), 2)
    negative, _, positive = start.decision_function(tokens).T
    first_opinion = _standardised(positive - negative)
    opinion, odds = first_opinion, np.empty(len(reviews))
    for _ in range(N_ROUNDS):
        is_sure = np.abs(opinion) > np.quantile(np.abs(opinion), UNSURE_SHARE)
        for taught, other in (halves, halves[::-1]):
            rows = taught[is_sure[taught]]
            classifier = sf.SentimentClassifier(prior=None).fit(tokens.take(rows), opinion[rows] > 0)
            odds[other] = classifier.decision_function(tokens.take(other))
        opinion = _standardised(odds) + first_opinion / 4
    positive = expit(opinion * 4)
    neutral = MIXED * (1 - np.abs(2 * positive - 1))
    return Lesson(reviews, as_targets(neutral, positive))


def _standardised(values: np.ndarray) -> np.ndarray:
    """The reviews were gathered so that as many are favourable as not, so the median parts them."""
    return (values - np.median(values)) / values.std()
