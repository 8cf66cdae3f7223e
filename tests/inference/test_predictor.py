import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sentifast as sf
from sentifast.classifier.inference import LinearModel, Predictor, TermIndex
from sentifast.loading import load_predictor
from sentifast.text import ENGLISH, encode

TEXTS = ["w1 w2", None, "", "Ужасно", "not w3"]


@pytest.fixture(scope="module")
def predictor(chained):
    return Predictor(chained, np.array([1, 3, 5]), 2, 0, threshold=4)


def test_blank_unknown_and_missing_texts_get_no_label(predictor):
    details = predictor.predict_details(TEXTS)
    first, last = predictor.predict([TEXTS[0], TEXTS[-1]])
    assert details.labels.tolist() == [first, None, None, None, last]
    assert details.is_known.tolist() == [True, False, False, False, True]
    np.testing.assert_array_equal(details.known_share, [1, np.nan, 0, 0, 1])
    np.testing.assert_array_equal(details.confidence, details.probabilities.max(axis=1))
    assert np.isnan(details.probabilities[1]).all()
    assert predictor.predict_details(TEXTS, min_confidence=1).labels.tolist() == [None] * 5
    assert predictor.explain("Ужасно").label is None


@pytest.mark.parametrize("classes", [[1, 3, 5], ["a", "b", "c"]])
@pytest.mark.parametrize(("library", "table"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")])
def test_details_are_a_table(chained, classes, library, table):
    pa = pytest.importorskip("pyarrow")
    details = Predictor(chained, np.array(classes), None, None).predict_details(TEXTS[1:])
    rows = pa.table(getattr(pytest.importorskip(library), table)(details))
    assert rows.column_names == ["label", "confidence", "known_share", *(f"probability_{name}" for name in classes)]
    assert rows["label"].to_pylist() == details.labels.tolist()


def test_details_are_lazy_on_dask(predictor):
    column = pytest.importorskip("dask.dataframe").from_dict({"text": TEXTS}, npartitions=2)["text"]
    details = predictor.predict_details(column).compute()
    np.testing.assert_array_equal(details["confidence"], predictor.predict_details(TEXTS).confidence)


def test_a_rating_is_the_expected_label(predictor, chained, random_texts):
    texts = random_texts(20)
    expected = predictor.predict_proba(texts) @ [1, 3, 5]
    np.testing.assert_allclose(predictor.predict_rating(texts), expected)
    in_words = Predictor(chained, np.array(["1 star", "3 stars", "5 stars"]), 2, 0)
    np.testing.assert_allclose(in_words.predict_rating(texts), expected)
    with pytest.raises(ValueError, match="numbers"):
        Predictor(chained, np.array(["a", "b", "c"]), None, None).predict_rating(texts)


def test_explanations_add_up_through_priors(predictor, random_texts):
    for text in [*random_texts(25, seed=5), "", "w37", "w1 w34 xq"]:
        [logits] = predictor.decision_function([text])
        explanation = predictor.explain(text, 3)
        assert explanation.score == pytest.approx(logits[1] - logits[[0, 2]].mean(), abs=1e-4)
        assert explanation.baseline + sum(weight for *_, weight in explanation.spans) == pytest.approx(
            explanation.score
        )
        assert len(dict(explanation.terms)) == len(explanation.terms)


def test_top_terms_sum_the_explanations_through_priors(predictor, random_texts):
    texts = random_texts(40, seed=5)
    explained = [dict(predictor.explain(text, 5).terms) for text in texts]
    praise = predictor.top_terms(iter(texts), n=20).praise
    assert len(praise) == 20
    for term, weight, n_texts in praise:
        assert weight == pytest.approx(sum(terms.get(term, 0) for terms in explained))
        assert term.split()[0] not in ("the", "but", ",") and term.split()[-1].startswith("w")
        assert n_texts > 1 or " " not in term.removeprefix("(not) ")


def test_top_terms_are_no_function_words_or_lone_phrases():
    """Every term weighs the same here, and phrases of function words are the most frequent."""
    texts = ["it had two of the flaws , then it did not work", "it had two of them , then not work", "rare wording"]
    index, _ = TermIndex.learn(encode(texts, punctuation=True), [1, 1], ENGLISH, 1)
    weights = (index.word_ids(np.arange(len(index))) >= 0).sum(axis=1, keepdims=True)
    model = LinearModel(index, -1.0 * weights, np.ones(len(index)), np.zeros(1), np.zeros(1))
    complaints = Predictor(model, np.array([0, 1]), 1, 0).top_terms(texts, n=50).complaints
    assert {term.term for term in complaints} == {"not work", "flaws", "rare", "wording"}


@pytest.mark.parametrize("load", [sf.load, load_predictor])
def test_a_predictor_through_a_file_object(predictor, random_texts, load):
    file, texts = io.BytesIO(), random_texts(50)
    predictor.save(file)
    file.seek(0)
    loaded = load(file)
    np.testing.assert_array_equal(loaded.predict_proba(texts), predictor.predict_proba(texts))
    assert (type(loaded), loaded.threshold, loaded.positive) == (Predictor, 4, 2)
    assert loaded.classes_.tolist() == [1, 3, 5]


def test_only_a_classifier_is_a_predictor(tmp_path):
    sf.Lexicon({"crisp": 1}).save(tmp_path / "words")
    with pytest.raises(ValueError, match=r"words.*'lexicon'"):
        load_predictor(tmp_path / "words")


def test_predicting_imports_nothing_that_trains():
    code = """import sys; from sentifast.loading import load_predictor
model = load_predictor(sys.argv[1])
model.predict_details(["so good"] * 10_000), model.explain("good"), model.top_terms(["good"]), model.term_table()
print(*sys.modules)"""
    path = Path(__file__).parents[1] / "files" / "format1" / "classifier.sf"
    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    slow_or_training = r"sklearn|scipy|joblib|pandas|sentifast\.(vectors|lexicon|classifier\.(?!inference))"
    assert [name for name in modules if re.match(slow_or_training, name)] == []
