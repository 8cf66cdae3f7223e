"""Learning that starts from another model."""

import numpy as np
import pytest
from sklearn.base import clone

import sentifast as sf
from sentifast import SentimentClassifier
from sentifast.text import encode

MOODS = ("good", "poor")
LEXICON = {"great": 1, "lovely": 1, "superb": 1, "awful": -1, "dull": -1, "bad": -1}


@pytest.fixture(scope="module")
def teacher(reviews):
    return SentimentClassifier("good", prior=None).fit(*reviews(1400, seed=100))


@pytest.fixture(scope="module")
def unseen(reviews):
    return reviews(1500, seed=101)


def renamed(labels, names):
    return np.where(labels == "good", *names)


def test_ten_labels_never_make_a_prior_worse(reviews, teacher, unseen):
    for seed in range(8):
        texts, labels = reviews(10, seed=seed)
        assert SentimentClassifier(prior=teacher).fit(texts, labels).score(*unseen) > teacher.score(*unseen) - 0.02


@pytest.mark.parametrize("names", [("positive", "negative"), (5, 1), ("liked", "loathed"), ("z", "a"), (0, 1)])
def test_classes_are_matched_by_their_sides_or_else_by_their_rows(reviews, teacher, unseen, names):
    texts, labels = reviews(40)
    with_prior, without = (
        SentimentClassifier(prior=prior).fit(texts, renamed(labels, names)).score(unseen[0], renamed(unseen[1], names))
        for prior in (teacher, None)
    )
    assert with_prior > max(without + 0.05, teacher.score(*unseen) - 0.03)


def test_classes_with_no_sides_are_matched_by_name(reviews):
    classes = ("good", "poor", "so-so")
    teacher = SentimentClassifier(prior=None).fit(*reviews(1400, classes, seed=100))
    student = SentimentClassifier(prior=teacher.predictor_).fit(*reviews(15, classes))
    assert student.score(*reviews(1000, classes, seed=101)) > 0.8


@pytest.mark.parametrize("lexicon", [LEXICON, sf.Lexicon(LEXICON), {word: 100 * v for word, v in LEXICON.items()}])
def test_a_lexicon_on_any_scale_can_be_the_prior(reviews, unseen, lexicon):
    assert SentimentClassifier("good", prior=lexicon).fit(*reviews(10)).score(*unseen) > 0.8


def test_a_prior_drops_out_where_the_labels_are_about_something_else(reviews, teacher):
    texts, _ = reviews(1200)
    labels = np.array(["w2 " in text for text in texts])
    with_prior, without = (SentimentClassifier(prior=prior).fit(texts, labels) for prior in (teacher, None))
    assert with_prior.predictor_.model.prior is None
    assert np.array_equal(with_prior.decision_function(texts), without.decision_function(texts))


def test_a_prior_that_was_trained_on_the_same_texts_flatters_no_figure(reviews):
    texts, labels = reviews(600)
    labels = np.random.default_rng(0).permutation(labels)
    memoriser = SentimentClassifier("good", prior=None, C=100).fit(texts, labels)
    assert memoriser.score(texts, labels) > 0.8
    assert SentimentClassifier("good", prior=memoriser).fit(texts, labels).held_out_accuracy_ < 0.56


def test_a_model_of_long_texts_leaves_short_ones_to_its_prior(reviews, teacher):
    """The long texts never negate an opinion, so only the prior knows what that does."""
    rng = np.random.default_rng(0)
    labels = rng.choice(MOODS, 1000)
    opinions = {"good": ["great", "lovely", "superb"], "poor": ["awful", "dull", "bad"]}
    texts = [
        " ".join([*rng.choice(opinions[label], 6), *(f"w{n}" for n in rng.integers(300, size=60))]) for label in labels
    ]
    classifier = SentimentClassifier("good", prior=teacher, negation_scope=0).fit(texts, labels)
    assert classifier.predict(["not great", "not bad", *texts]).tolist() == ["poor", "good", *labels]


def test_a_prior_survives_cloning_and_is_saved_with_the_model(reviews, teacher, unseen, tmp_path):
    classifier = clone(SentimentClassifier(prior=teacher)).fit(*reviews(20))
    assert classifier.prior is teacher
    classifier.save(tmp_path / "model")
    assert np.array_equal(sf.load(tmp_path / "model").predict_proba(unseen[0]), classifier.predict_proba(unseen[0]))


def test_class_weights_move_the_odds_of_the_whole_mix(reviews, teacher):
    texts, labels = reviews(30)
    plain, tripled = (
        SentimentClassifier(prior=teacher, class_weight=weight).fit(texts, labels).decision_function(["", *texts])
        for weight in (None, {"poor": 3})
    )
    assert np.allclose(tripled, plain + np.log(3))


def test_the_ready_model_is_the_default_prior_and_labels_adapt_it():
    texts = ["Great battery", "Love the screen", "Broke in a week", "Poor sound", "It is zorpy", "It is blick"]
    labels = ["positive", "positive", "negative", "negative", "positive", "negative"]
    classifier = SentimentClassifier().fit(texts, labels)
    unseen = ["An absolute delight", "What a waste of money", "zorpy", "blick"]
    assert classifier.predict(unseen).tolist() == ["positive", "negative"] * 2


def test_the_ready_model_stays_out_of_another_language():
    texts, labels = ["Очень хороший фильм", "Отличная игра", "Ужасный фильм", "Плохая игра"], [5, 5, 1, 1]
    assert SentimentClassifier().fit(texts, labels).predictor_.model.prior is None
    stated = SentimentClassifier(language={"negations": ["no"]}).fit(["no good", "good", "bad", "no bad"], [1, 5, 1, 5])
    assert stated.predictor_.model.prior is None


def test_with_many_labels_a_prior_is_folded_into_the_weights(reviews, teacher, unseen, monkeypatch):
    monkeypatch.setattr("sentifast.classifier.members.prior.LEAST_ROWS_TO_FOLD", 0)
    monkeypatch.setattr("sentifast.classifier.members.prior.COST_PER_ROW", np.inf)
    folded, without = (SentimentClassifier(prior=prior, max_ngram=2).fit(*reviews(50)) for prior in (teacher, None))
    assert folded.predictor_.model.prior is None
    assert folded.score(*unseen) > without.score(*unseen) + 0.03


def test_tokens_without_their_marks_can_start_from_the_ready_model():
    texts = ["Great, love it.", "Lovely sound.", "Broke, sadly.", "Poor sound."]
    classifier = SentimentClassifier().fit(encode(texts), [5, 5, 1, 1])
    unseen = ["An absolute delight.", "Well, a waste of money."]
    assert classifier.predict(encode(unseen)).tolist() == classifier.predict(unseen).tolist() == [5, 1]


def test_a_lexicon_or_vectors_made_from_the_same_labels_flatter_no_figure():
    labels = np.random.default_rng(0).integers(2, size=600)
    words = [f"word{row}" for row in range(len(labels))]
    signs = 2.0 * labels - 1
    for made in ({"prior": dict(zip(words, signs, strict=True))}, {"vectors": sf.WordVectors(words, signs[:, None])}):
        assert SentimentClassifier(**made).fit(words, labels).held_out_accuracy_ < 0.56


@pytest.mark.parametrize("labels", [[0, 1], [1, 0], [1, 5]])
@pytest.mark.parametrize("texts", [["good", "bad"], ["good", "bad", "great", "awful"]])
def test_labels_overrule_the_ready_model(texts, labels):
    labels = labels * (len(texts) // 2)
    assert SentimentClassifier().fit(texts, labels).predict(texts).tolist() == labels


PRAISE = ["I love it", "Works perfectly", "Superb sound", "A real bargain", "So glad I bought it", "Very sturdy"]
COMPLAINTS = ["I hate it", "It broke at once", "Terrible support", "Far too noisy"]
NEW_TEXTS = ["What a waste of money", "An absolute delight"]


@pytest.mark.parametrize("names", [(0, 1), (False, True), ("angry", "happy"), ("b", "a"), ("neg", "pos")])
@pytest.mark.parametrize(("n_complaints", "n_praise"), [(1, 1), (2, 2), (2, 6), (4, 6)])
def test_a_handful_of_labels_keeps_the_ready_model_whatever_their_names(names, n_complaints, n_praise):
    labels = [names[0]] * n_complaints + [names[1]] * n_praise
    classifier = SentimentClassifier().fit(COMPLAINTS[:n_complaints] + PRAISE[:n_praise], labels)
    assert classifier.predict(NEW_TEXTS).tolist() == list(names)
    assert np.isnan(classifier.held_out_accuracy_) == (n_praise == 1)


def test_names_that_are_opposites_orient_the_ready_model_where_the_rows_cannot():
    classifier = SentimentClassifier().fit([COMPLAINTS[0], *PRAISE], ["angry"] + ["happy"] * len(PRAISE))
    assert classifier.predict(NEW_TEXTS).tolist() == ["angry", "happy"]
