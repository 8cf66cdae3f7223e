"""Models with random weights, so that these tests depend on no training."""

import numpy as np
import pytest

from sentifast.classifier.inference import FLAT_CURVE, VERDICT_CURVE, LinearModel, Prior, TermIndex
from sentifast.text import ENGLISH, encode

SHAPING_WORDS = ["not", "isn't", "but", "very", "slightly", "the", ",", "."]


def make_texts(n, seed=0, n_words=40, longest=30):
    rng = np.random.default_rng(seed)
    words = [*SHAPING_WORDS, *(f"w{number}" for number in range(n_words))]
    shares = 1 / np.arange(3, len(words) + 3)
    return [" ".join(rng.choice(words, size, p=shares / shares.sum())) for size in rng.integers(1, longest, n)]


def make_model(n_scores=1, seed=0, n_words=30, prior=None, **settings):
    """With a `prior`, that model decides texts of 2 tokens, helps with those of 10, and is not read from 20 on."""
    rng = np.random.default_rng(seed)
    tokens = encode(make_texts(300, seed, n_words), punctuation=True)
    index, _ = TermIndex.learn(tokens, [1, 2], ENGLISH, 1, FLAT_CURVE if seed % 2 else VERDICT_CURVE)
    if prior is not None:
        mixings = rng.normal(size=(3, prior.n_scores, n_scores))
        mixings[-1] = 0
        settings["prior"] = Prior(prior, [2, 10, 20], [0, 0.7, 1.1], mixings, rng.normal(size=(3, n_scores)))
    weights, scales = rng.normal(size=(len(index), n_scores)), rng.uniform(0.1, 2, len(index))
    return LinearModel(index, weights, scales, rng.normal(size=n_scores), rng.normal(size=n_scores), **settings)


@pytest.fixture(scope="session")
def random_texts():
    return make_texts


@pytest.fixture(scope="session")
def random_model():
    return make_model


@pytest.fixture(scope="session")
def chained():
    """Three classes, with a prior of two classes that has one of four."""
    first = make_model(4, seed=2, n_words=35, least_known_share=0.9)
    return make_model(3, prior=make_model(1, seed=1, n_words=38, length_floor=2.0, prior=first))
