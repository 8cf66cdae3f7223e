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
@pytest.mark.parametrize("prior", ["auto", None, {"sturdy": 0.5, "leak": -0.5}])
def test_the_default_seeds_reach_the_corpus_words(reviews, prior):
    model = sf.induce_lexicon(iter(reviews[0]), prior=prior, n_threads=1)
    assert signs(model, [*SIDES[0], "refund", *SIDES[1], "keeper"]) == [-1] * 7 + [1] * 7
    np.testing.assert_array_equal(sf.induce_lexicon(reviews[0], prior=prior, n_threads=3).spins_, model.spins_)


def test_ratings_can_stand_in_for_seeds(reviews):
    texts, labels = reviews
    ratings = [None if row % 3 == 0 else 5 - 4 * label for row, label in enumerate(labels)]  # reversed on purpose
    assert signs(sf.induce_lexicon(texts, [], [], ratings=ratings), [*SIDES[0], *SIDES[1]]) == [1] * 6 + [-1] * 6


def test_another_language(reviews):
    texts = [text.replace(" and very ", " und ").replace(" but ", " aber ") for text in reviews[0]]
    model = sf.induce_lexicon(texts, ["fast"], ["slow"], and_words=["und"], but_words=["aber"], negations=["nicht"])
    assert signs(model, ["flimsy", "sturdy"]) == [-1, 1]


def test_the_shipped_lexicon_holds_against_chance_links_and_new_words_are_learned(reviews):
    texts = [text.replace("flimsy", "wonkish").replace("sturdy", "zorbly") for text in reviews[0]]
    texts += ["It was a good and criminal scheme, an excellent fraud"]
    assert signs(sf.induce_lexicon(texts, prior=None), ["criminal", "fraud"]) == [1, 1]
    assert signs(sf.induce_lexicon(texts), ["criminal", "fraud", "wonkish", "zorbly"]) == [-1, -1, -1, 1]


def test_the_shipped_lexicon_drops_out_where_it_does_not_apply(reviews):
    texts, labels = reviews
    german = [text.replace("The ", "Das ").replace(" and very ", " und ").replace(" but ", " aber ") for text in texts]
    for corpus, options in [
        (german, {"positive": ["good"], "negative": ["bad"], "and_words": ["und"], "but_words": ["aber"]}),
        (texts, {"positive": ["item1"], "negative": ["item2"]}),
        (texts, {"positive": ["bad"], "negative": ["good"]}),
        (texts, {"positive": [], "negative": [], "ratings": 1.0 - labels}),
    ]:
        assert (
            sf.induce_lexicon(corpus, **options).lexicon_ == sf.induce_lexicon(corpus, **options, prior=None).lexicon_
        )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seeds", [(":)", ":("), (":D", "</3"), ("👍", "😡"), ("can't", "0")])
def test_any_single_token_can_be_a_seed(reviews, seeds):
    texts = [text.replace("keeper", seeds[0]).replace("refund", seeds[1]) for text in reviews[0]]
    model = sf.induce_lexicon(texts, seeds[:1], seeds[1:], prior=None)
    assert signs(model, [*SIDES[0], *SIDES[1]]) == [-1] * 6 + [1] * 6


def test_a_seed_that_the_tokenizer_cuts_is_explained():
    texts = ["料理 美味しい 、 最高", "料理 まずい 、 最悪"] * 9
    options = {"positive": ["美味しい"], "negative": ["まずい"], "and_words": ["、"]}
    with pytest.raises(ValueError, match=r"tokenizer cuts '美味しい' into \['美', '味'"):
        sf.induce_lexicon(texts, **options)
    assert signs(sf.induce_lexicon(texts, **options, tokenizer=str.split), ["最高", "最悪"]) == [1, -1]


def test_bad_input_is_named(reviews):
    with pytest.raises(ValueError, match="no word"):
        sf.induce_lexicon(["", "the"])
    with pytest.raises(ValueError, match="no negative seed"):
        sf.induce_lexicon(["good and nice", "nice and sturdy"], prior=None)
    with pytest.raises(ValueError, match="prior must be"):
        sf.induce_lexicon(reviews[0], prior="english")
    with pytest.raises(ValueError, match="one number for each text"):
        sf.induce_lexicon(reviews[0], ratings=np.array(["low", "high", "mixed"])[np.arange(400) % 3])
