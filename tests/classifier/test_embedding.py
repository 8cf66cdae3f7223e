"""What a host program needs: long calls that stop on request, and inputs that cannot hurt it."""

import signal

import numpy as np
import pytest

from sentifast import SentimentClassifier, TokenCounter
from sentifast.text import Tokens, Vocabulary


@pytest.fixture
def interrupt():
    """Raises KeyboardInterrupt once this process has used 50 ms of processor time."""
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    yield lambda: signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    signal.signal(signal.SIGVTALRM, previous)


def test_ctrl_c_stops_tokenising_before_the_input_ends(interrupt):
    texts = iter(["<br>" * 100_000] * 20_000)
    vocabulary = Vocabulary(["a"])
    with pytest.raises(KeyboardInterrupt):
        interrupt()
        vocabulary.count(texts, n_threads=2)
    assert len(list(texts)) > 10_000
    assert vocabulary.count(["a a"]).sum() == 2


def test_ctrl_c_stops_the_solver_threads(reviews, interrupt, monkeypatch):
    texts, labels = reviews(3000)
    classifier = SentimentClassifier(vectors=None, n_threads=2)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("sentifast.classifier.members.svm.MAX_EPOCHS", 10**9)  # only the interrupt can end this fit
        patch.setattr("sentifast.classifier.members.svm.TOLERANCE", 0)
        interrupt()
        classifier.fit(texts, labels)
    assert classifier.fit(texts, labels).score(texts, labels) > 0.85


@pytest.mark.parametrize("longest", [1, 3])
def test_ids_outside_the_words_are_skipped_and_left_as_they_are(longest):
    ids = np.array([0, 2**30, 0, -7, 1, 1], np.int32)
    ids.flags.writeable = False
    tokens = Tokens(ids, [0, 3, 6], ["a", "b"])
    classifier = SentimentClassifier(max_ngram=longest).fit(tokens, [0, 1])
    assert classifier.predict(["a", "b"]).tolist() == classifier.predict(tokens).tolist() == [0, 1]
    assert TokenCounter(ngram_range=(1, longest)).fit_transform(tokens)[:, :2].toarray().tolist() == [[2, 0], [0, 2]]


def test_a_model_from_tokens_without_marks_ignores_them_in_raw_text():
    classifier = SentimentClassifier(prior=None).fit([["not", "good"], ["good"]], [0, 1])
    assert classifier.decision_function(["Not, good."]) == classifier.decision_function([["not", "good"]])
