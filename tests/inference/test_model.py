"""The compiled scorer against the plain Python of docs/file-format.md, and what a model can be turned into."""

import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

from sentifast import runtime
from sentifast.classifier.inference import Embedding, LinearModel, Prior, TermIndex, TermTable, unigram_model
from sentifast.text import ENGLISH, encode


@pytest.fixture(scope="module")
def documented():
    """The page's function from a table and a text to logits."""
    page = (Path(__file__).parents[2] / "docs" / "file-format.md").read_text("utf-8")
    namespace = {"np": np}
    exec(re.search(r"(from sentifast.text import .*?)\n\n\ntext = ", page, re.DOTALL)[1], namespace)
    return namespace["logits"]


@pytest.mark.parametrize("isa", range(len(runtime.supported_instruction_sets())))
@pytest.mark.parametrize(("n_scores", "is_narrow"), [(1, False), (1, True), (3, False), (8, True), (17, True)])
def test_scores_follow_the_documented_formula(
    documented, random_model, random_texts, n_scores, is_narrow, isa, monkeypatch
):
    monkeypatch.setattr(runtime, "isa", isa)
    model = random_model(n_scores, length_floor=1.5)
    model = model.narrowed() if is_narrow else model
    texts = [f"w1 {text}" for text in [*random_texts(3, seed=5), " ".join(random_texts(60, seed=6))]]
    expected = [documented(TermTable.of(model, range(n_scores)), text) for text in texts]
    np.testing.assert_allclose(model.score(texts).logits, expected, atol=1e-4)


def test_priors_follow_the_documented_formula(documented, chained, random_texts):
    texts = [f"w1 {text}" for text in random_texts(15, seed=5, n_words=30)]
    table = TermTable.of(chained, range(3))
    np.testing.assert_allclose(chained.score(texts).logits, [documented(table, text) for text in texts], atol=1e-4)


def test_terms_of_a_sentence(random_model):
    index = random_model(seed=1).index
    rows = index.rows(["w0 w0 not w1 , unheard very w2"])
    emphasis = dict(zip(index.names(rows.terms), rows.csr()[0].tolist(), strict=True))
    assert len(emphasis) == len(rows.terms)
    assert {term for term in emphasis if " " not in term} == {"w0", "not", ",", "very", "w2"}
    assert {"(not) w1", "not w1"} < set(emphasis)
    assert "w1 ," in index.names(np.arange(len(index))) and "w1 ," not in emphasis
    assert (emphasis["w0"], emphasis["w2"]) == (1, pytest.approx(ENGLISH.degree_words["very"]))


def test_training_rows_give_the_scores(random_model, random_texts):
    model, texts = random_model(3), ["", *(f"w1 {text}" for text in random_texts(3000, seed=5))]
    rows = model.index.rows(texts, 2)
    emphasis = csr_array(rows.csr(), (len(rows), rows.n_terms))[1:]
    expected = emphasis @ model.weights / np.sqrt(emphasis.power(2) @ model.scales)[:, None] + model.bias
    scores = model.score(texts)
    np.testing.assert_allclose(scores.logits[1:], expected, atol=1e-4)
    np.testing.assert_array_equal(scores.n_tokens, rows.n_tokens)


def test_word_vectors_add_their_part(random_model):
    model, rng = random_model(3, seed=1), np.random.default_rng(0)
    vectors, weights = rng.normal(size=(2, 5)), rng.normal(size=(3, 5))
    row_of_word = np.array([{"w0": 0, "w1": 1}.get(word, -1) for word in model.index.ngrams.vocabulary.words])
    text, total = ["w0 w2 very w1"], vectors[0] + ENGLISH.degree_words["very"] * vectors[1]
    added = replace(model, embedding=Embedding(row_of_word, vectors, weights)).score(text).logits
    np.testing.assert_allclose(added - model.score(text).logits, [weights @ total / np.linalg.norm(total)], atol=1e-5)


def test_every_route_gives_the_same_bits(chained, random_texts):
    texts = random_texts(3000, seed=5)
    expected = chained.score(texts, 1).logits
    with ThreadPoolExecutor(3) as pool:
        one_by_one = np.vstack(list(pool.map(lambda text: chained.score([text]).logits, texts[:300])))
    np.testing.assert_array_equal(one_by_one, expected[:300])
    for scores in [
        chained.score(texts, 3),
        chained.score(iter(texts)),
        chained.score(encode(texts, punctuation=True)),
        chained.score(texts, tokenizer=str.split),
        pickle.loads(pickle.dumps(chained)).score(texts),
        LinearModel.from_state(chained.state()).score(texts),
    ]:
        np.testing.assert_array_equal(scores.logits, expected)


def test_unknown_texts(random_model):
    model = random_model(3, least_known_share=0.5)
    scores = model.score(["", ". ,", "xq", "w1 xq zq", "w1 , xq"])
    assert scores.is_known.tolist() == [False, False, False, False, True]
    assert scores.known_share.tolist() == [0, 0, 0, 1 / 3, 1 / 2]
    assert (scores.logits[:4] == model.unknown_logits).all()


def test_a_prior_knows_a_text_only_where_it_has_a_say(chained):
    scores = chained.score(["w37", "w37 " * 20])
    assert scores.is_known.tolist() == [True, False]


def test_shifting_and_scaling_move_every_text_alike(chained, random_model, random_texts):
    texts, change = ["", *random_texts(50)], np.array([1.0, -2.0, 0.5])
    for model in (chained, random_model(3)):
        logits = model.score(texts).logits
        np.testing.assert_allclose(model.shifted(change).score(texts).logits, logits + change)
        np.testing.assert_allclose(model.scaled(0.3).score(texts).logits, 0.3 * logits, atol=1e-5)
        with pytest.raises(ValueError, match="each of the 3 logits"):
            model.shifted([1, 2])


def test_pruning_terms_that_weigh_nothing_changes_nothing(random_model, random_texts):
    model, texts = random_model(3), random_texts(300, seed=5)
    keep = np.random.default_rng(0).random(len(model.index)) < 0.1
    model = replace(model, weights=model.weights * keep[:, None], scales=model.scales * keep)
    smaller = model.pruned(keep)
    assert len(smaller.index) < len(model.index) / 3
    is_known = smaller.score(texts).is_known
    np.testing.assert_allclose(smaller.score(texts).logits[is_known], model.score(texts).logits[is_known], atol=1e-5)


def test_a_large_model_keeps_its_words_and_its_stronger_phrases(random_model, monkeypatch):
    model = random_model(3)
    assert len(model.compacted().index) == len(model.index)
    monkeypatch.setattr("sentifast.classifier.inference.model.MANY_PHRASE_WEIGHTS", 100)
    compact, n_words = model.compacted(), model.index.n_words
    is_kept = model.index.ids_in(compact.index) >= 0
    strengths = np.linalg.norm(model.weights, axis=1)
    assert compact.index.n_words == n_words and compact.weights.dtype == np.float16
    assert 0 < strengths[~is_kept].max() <= np.median(strengths[n_words:-n_words])


def test_terms_are_found_in_another_index(random_model):
    first, second = random_model(seed=1).index, random_model(seed=2, n_words=20).index
    ids = {name: number for number, name in enumerate(second.names(np.arange(len(second))))}
    assert first.ids_in(second).tolist() == [ids.get(name, -1) for name in first.names(np.arange(len(first)))]


def test_a_lexicon_as_a_model():
    model = unigram_model({"Crisp": 1.0, "soggy": -0.5, "not": -1.0}, ENGLISH)
    logits = model.score(["crisp", "it isn't crisp", "crisper and soggy", "unheard"]).logits.ravel()
    np.testing.assert_allclose(logits, [1 / 2**0.5, -1 / 2**0.5, 0.5 / 3**0.5, 0])


@pytest.mark.parametrize(
    "change",
    [
        {"weights": np.zeros((2, 1))},
        {"bias": [np.nan]},
        {"length_floor": -1},
        {"least_known_share": 2},
        {"scales": "a"},
    ],
)
def test_unsound_numbers_are_refused(random_model, change):
    with pytest.raises(ValueError, match="classifier's"):
        replace(random_model(), **change)


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_narrow_weights_must_be_finite(random_model, value):
    model = random_model().narrowed()
    with pytest.raises(ValueError, match="finite float16"):
        replace(model, weights=np.vstack([model.weights[1:], np.float16([value])]))


@pytest.mark.parametrize("isa", range(len(runtime.supported_instruction_sets())))
def test_phrases_are_found_as_they_were_learnt(random_texts, isa, monkeypatch):
    """So many phrases fill some buckets of the hash table, and the long text spans several blocks."""
    monkeypatch.setattr(runtime, "isa", isa)
    tokens = encode([*random_texts(500, n_words=300), "", " ".join(random_texts(100))], punctuation=True)
    index, learnt = TermIndex.learn(tokens, [1, 1, 2], ENGLISH, 1)
    found = index.rows(tokens)
    for name in ("offsets", "terms", "emphasis"):
        np.testing.assert_array_equal(getattr(found, name), getattr(learnt, name))


def test_a_prior_must_fit(random_model):
    with pytest.raises(ValueError, match="must rise"):
        Prior(random_model(), [5, 5], [1, 1], np.ones((2, 1, 1)), np.zeros((2, 1)))
    with pytest.raises(ValueError, match="does not match"):
        replace(random_model(), prior=Prior(random_model(), [5], [1], np.ones((1, 1, 3)), np.zeros((1, 3))))
