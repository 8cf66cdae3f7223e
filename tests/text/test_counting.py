import pickle
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer

from sentifast.text import TokenCounter, Tokens, Vocabulary, encode


@pytest.fixture(scope="module")
def texts():
    rng = np.random.default_rng(0)
    words = [f"{'long' * (n % 5)}é{n}" if n % 3 else f"w{n}" for n in range(20_000)]
    return [" ".join(words[n % 20_000] for n in rng.zipf(1.3, size)) for size in rng.integers(0, 120, 3000)]


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_ids_follow_first_appearance(texts, n_threads):
    tokens = encode(texts, n_threads=n_threads)
    frequencies = Counter(" ".join(texts).split())
    assert list(tokens.words) == list(frequencies)
    assert tokens.frequencies(n_threads).tolist() == list(frequencies.values())
    assert tokens.to_lists() == [text.split() for text in texts]


@given(st.lists(st.lists(st.text("a\0 é😀\ud800", max_size=14), max_size=8), max_size=8))
def test_token_lists_are_taken_as_they_are(documents):
    assert encode(documents).to_lists() == documents


@pytest.mark.parametrize(
    "container", [tuple, iter, np.array, pd.Series, pd.DataFrame, pa.array, lambda texts: np.array(texts)[:, None]]
)
def test_containers(container):
    assert encode(container(["A b", "", "c"])).to_lists() == [["a", "b"], [], ["c"]]


def test_a_long_generator_of_texts_and_token_lists(texts):
    mixed = (text.split() if row % 700 == 0 else text for row, text in enumerate(texts))
    assert np.array_equal(encode(mixed).ids, encode(texts).ids)


def test_own_tokenizer():
    assert encode(["A,b c"], tokenizer=lambda text: text.split(",")).to_lists() == [["A", "b c"]]
    with pytest.raises(TypeError, match="list of str"):
        encode(["a"], tokenizer=str.lower)


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ("one text", "single string"),
        (["a", None], "row 1 is missing"),
        (pd.Series(["a", "b", None]), "row 2 is missing"),
        (pd.Series([None], dtype="string"), "row 0 is missing"),
        (["a", b"b"], "row 1 is bytes"),
        (["a", 3], "row 1 is of type int"),
        ([["a"], ["b", 3]], "row 1 holds the token 3"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "one column"),
        ({"a": "b"}, "got a dict"),
        (None, "got a NoneType"),
    ],
)
def test_bad_documents(documents, message):
    with pytest.raises((TypeError, ValueError), match=message):
        encode(documents)


def test_strings_gain_no_cached_copy():
    text = "très bien " * 50
    size = sys.getsizeof(text)
    encode([text, [text]])
    assert sys.getsizeof(text) == size


@pytest.mark.parametrize("rows", [[2, 0, 2], [1, 2], [], [-1], slice(None, None, -2), [True, False, True]])
def test_take(rows):
    documents = np.array([["a", "b"], [], ["c"]], dtype=object)
    assert encode(documents).take(rows).to_lists() == documents[rows].tolist()


def test_extend():
    tokens = encode(["a, b"], punctuation=True)
    for more in (["c, a"], encode([["c", ",", "a"]])):
        assert tokens.extend(more).to_lists() == [["a", ",", "b"], ["c", ",", "a"]]
    assert tokens.extend(tokens).ids.tolist() == [0, 1, 2, 0, 1, 2]
    assert list(tokens.words) == ["a", ",", "b"]


@pytest.mark.parametrize("n_columns", [1, 63, 64, 4096, 100_000])
@pytest.mark.parametrize("n_rows", [3, 400])
def test_counts_merge_and_skip_columns(texts, n_rows, n_columns):
    tokens = encode(texts[:n_rows])
    columns = np.random.default_rng(0).integers(-1, n_columns, len(tokens.words))
    counts = tokens.counts(columns, n_columns)
    for row in range(n_rows):
        found = columns[tokens.take([row]).ids]
        expected = np.unique(found[found >= 0], return_counts=True)
        span = slice(*counts.indptr[row : row + 2])
        assert np.array_equal((counts.indices[span], counts.data[span]), expected)


def test_malformed_tokens_are_refused():
    with pytest.raises(ValueError, match="offsets"):
        Tokens([0, 0], [0, 5, 2], ["a"])
    with pytest.raises(ValueError, match="columns"):
        encode(["a b"]).counts([0, 2], 2)
    with pytest.raises(ValueError, match="'a' is listed twice"):
        Vocabulary(["a", "b", "a"])


def test_vocabulary_counts_every_kind_of_input_alike():
    vocabulary = pickle.loads(pickle.dumps(Vocabulary(["b", "unused", "a"])))
    texts = ["A b a c", "", "c"]
    for documents in (texts, encode(texts), encode(texts).to_lists(), vocabulary.encode(texts)):
        assert vocabulary.count(documents).toarray().tolist() == [[1, 0, 2], [0, 0, 0], [0, 0, 0]]


def test_threads_share_a_counter(texts):
    counter = TokenCounter(ngram_range=(1, 2))
    expected = counter.fit_transform(texts)
    with ThreadPoolExecutor(4) as pool:
        assert all((counts != expected).nnz == 0 for counts in pool.map(counter.transform, [texts] * 4))


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"ngram_range": (1, 3)},
        {"ngram_range": (2, 2), "binary": True},
        {"ngram_range": (3, 4), "min_df": 2},
        {"ngram_range": (1, 2), "min_df": 0.01, "max_df": 0.5},
        {"max_features": 3},
        {"ngram_range": (1, 2), "vocabulary": ["longé1 longé1", "w3", "absent"]},
        {"vocabulary": {"w3": 1, "w6": 0}},
    ],
)
def test_counter_agrees_with_scikit_learn(texts, settings):
    ours, theirs = TokenCounter(**settings, n_threads=3), CountVectorizer(**settings)
    counts, expected = ours.fit_transform(texts[:900]), theirs.fit_transform(texts[:900])
    assert ours.vocabulary_.keys() == theirs.vocabulary_.keys()
    order = [theirs.vocabulary_[term] for term in ours.get_feature_names_out()]
    assert "vocabulary" not in settings or order == sorted(order)
    assert (counts != expected[:, order]).nnz == 0
    restored = pickle.loads(pickle.dumps(ours))
    assert (restored.transform(texts[-200:]) != theirs.transform(texts[-200:])[:, order]).nnz == 0


def test_ngram_columns_do_not_depend_on_threads(texts):
    one, five = (TokenCounter(ngram_range=(1, 3), n_threads=n).fit_transform(texts) for n in (1, 5))
    assert (one != five).nnz == 0


def test_a_fixed_term_that_no_text_can_yield_is_refused():
    for term in ("Good", "not good"):
        counter = TokenCounter(vocabulary=[term])
        assert counter.transform([[term]]).sum() == 1
        with pytest.raises(ValueError, match=f"term '{term}'"):
            counter.transform([term])


def test_counter_errors():
    with pytest.raises(NotFittedError):
        clone(TokenCounter().fit(["a"])).transform(["a"])
    with pytest.raises(ValueError, match="vocabulary is empty"):
        TokenCounter(ngram_range=(1, 2)).fit(["", "..."])
    for name, value in [("ngram_range", (2, 1)), ("ngram_range", 2), ("min_df", 1.5), ("max_features", 0)]:
        with pytest.raises(ValueError, match=name):
            TokenCounter(**{name: value}).fit(["a"])


def test_tokenising_does_not_import_scikit_learn():
    code = "import sys, sentifast.text as t; t.encode(['a']).counts(); sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_binary_counts_keep_the_terms_of_most_documents():
    counter = TokenCounter(binary=True, max_features=1).fit(["spam spam spam spam film", "film plot", "film plot"])
    assert list(counter.get_feature_names_out()) == ["film"]


def test_counts_stay_sparse_under_pandas_output():
    with config_context(transform_output="pandas"):
        assert TokenCounter().fit_transform(["a b", "b"]).toarray().tolist() == [[1, 1], [0, 1]]
