import numpy as np
import pytest

import sentifast as sf

from_lexicon = sf.SentimentClassifier.from_lexicon
pytestmark = pytest.mark.filterwarnings("error")

LEXICON = {"good": 1, "nice": 0.8, "bad": -1, "poor": -0.8}
WORDS = (["bad", "poor", "refund", "broke", "leaks"], ["good", "nice", "sturdy", "fast", "bargain"])


def reviews(n, share, seed=0, length=14):
    random = np.random.default_rng(seed)
    labels = (random.random(n) < share).astype(int)
    texts = []
    for label in labels:
        opinions = [random.choice(WORDS[label ^ (random.random() < 0.08)]) for _ in range(length)]
        texts.append(" ".join(f"{word} thing{random.integers(30)}" for word in opinions))
    return texts, labels


@pytest.mark.parametrize("share", [0.1, 0.3, 0.5, 0.9])
def test_it_finds_the_classes_whatever_their_shares(share):
    classifier = from_lexicon(LEXICON, reviews(600, share)[0])
    texts, labels = reviews(400, share, seed=1)
    assert classifier.classes_.tolist() == [0, 1]
    assert classifier.score(texts, labels) > 0.98
    # The lexicon has none of these words.
    assert classifier.predict(["refund broke leaks " * 3, "sturdy fast bargain " * 3]).tolist() == [0, 1]


def test_glowing_praise_does_not_hide_the_complaints():
    random = np.random.default_rng(0)
    labels = (random.random(600) < 0.7).astype(int)
    texts = [f"{'good nice good' if label else 'poor'} thing{random.integers(50)}" for label in labels]
    lexicon = {"good": 1, "nice": 1, "poor": -0.6}
    assert from_lexicon(lexicon, texts).score(texts, labels) > 0.98


@pytest.mark.parametrize("class_prior", [0.7, [0.3, 0.7], np.array([0.3, 0.7], np.float32)])
def test_a_given_prior_sets_the_predicted_share(class_prior):
    texts, _ = reviews(300, 0.5, length=3)
    assert from_lexicon(LEXICON, iter(texts), class_prior).predict(texts).mean() == pytest.approx(0.7, abs=0.01)


def test_threads_change_no_bit_and_the_model_is_saved(tmp_path):
    texts, labels = reviews(1600, 0.6)  # enough to train vectors
    first, second = (from_lexicon(sf.Lexicon(LEXICON), texts, n_threads=n) for n in (1, 3))
    second.save(tmp_path / "model")
    np.testing.assert_array_equal(first.decision_function(texts), sf.load(tmp_path / "model").decision_function(texts))
    assert first.score(texts, labels) > 0.98
    assert from_lexicon(LEXICON, texts, vectors=None).vectors_ is None


@pytest.mark.parametrize(
    "texts", [["good", "bad"], ["good film", "bad film"] * 5, ["good", "bad", *["", "so so"] * 20]]
)
def test_a_handful_of_texts_is_enough(texts):
    assert from_lexicon(LEXICON, texts).predict(texts[:2]).tolist() == [1, 0]


@pytest.mark.parametrize("texts", [[], ["good bad"], ["a table", "a chair"], ["good", "nice good"], ["good bad"] * 9])
def test_texts_that_the_lexicon_cannot_part_are_refused(texts):
    with pytest.raises(ValueError, match="cannot tell these texts apart"):
        from_lexicon(LEXICON, texts)


@pytest.mark.parametrize("class_prior", [0, 1, 1.5, np.nan, [0.5, 0.6], [0.5], "half"])
def test_a_bad_prior_is_named(class_prior):
    with pytest.raises(ValueError, match="class_prior"):
        from_lexicon(LEXICON, ["good", "bad"], class_prior)


def complaints_that_the_lexicon_misses():
    praise = ["is good, I love it", "is nice and works perfectly", "is good value, highly recommended"]
    complaints = ["is bad, I hate it", "broke and was a waste of money", "is useless junk", "was a huge disappointment"]
    complaints += ["looked nice but failed horribly", "is terrible, avoid it", "is the worst that I have owned"]
    return [f"Kettle {row} {(praise + complaints)[row % 10]}" for row in range(300)]


def test_the_ready_model_corrects_the_share():
    classifier = from_lexicon(LEXICON, complaints_that_the_lexicon_misses())
    assert classifier.predicted_shares_ == pytest.approx([0.7, 0.3], abs=0.08)


def test_a_lexicon_of_another_meaning_overrules_the_ready_model():
    texts, labels = reviews(600, 0.5)
    assert from_lexicon({word: -value for word, value in LEXICON.items()}, texts).score(texts, 1 - labels) > 0.98


def test_the_classifier_reads_the_language_of_its_lexicon():
    spanish = sf.Language(negations=["no", "nunca"])
    classifier = from_lexicon(sf.Lexicon({"bueno": 1, "malo": -1}, spanish), ["es bueno", "es malo", "nunca es bueno"])
    assert classifier.predictor_.model.index.language.negations == spanish.negations
