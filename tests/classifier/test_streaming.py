import numpy as np
import pytest

from sentifast.classifier import streaming
from sentifast.shards.disk import DiskStore
from sentifast.targets import LabelReader
from sentifast.text import encode

WORDS = (["bad", "poor", "broke", "leaks"], ["good", "nice", "sturdy", "fast"])


def sorted_reviews(n, seed=0):
    """Complaints come first. One opinion in four is of the other side."""
    rng = np.random.default_rng(seed)
    labels = np.sort(rng.integers(2, size=n))
    sides = labels[:, None] ^ (rng.random((n, 3)) < 0.25)
    texts = [" ".join(f"{WORDS[side][rng.integers(4)]} w{rng.integers(3000)}" for side in row) for row in sides]
    return texts, np.array(["neg", "pos"])[labels].tolist()


def in_batches(texts, labels, size=300):
    return ((texts[start : start + size], labels[start : start + size]) for start in range(0, len(texts), size))


def read(batches, max_samples=None):
    rng = np.random.default_rng(0)
    found = streaming.read_stream(batches, tokenizer=None, max_samples=max_samples, rng=rng, n_threads=1)
    return found, list(found.store.fetch(found.shards))


def rows_of(found, shards):
    return [
        (" ".join(words), found.classes[label], weight, fold)
        for shard in shards
        for words, label, weight, fold in zip(
            shard.tokens.to_lists(), shard.labels, shard.weights, shard.folds, strict=True
        )
    ]


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(streaming, "SHARD_TOKENS", 4000)


@pytest.mark.parametrize("size", [7, 300, 10**6])
def test_every_row_reaches_a_shard_that_is_a_fair_sample(small_shards, size):
    texts, labels = sorted_reviews(3000)
    found, shards = read(in_batches(texts, labels, size))
    assert isinstance(found.store, DiskStore) and len(shards) > 4
    assert sorted(row[:2] for row in rows_of(found, shards)) == sorted(zip(texts, labels, strict=True))
    assert [shard.labels.mean() for shard in shards] == pytest.approx([0.5] * len(shards), abs=0.06)


def test_copies_far_apart_get_the_weights_and_folds_that_they_would_in_memory(monkeypatch):
    texts, labels = sorted_reviews(1000)
    texts, labels = texts * 2 + [f"{text} thanks" for text in texts], labels * 3
    in_memory = rows_of(*read(in_batches(texts, labels)))
    monkeypatch.setattr(streaming, "SHARD_TOKENS", 4000)
    found, shards = read(in_batches(texts, labels))
    assert len(shards) > 1 and sorted(rows_of(found, shards)) == sorted(in_memory)
    assert found.n_copies == pytest.approx(2000, abs=5) and found.fingerprints.check(encode(texts))[0].all()
    fold_of = {text: fold for text, _, _, fold in in_memory}
    assert all(fold_of[text] == fold_of[f"{text} thanks"] for text in texts[:1000])


def test_rows_without_a_label_are_sampled_for_the_vectors(monkeypatch):
    monkeypatch.setattr(streaming, "MAX_UNLABELED_TOKENS", 1000)
    texts, _ = sorted_reviews(900)
    found, [shard] = read([(texts[:500], None), (encode(["fine", "dull", "who knows"]), [5, 1, None]), (texts, None)])
    assert shard.tokens.to_lists() == [["fine"], ["dull"]] and len(found.unlabeled) == 100
    assert {" ".join(words) for words in found.unlabeled.to_lists()} <= {*texts, "who knows"}


def test_a_reader_gives_the_threshold_and_the_ratings():
    reader = LabelReader(threshold=4)
    found, [shard] = read([(["fine"], reader.read(["4/5"])), (["dull", "so so"], reader.read([1, 3]))])
    assert found.threshold == 4 and found.classes[shard.labels].tolist() == ["positive", "negative", "negative"]
    assert shard.ratings.ravel().tolist() == [4, 1, 3]


@pytest.mark.parametrize(
    ("batches", "message"),
    [
        ([], "at least two classes"),
        ([(["good"], None)], "at least two classes"),
        (["good", "bad"], "pair of lists"),
        ([(["good", "bad"], [1])], "each of the 2 texts"),
        ([(["good", "bad"], [1, 0]), (["fine", None], [1, 0])], "row 3 is missing"),
        ([(["good"], [1]), (["bad"], ["no"])], "mixes int and str"),
    ],
)
def test_bad_streams(batches, message):
    with pytest.raises((TypeError, ValueError), match=message):
        read(batches)
