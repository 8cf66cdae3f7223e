import numpy as np
import pytest

from sentifast.vectors.corpus import batches


def make_reviews(n, seed=0):
    """Made-up reviews, each on one of four topics, with stars that set the share of praise."""
    random = np.random.default_rng(seed)
    stars, texts = random.choice([1, 2, 4, 5], n), []
    for rating in stars:
        topic = random.integers(4)
        words = [f"topic{topic}word{i}" for i in random.integers(12, size=14)]
        words += [f"{'good' if random.random() < rating / 6 else 'bad'}{i}" for i in random.integers(6, size=10)]
        words += [f"filler{i}" for i in random.zipf(1.5, size=8) % 60]
        texts.append(" ".join(random.permutation(words)))
    return texts, stars


@pytest.fixture(scope="session")
def reviews():
    return make_reviews(600)


@pytest.fixture(scope="session")
def more_reviews():
    return make_reviews(300, seed=1)


@pytest.fixture
def small_shards(monkeypatch):
    monkeypatch.setattr(batches, "SHARD_DOCUMENTS", 150)
