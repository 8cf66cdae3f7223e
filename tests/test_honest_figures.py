"""Whatever was done to the training rows, the figures that a model gives about itself hold on unseen rows."""

import numpy as np
import pytest

import sentifast as sf
from sentifast.classifier import streaming

N_ROWS, N_UNSEEN = 4000, 8000
TOLERANCE = 0.03
CONFIDENCE_TOLERANCE = 0.04  # calibration inherits the luck of the held-out rows, and adds its own
N_OPINIONS, N_FILLERS = 150, 4000


def reviews(n, rng):
    """Texts whose opinions are right three times in four, among enough rare words to learn any row by heart."""
    labels = (rng.random(n) < 0.7).astype(int)
    sides = labels[:, None] ^ (rng.random((n, 4)) < 0.25)
    opinions = np.char.add(np.array(["n", "p"])[sides], rng.integers(N_OPINIONS, size=sides.shape).astype(str))
    fillers = np.char.add("w", rng.integers(N_FILLERS, size=(n, 12)).astype(str))
    words = rng.permuted(np.hstack([opinions, fillers]), axis=1).tolist()
    return [" ".join(row[:length]) for row, length in zip(words, rng.integers(4, 17, n), strict=True)], labels


def with_copies(change):
    return lambda texts, labels, rng: ([*texts, *map(change, texts)], np.tile(labels, 2))


def oversampled(texts, labels, rng):
    rows = rng.permutation(np.append(np.arange(len(texts)), rng.choice(np.flatnonzero(labels == 0), len(texts))))
    return [texts[row] for row in rows], labels[rows]


def sorted_by(key):
    def change(texts, labels, rng):
        rows = np.argsort(key(texts, labels), kind="stable")
        return [texts[row] for row in rows], labels[rows]

    return change


CHANGES = {
    "none": lambda texts, labels, rng: (texts, labels),
    "twice": with_copies(str),
    "changed case": with_copies(str.upper),
    "prefix": with_copies("Verified purchase: {}".format),
    "sign-off": with_copies("{} Thanks!".format),
    "oversampled": oversampled,
    "sorted by label": sorted_by(lambda texts, labels: labels),
    "sorted by length": sorted_by(lambda texts, labels: list(map(len, texts))),
}


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    return *reviews(N_ROWS, rng), reviews(N_UNSEEN, rng)


def assert_honest(model, unseen):
    accuracy = model.score(*unseen)
    assert model.held_out_accuracy_ == pytest.approx(accuracy, abs=TOLERANCE)
    assert model.predict_proba(unseen[0]).max(axis=1).mean() == pytest.approx(accuracy, abs=CONFIDENCE_TOLERANCE)


@pytest.mark.parametrize("change", CHANGES)
def test_held_out_accuracy_and_confidence(data, change):
    texts, labels = CHANGES[change](*data[:2], np.random.default_rng(0))
    model = sf.SentimentClassifier(prior=None).fit(texts, labels)
    assert_honest(model, data[2])
    assert model.n_copies_ == pytest.approx(len(texts) - N_ROWS, abs=0.01 * N_ROWS)


@pytest.mark.parametrize("change", ["sign-off", "oversampled", "sorted by label"])
def test_a_stream_on_disk(data, change, monkeypatch):
    monkeypatch.setattr(streaming, "SHARD_TOKENS", 10_000)
    texts, labels = CHANGES[change](*data[:2], np.random.default_rng(0))
    batches = ((texts[row : row + 500], labels[row : row + 500]) for row in range(0, len(texts), 500))
    assert_honest(sf.SentimentClassifier(prior=None).fit_stream(batches), data[2])


def test_a_file_given_twice_gives_the_same_model(data):
    texts, labels, (unseen, _) = data
    once, twice = (sf.SentimentClassifier(prior=None).fit(texts * n, np.tile(labels, n)) for n in (1, 2))
    assert np.mean(once.predict(unseen) == twice.predict(unseen)) > 0.995


@pytest.mark.parametrize("share_seen", [0.3, 1])
def test_vectors_trained_on_the_same_labels(data, share_seen, tmp_path):
    texts, labels, unseen = data
    n_seen = int(share_seen * N_ROWS)
    sf.SentimentVectors(n_components=10).fit(texts[:n_seen], labels[:n_seen]).save(tmp_path / "vectors.sf")
    model = sf.SentimentClassifier(prior=None, vectors=sf.load(tmp_path / "vectors.sf")).fit(texts, labels)
    accuracy = model.score(*unseen)
    assert not model.held_out_accuracy_ > accuracy + TOLERANCE  # NaN is no figure
    assert model.predict_proba(unseen[0]).max(axis=1).mean() < accuracy + CONFIDENCE_TOLERANCE


def test_a_model_made_with_no_labels_claims_no_accuracy(data):
    texts, _, unseen = data
    lexicon = {f"{side}{word}": sign for side, sign in (("p", 1), ("n", -1)) for word in range(N_OPINIONS // 2)}
    model = sf.SentimentClassifier.from_lexicon(lexicon, texts, 0.7, prior=None)
    assert np.isnan(model.held_out_accuracy_) and model.n_held_out_ == 0
    assert model.predicted_shares_[1] == pytest.approx(model.predict(texts).mean())
    assert model.predict_proba(unseen[0]).max(axis=1).mean() < model.score(*unseen) + 0.1
