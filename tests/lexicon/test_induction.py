import numpy as np
import pytest

import sentifast as sf

SIDES = (["bad", "poor", "flimsy", "noisy", "leaky", "slow"], ["good", "nice", "sturdy", "quiet", "roomy", "fast"])


@pytest.fixture(scope="module")
def reviews():
    random = np.random.default_rng(0)
    labels, texts = random.integers(0, 2, 400), []
    for label in labels:
        first, second, third = random.choice(SIDES[label], 3, replace=False)
        contrast = f"{third} but {random.choice(SIDES[1 - label])}. " if random.random() < 0.3 else ""
        texts.append(
            f"The item{random.integers(20)} is {first} and very {second}. {contrast}{('refund', 'keeper')[label]}"
        )
    return texts, labels


def signs(model, words):
    return np.sign([model.lexicon_[word] for word in words]).tolist()


@pytest.mark.filterwarnings("error")
def test_the_default_seeds_reach_the_corpus_words(reviews):
    model = sf.induce_lexicon(iter(reviews[0]), n_threads=1)
    assert signs(model, [*SIDES[0], "refund", *SIDES[1], "keeper"]) == [-1] * 7 + [1] * 7
    np.testing.assert_array_equal(sf.induce_lexicon(reviews[0], n_threads=3).spins_, model.spins_)


def test_ratings_can_stand_in_for_seeds(reviews):
    texts, labels = reviews
    ratings = [None if row % 3 == 0 else 5 - 4 * label for row, label in enumerate(labels)]  # reversed on purpose
    assert signs(sf.induce_lexicon(texts, [], [], ratings=ratings), [*SIDES[0], *SIDES[1]]) == [1] * 6 + [-1] * 6


def test_another_language(reviews):
    texts = [text.replace(" and very ", " und ").replace(" but ", " aber ") for text in reviews[0]]
    model = sf.induce_lexicon(texts, ["fast"], ["slow"], and_words=["und"], but_words=["aber"], negations=["nicht"])
    assert signs(model, ["flimsy", "sturdy"]) == [-1, 1]


def test_bad_input_is_named(reviews):
    with pytest.raises(ValueError, match="no word"):
        sf.induce_lexicon(["", "the"])
    with pytest.raises(ValueError, match="no negative seed"):
        sf.induce_lexicon(["good and nice", "nice and sturdy"])
    with pytest.raises(ValueError, match="one number for each text"):
        sf.induce_lexicon(reviews[0], ratings=np.array(["low", "high", "mixed"])[np.arange(400) % 3])
