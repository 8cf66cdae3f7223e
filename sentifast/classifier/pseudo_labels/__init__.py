"""A classifier from a lexicon and unlabelled texts.

The lexicon and the prior rank the texts, naive Bayes sharpens the ranking, and its clearer texts train the classifier.
"""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from sentifast.classifier.parameters import check_parameters, language_of
from sentifast.classifier.priors import read_prior
from sentifast.classifier.pseudo_labels.constants import PRIOR_TRUST, RANKING, SLOPE_ALONE, SLOPE_WITH_PRIOR
from sentifast.classifier.pseudo_labels.opinions import first_opinions, share_at_valley
from sentifast.classifier.pseudo_labels.ranking import Ranker
from sentifast.lexicon import Lexicon
from sentifast.runtime import resolve_threads
from sentifast.targets import Fingerprints
from sentifast.text import ENGLISH, encode

UNCLEAR_SHARE = 0.2  # of each class, nearest the threshold, left unlabelled


def fit_from_lexicon(classifier: Any, lexicon: Mapping[str, float], texts: Any, class_prior: Any) -> Any:
    """Fit a `SentimentClassifier` to the classes 0 and 1. `class_prior` is the share of 1, or the shares of both."""
    check_parameters(classifier.get_params(deep=False))
    given_share, n_threads = _positive_share(class_prior), resolve_threads(classifier.n_threads)
    if not isinstance(lexicon, Lexicon):
        lexicon = Lexicon(lexicon, classifier.language)
    elif classifier.language is None and lexicon.language.negations != ENGLISH.negations:
        classifier.set_params(language=lexicon.language)
    prior = read_prior(classifier.prior, language_of(classifier.language, classifier.negation_scope))
    tokens = encode(texts, tokenizer=classifier.tokenizer, punctuation=True, n_threads=n_threads)

    opinions = first_opinions(lexicon, prior, tokens, n_threads)
    share = given_share or opinions.positive_share()
    ranking = RANKING._replace(trust=PRIOR_TRUST) if opinions.has_prior else RANKING
    scores = Ranker(lexicon, tokens, n_threads).sharpen(opinions.scores, share, ranking)
    share = given_share or share_at_valley(scores, share)

    is_positive = scores > _threshold(scores, share)
    clearly_negative = scores <= np.quantile(scores[~is_positive], 1 - UNCLEAR_SHARE)
    clearly_positive = scores >= np.quantile(scores[is_positive], UNCLEAR_SHARE)
    is_clear = clearly_negative | clearly_positive
    classifier.fit(tokens.take(is_clear), is_positive[is_clear].astype(int))

    # Its calibration and its held-out accuracy measure only how well it agrees with the guesses that taught it.
    slope = (SLOPE_WITH_PRIOR if opinions.has_prior else SLOPE_ALONE).at(opinions.longness)
    classifier.predictor_ = classifier.predictor_.scaled(slope / (classifier.decision_function(tokens).std() or 1))
    logits = classifier.decision_function(tokens)
    threshold = _threshold(logits, share)
    classifier.shift(-threshold)
    classifier.predictor_.fingerprints = Fingerprints()  # no text's true label was seen
    classifier.held_out_accuracy_, classifier.n_held_out_ = float("nan"), 0
    classifier.predicted_shares_ = [float(np.mean(logits <= threshold)), float(np.mean(logits > threshold))]
    return classifier


def _positive_share(class_prior: Any) -> float | None:
    if class_prior is None:
        return None
    shares = np.array([1 - float(class_prior), class_prior] if isinstance(class_prior, Real) else class_prior)
    if shares.shape != (2,) or shares.dtype.kind != "f" or not ((shares > 0).all() and np.isclose(shares.sum(), 1)):
        raise ValueError(
            "class_prior must be the share of positive texts, between 0 and 1, or the shares of negative and "
            f"positive ones, not {class_prior!r}"
        )
    return float(shares[1])


def _threshold(scores: np.ndarray, share: float) -> float:
    """Midway between the two neighbouring scores that leave nearest to this share above."""
    values, counts = np.unique(scores, return_counts=True)
    if len(values) == 1:
        return 0.0
    at = np.abs(np.cumsum(counts[:-1]) / len(scores) - (1 - share)).argmin()
    return float(values[at : at + 2].mean())
