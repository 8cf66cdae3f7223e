import enum
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dask.bag
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import sentifast as sf
from sentifast import SentimentClassifier, SentimentVectors, storage
from sentifast.targets import find_copies
from sentifast.text import encode

TOY = ["great film", "loved it", "awful film", "hated it"]


def shares(texts, labels):
    """Of the classes, with each group of copies counted once."""
    positions = np.unique(labels, return_inverse=True)[1]
    sizes = np.bincount(positions, find_copies(encode(texts)).weights(positions, np.ones(len(texts))))
    return sizes / sizes.sum()


def test_accuracy_is_near_the_best_possible_and_probabilities_are_calibrated(fitted):
    classifier, texts, labels = fitted
    details = classifier.predict_details(texts)
    right = details.labels == labels
    assert right.mean() > 0.85  # a majority of three opinions is right 90% of the time
    assert classifier.held_out_accuracy_ == pytest.approx(right.mean(), abs=0.03)
    quarters = (details.confidence - right)[np.argsort(details.confidence)].reshape(4, -1)
    assert np.abs(quarters.mean(axis=1)).mean() < 0.04  # the expected calibration error


def test_outputs_agree(fitted):
    classifier, texts, _ = fitted
    scores = classifier.decision_function(texts)
    odds = np.exp(scores if scores.ndim == 2 else np.column_stack([0 * scores, scores]))
    assert np.allclose(classifier.predict_proba(texts), odds / odds.sum(axis=1, keepdims=True))
    assert np.array_equal(classifier.predict(texts), classifier.classes_[odds.argmax(axis=1)])
    assert classifier.predict([]).shape == (0,)


def test_every_kind_of_input_gives_the_same_bits(fitted):
    classifier, texts, _ = fitted
    texts = [*texts[:200], "", "Ещё <b>great</b> ᚠ"]
    expected = classifier.predict_proba(texts)
    tokens = encode(texts, punctuation=True)
    for given in (iter(texts), pd.Series(texts), pd.DataFrame(texts), tokens, tokens.to_lists()):
        assert np.array_equal(classifier.predict_proba(given), expected)
    assert np.array_equal(np.vstack([classifier.predict_proba([text]) for text in texts]), expected)


def test_dask_partitions(fitted):
    classifier, texts, _ = fitted
    bag = dask.bag.from_sequence(texts, npartitions=3)
    for method in (classifier.predict, classifier.predict_proba, classifier.decision_function):
        assert np.array_equal(method(bag).compute(scheduler="threads"), method(texts))


def test_python_threads_share_a_model(fitted):
    classifier, texts, _ = fitted
    batches = [texts[start : start + size] for start in range(20) for size in (1, 1500)]
    with ThreadPoolExecutor(4) as pool:
        for batch, result in zip(batches, pool.map(classifier.predict_proba, batches), strict=True):
            assert np.array_equal(result, classifier.predict_proba(batch))


def test_fit_gives_the_same_bits_for_any_number_of_threads(reviews):
    texts, labels = reviews(4000, ("good", "poor", "so-so"))
    one, *others = (SentimentClassifier(n_threads=n).fit(texts, labels).decision_function(texts) for n in (1, 2, 5))
    assert all(np.array_equal(one, other) for other in others)


def test_unknown_texts_get_the_prior_and_users_can_abstain(reviews):
    texts, labels = reviews(400, shares=[0.8, 0.2])
    details = SentimentClassifier().fit(texts, labels).predict_details(["", "xyzzy. plugh.", "great superb zz."], 0.9)
    assert np.allclose(details.probabilities[:2, 0], shares(texts, labels)[0])
    assert details.known_share.tolist() == [0, 0, 2 / 3]
    assert details.labels.tolist() == [None, None, "good"]


class Mood(enum.Enum):
    UP = 1
    DOWN = 2


@pytest.mark.parametrize(
    "labels",
    [
        [1, 1, -1, -1],
        [True, True, False, False],
        [4.5, 4.5, 1.0, 1.0],
        ["a", "a", "b", "b"],
        [Mood.UP, Mood.UP, Mood.DOWN, Mood.DOWN],
        pd.Series(["up", "up", "down", "down"], dtype="category"),
        pd.Series([5, 5, 1, 1], dtype="Int64"),
        ["a", "b", "c", "d"],
    ],
)
def test_labels_of_any_type_on_a_toy_corpus(labels):
    classifier = SentimentClassifier().fit(TOY, labels)
    assert classifier.predict(TOY).tolist() == list(labels)
    assert classifier.score(TOY[:1] * 2, list(labels)[::3], [3, 1]) == 0.75


def test_sample_weights(reviews):
    texts, labels = reviews(300)
    plain = SentimentClassifier().fit(texts, labels).decision_function(texts)
    wrong = np.where(labels == "good", "poor", "good")
    weighted = SentimentClassifier().fit(texts * 2, [*labels, *wrong], np.repeat([7, 0], 300))
    assert np.allclose(weighted.decision_function(texts), plain, atol=1e-4)
    for weights, expected in (([1, 0.02], labels), ([0.02, 1], wrong)):
        weighted.fit(texts * 2, [*labels, *wrong], np.repeat(weights, 300))
        assert weighted.score(texts, expected) > 0.8


def test_class_weights_move_the_odds(reviews):
    texts, labels = reviews(300, shares=[0.8, 0.2])
    plain, balanced, tripled = (
        SentimentClassifier(class_weight=weight).fit(texts, labels).decision_function(["", *texts])
        for weight in (None, "balanced", {"poor": 3})
    )
    assert np.allclose(balanced, plain - plain[0])
    assert np.allclose(tripled, plain + np.log(3))


def test_a_large_corpus_is_sampled_with_a_warning(reviews):
    texts, labels = reviews(1000, ("good", "poor", "so-so"), [0.7, 0.295, 0.005])
    with pytest.warns(UserWarning, match=r"stratified sample of (199|20\d) of the 1,000"):
        classifier = SentimentClassifier(max_samples=200).fit(texts, labels)
    assert abs(classifier.n_samples_ - 200) <= 2
    assert np.allclose(classifier.predict_proba([""]), shares(texts, labels))


def test_unlabeled_texts_teach_words_that_no_labelled_text_has():
    rng = np.random.default_rng(0)
    topics = [[f"{letter}{number}" for number in range(20)] for letter in "ab"]
    labelled = [" ".join(rng.choice(topics[row % 2][:10], 5)) for row in range(100)]
    unlabeled = [" ".join(rng.choice(topics[row % 2], 12)) for row in range(2000)]
    classifier = SentimentClassifier().fit(labelled, [0, 1] * 50, unlabeled=iter(unlabeled))
    assert (
        classifier.score([" ".join(topics[side][i : i + 3]) for i in range(10, 18) for side in (0, 1)], [0, 1] * 8) == 1
    )


def test_vectors_never_see_the_ratings_of_held_out_rows(reviews, monkeypatch):
    texts, labels = reviews(4000)
    seen = []
    fit = SentimentVectors.fit
    monkeypatch.setattr(SentimentVectors, "fit", lambda self, X, y: seen.append(y) or fit(self, X, y))
    classifier = SentimentClassifier().fit(texts, labels, ratings=np.where(labels == "good", 9, 2))
    assert np.isnan(seen[0]).sum() == classifier.n_held_out_ >= 3000
    assert set(seen[0][~np.isnan(seen[0])]) == {2, 9}


def test_vectors_trained_elsewhere_survive_cloning_and_saving(reviews, tmp_path):
    texts, labels = reviews(300)
    trained = SentimentVectors(n_components=4, max_iter=1).fit(texts)
    for vectors in (trained, trained.vectors_):
        classifier = clone(SentimentClassifier(vectors=vectors)).fit(texts, labels)
        assert classifier.vectors_ is trained.vectors_
    classifier.save(tmp_path / "model")
    assert np.array_equal(sf.load(tmp_path / "model").vectors.vectors, trained.vectors_.vectors)
    template = SentimentVectors(n_components=3, max_iter=1)
    assert SentimentClassifier(vectors=template).fit(texts, labels).vectors_.vector_size == 3
    assert not hasattr(template, "vectors_")


@pytest.mark.parametrize("weighting", ["naive_bayes", "delta_idf", "binary"])
def test_phrases_undo_negation_under_each_weighting(reviews, weighting):
    words, phrases = (
        SentimentClassifier(weighting=weighting, max_ngram=n, negation_scope=0)
        .fit(*reviews(1200))
        .score(*reviews(1000, seed=1))
        for n in (1, 2)
    )
    assert phrases > words + 0.05


def test_a_negation_carries_over_to_other_negations_until_a_mark_or_but():
    classifier = SentimentClassifier(max_ngram=1).fit(
        ["good", "not bad", "bad", "not good", "never , but"] * 2, [1, 1, 0, 0, 0] * 2
    )
    assert classifier.decision_function(["never very bad"]) > classifier.decision_function(["never very good"])
    for text in ("never , good", "never but good", "never x x x good"):
        assert "good" in dict(classifier.explain(text).terms)


def test_scikit_learn_tools(reviews):
    texts, labels = reviews(300)
    search = GridSearchCV(make_pipeline(SentimentClassifier()), {"sentimentclassifier__C": [1, 3]}, cv=2, n_jobs=2)
    assert search.fit(texts, labels).best_score_ > 0.7
    assert cross_val_score(SentimentClassifier("good"), texts, labels, cv=2, scoring="roc_auc").min() > 0.8
    columns = ColumnTransformer([("words", sf.TokenCounter(), "text")])
    make_pipeline(columns, LogisticRegression()).fit(pd.DataFrame({"text": texts}), labels)
    assert "words__great" in columns.get_feature_names_out()


def test_pickled_and_saved_models_predict_the_same(fitted, tmp_path):
    classifier, texts, _ = fitted
    classifier.save(tmp_path / "model")
    for copy in (pickle.loads(pickle.dumps(classifier)), sf.load(tmp_path / "model")):
        assert np.array_equal(copy.predict_proba(texts), classifier.predict_proba(texts))
        assert copy.get_params() == classifier.get_params()
        assert copy.top_terms(texts).praise == classifier.top_terms(texts).praise


def test_a_saved_model_predicts_without_scikit_learn(tmp_path):
    SentimentClassifier().fit(TOY, [1, 1, 0, 0]).save(tmp_path / "model")
    code = """import sys; from sentifast import storage; from sentifast.classifier import Predictor
predictor = Predictor.from_state(storage.read(sys.argv[1])[1]["predictor"])
print(predictor.explain("great").label, "sklearn" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path / "model"], text=True) == "1 False\n"


def test_own_tokenizer_is_needed_again_on_loading(tmp_path):
    SentimentClassifier(tokenizer=list).fit(["aa", "bb"], [0, 1]).save(tmp_path / "model")
    assert sf.load(tmp_path / "model", tokenizer=list).predict(["a", "bbb"]).tolist() == [0, 1]
    with pytest.raises(ValueError, match="tokenizer"):
        sf.load(tmp_path / "model")


@pytest.mark.parametrize("name", ["weights", "scales", "prefixes", "last_words", "classes", "unknown_logits", "bias"])
def test_damaged_arrays_never_reach_compiled_code(fitted, tmp_path, name):
    state = fitted[0]._state()
    model = state["predictor"]["model"]
    owner = next(part for part in (state["predictor"], model, model["index"]) if name in part)
    array = owner[name]
    for damaged in (array[:-1], array[None], *([array + 10**6] if array.dtype.kind == "i" else [])):
        owner[name] = damaged
        storage.write(tmp_path / "model", "classifier", state)
        with pytest.raises(ValueError, match="cannot load"):
            sf.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": [1, 1, 1, 1]}, "at least two classes"),
        ({"y": ["a", "b", None, "a"]}, "row 2 is missing"),
        ({"y": ["a", float("nan"), "b", "a"]}, "row 1 is missing"),
        ({"y": ["a", "b", "a", " "]}, "row 3 is missing"),
        ({"y": [0, 1, 1, np.nan]}, "row 3 is missing"),
        ({"y": ["a", 1, "a", 1]}, "mixes int and str"),
        ({"y": [0, 1, np.inf, 1]}, "row 2 is infinite"),
        ({"y": [0, 1]}, "each of the 4 texts"),
        ({"y": None}, "needs a label"),
        ({"X": "text"}, "single string"),
        ({"X": ["", " ", "", ""]}, "vocabulary is empty"),
        ({"sample_weight": [1, -1, 1, 1]}, "row 1"),
        ({"sample_weight": [1, 1, 0, 0]}, "class 0 has a weight of zero"),
        ({"ratings": [1, 2]}, "lengths must match"),
        ({"unlabeled": ["a", None]}, "row 1 is missing"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        SentimentClassifier().fit(**{"X": TOY, "y": [1, 1, 0, 0], **arguments})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("pos_label", "good"),
        ("prior", "yes"),
        ("prior", {}),
        ("prior", {"great": float("nan")}),
        ("prior", SentimentClassifier()),
        ("language", "klingon"),
        ("vectors", "yes"),
        ("vectors", SentimentVectors(tokenizer=str.split)),
        ("max_ngram", 0),
        ("weighting", "tf"),
        ("C", 0),
        ("class_weight", {2: 1}),
        ("max_samples", 0.5),
        ("tokenizer", "split"),
        ("n_threads", 0),
        ("random_state", -1),
    ],
)
def test_bad_parameters(name, value):
    with pytest.raises((TypeError, ValueError), match=name):
        SentimentClassifier(**{name: value}).fit(TOY, [1, 1, 0, 0])


def test_use_before_fit():
    for method in ("predict", "predict_proba", "decision_function", "explain", "top_terms", "save"):
        with pytest.raises(NotFittedError):
            getattr(SentimentClassifier(), method)(["text"])


def test_an_unknown_token_is_tried_in_lower_case():
    classifier = sf.SentimentClassifier(prior=None).fit(
        [["great", "film"], ["dull", "film"], ["GREAT", "mess"]] * 4, [1, 0, 0] * 4
    )
    scores = classifier.decision_function([["Great"], ["great"], ["GREAT"], ["Dull"], ["dull"], [""]])
    assert scores[0] == scores[1] > 0 > scores[2] and scores[3] == scores[4]
    assert classifier.explain(["Great"]).score == pytest.approx(scores[1], abs=1e-5)


def test_another_languages_negations_carry_over_and_are_saved(tmp_path):
    classifier = SentimentClassifier(language={"negations": ["no", "nunca"]}, max_ngram=1)
    classifier.fit(["es bueno", "no es malo", "es malo", "no es bueno"], [1, 1, 0, 0]).save(tmp_path / "model")
    loaded = sf.load(tmp_path / "model")
    assert loaded.predict(["nunca bueno", "nunca malo", "not bueno"]).tolist() == [0, 1, 1]
    assert clone(loaded).language.negations == ("no", "nunca")


def test_a_negation_reverses_a_word_that_no_training_text_negates():
    classifier = SentimentClassifier(prior=None).fit(["it is good", "it is bad", "so good", "so bad"], [1, 0, 1, 0])
    assert classifier.predict(["it isn't good", "it isn't bad"]).tolist() == [0, 1]


def test_unlabeled_texts_teach_phrases_whose_words_tell_nothing():
    """Both topics use the same words, in opposite orders."""
    rng = np.random.default_rng(0)

    def text(side, pairs):
        return " . ".join(" ".join([f"a{pair}", f"b{pair}"][:: 1 if side else -1]) for pair in pairs)

    labelled = [text(row % 2, rng.integers(10, size=4)) for row in range(60)]
    unlabeled = [text(row % 2, rng.integers(30, size=8)) for row in range(1600)]
    one, two = (SentimentClassifier(n_threads=n).fit(labelled, [0, 1] * 30, unlabeled=unlabeled) for n in (1, 2))
    new = [text(side, range(first, first + 4)) for first in range(10, 26) for side in (0, 1)]
    assert one.score(new, [0, 1] * 16) == 1
    assert np.array_equal(one.decision_function(new), two.decision_function(new))


def test_the_bits_hold_with_more_threads_than_classes_and_folds(reviews):
    texts, _ = reviews(5000)
    labels = [len(text) % 19 for text in texts]
    one, many = (SentimentClassifier(vectors=None, n_threads=n).fit(texts, labels) for n in (1, 32))
    assert np.array_equal(one.decision_function(texts[:100]), many.decision_function(texts[:100]))


def test_blank_texts_are_held_out_as_they_would_be_predicted(reviews):
    texts, labels = reviews(300, shares=[0.9, 0.1])
    texts, labels = [*texts, *[""] * 100], [*labels, *["poor"] * 100]
    classifier = SentimentClassifier().fit(texts, labels)
    weights = find_copies(encode(texts)).weights(np.equal(labels, "poor").astype(int), np.ones(len(texts)))
    assert classifier.held_out_accuracy_ <= classifier.score(texts, labels, weights)
