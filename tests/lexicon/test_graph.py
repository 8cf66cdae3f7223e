import pickle
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import sentifast as sf
from sentifast.lexicon.graph import conjunctions, neighbors
from sentifast.text import Language, encode

Graph = sf.LexicalGraph


def test_edges_are_folded_summed_and_made_symmetric():
    edges = [("Good", "nice"), ("nice", "good ", 2), ("good", "bad", -1), ("bad", "BAD", 5)]
    graph = Graph.from_edges(iter(edges), words=["table"])
    assert graph.words == ["table", "good", "nice", "bad"]
    assert graph.adjacency.toarray().tolist() == [[0, 0, 0, 0], [0, 0, 3, -1], [0, 3, 0, 0], [0, -1, 0, 0]]
    assert graph.n_links == 2
    assert Graph.from_edges(pd.DataFrame(edges[1:], columns=list("abc"))).n_links == 2


def test_a_matrix_is_copied_and_loses_its_diagonal():
    matrix = sparse.csr_array(np.array([[7, 1, 0], [1, 0, -2], [0, -2, 0]], np.float32))
    assert Graph.from_edges(matrix, list("abc")).adjacency.toarray().tolist() == [[0, 1, 0], [1, 0, -2], [0, -2, 0]]
    assert matrix[0, 0] == 7
    assert Graph(["a", "b", "A"], matrix.toarray()).adjacency.toarray().tolist() == [[0, -1], [-1, 0]]


@pytest.mark.parametrize(
    ("edges", "words", "message"),
    [
        (np.array([[0, 1], [2, 0]]), ["a", "b"], "not symmetric: the links between 'a' and 'b'"),
        (np.array([[0, np.inf], [np.inf, 0]]), ["a", "b"], "finite"),
        (np.roll(np.eye(3), 1, 0) - np.roll(np.eye(3), -1, 0), list("abc"), "not symmetric"),
        (np.eye(2), ["a"], "1 words, but adjacency has 2 rows"),
        (np.eye(2), None, "words="),
        (np.eye(2), "ab", "list of words"),
        ([("a", "b", np.nan)], None, "edge 0"),
        ([("a", "b"), "ab"], None, "edge 1"),
        ([("a",)], None, "edge 0"),
        ([("a", None)], None, "must be a string"),
        ("edges.csv", None, "edges must be a list"),
    ],
)
def test_bad_edges_are_named(edges, words, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_edges(edges, words)


def test_a_union_adds_weighted_links(links_of):
    first, second = Graph.from_edges([("a", "b"), ("b", "c")]), Graph.from_edges([("d", "b", -1), ("b", "a")])
    assert links_of(first | 0.5 * second, "b") == {"a": 1.5, "c": 1, "d": -0.5}
    assert (len(first), (0 * first).n_links, first.n_links) == (3, 0, 2)


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("Warm and witty", 1),
        ("warm, and really very witty", 1),
        ("warm but witty", -1),
        ("warm, yet so witty", -1),
        ("warm and not witty", -1),
        ("warm but never too witty", 1),
        ("not very warm but witty", 1),
        ("not warm and witty", 1),
        ("not only warm but also witty", 1),
        ("not warm or witty", 1),
        ("not warm, not witty", 1),
        ("warm. And witty", 0),
        ("warm and the witty", 0),
    ],
)
def test_conjunctions_give_signs(text, sign, links_of):
    graph = Graph.from_corpus(["not", text, "and cold", "warm and kind"])
    assert np.sign(links_of(graph, "warm").get("witty", 0)) == sign
    assert "cold" not in graph.words


def test_a_corpus_in_chunks_gives_the_same_graph(monkeypatch):
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice([*"pqrstuv,", "and", "but", "not", "very"], n)) for n in random.integers(0, 9, 500)]
    whole = Graph.from_corpus(texts)
    monkeypatch.setattr(conjunctions, "CHUNK_TOKENS", 7)
    assert whole.n_links > 10
    assert (Graph.from_corpus(texts).adjacency != whole.adjacency).nnz == 0


def test_affixes_link_words_only_in_english(links_of):
    signs = links_of(Graph.from_corpus(["kind unkind kindness"]), "kind")
    assert signs["kindness"] > 0 > signs["unkind"]
    german = Graph.from_corpus(["gut aber teuer", "kind unkind"], and_words=["und"], but_words=["aber"])
    assert links_of(german, "gut") == {"teuer": -1}
    assert len(german) == 2
    assert len(Graph.from_corpus([])) == len(Graph.from_corpus(["", "the"])) == 0


SPANISH = ["El dispositivo es positivo y muy bueno, pero caro.", "Es bueno y no lento, y a veces bueno pero ruidoso."]


def test_no_english_rule_applies_to_another_language(links_of):
    with pytest.warns(UserWarning, match="not English"):
        assert "dispositivo" not in Graph.from_corpus(SPANISH).words
    assert links_of(Graph.from_corpus(SPANISH, language="english"), "dispositivo")["positivo"] < 0
    words = {"negations": ["no"], "and_words": ["y"], "but_words": ["pero"]}
    for options in (words, {"language": Language(**words)}, {"language": words}):
        graph = Graph.from_corpus(SPANISH, **options)
        assert "dispositivo" not in graph.words
        assert {word: np.sign(weight) for word, weight in links_of(graph, "bueno").items()} == {
            "caro": -1,
            "lento": -1,
            "ruidoso": -1,
        }


def test_a_graph_hands_its_language_on(tmp_path):
    spanish = Language(negations=["nunca"])
    graph = Graph.from_edges([("bueno", "útil")]) | 2 * Graph.from_edges([("bueno", "malo", -1)], language=spanish)
    graph.save(tmp_path / "graph")
    lexicon = sf.SpinModel().fit(sf.load(tmp_path / "graph"), ["bueno"], ["malo"]).lexicon_
    assert np.sign(lexicon.score(["nunca bueno", "not bueno", "buenos"])).tolist() == [-1, 1, 0]


def test_tokens_that_lost_their_marks_are_refused(wordnet):
    texts = ["It was warm. And cold it stayed, dull and grey"]
    assert Graph.from_corpus(encode(texts, punctuation=True)).words == Graph.from_corpus(texts).words
    for build in (Graph.from_corpus, sf.induce_lexicon, lambda corpus: Graph.from_wordnet(wordnet, corpus)):
        with pytest.raises(ValueError, match="punctuation"):
            build(encode(texts))


@given(st.integers(1, 150), st.integers(1, 12), st.integers(1, 3))
def test_neighbours_match_a_full_search(n, k, n_threads):
    vectors = np.random.default_rng(n).normal(size=(n, 6))
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = units @ units.T - 2 * np.eye(n)
    expected = cosines.clip(0) * (np.argsort(np.argsort(-cosines, axis=1), axis=1) < k)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbors, "TILE_ENTRIES", 1)
        graph = Graph.from_vectors(vectors, [f"w{at}" for at in range(n)], n_neighbors=k, n_threads=n_threads)
    np.testing.assert_allclose(graph.adjacency.toarray(), expected + expected.T, atol=1e-5)


def test_vectors_may_be_keyed_huge_or_zero(links_of):
    keyed = SimpleNamespace(index_to_key=["a", "b", "zero"], vectors=[[1e200, 0], [2, 0], [0, 0]])
    assert links_of(Graph.from_vectors(keyed), "a") == {"b": 2}
    with pytest.raises(ValueError, match="finite"):
        Graph.from_vectors([[np.nan]], ["a"])
    with pytest.raises(ValueError, match="words="):
        Graph.from_vectors(np.eye(2))


def test_a_graph_is_saved_and_pickled(wordnet, tmp_path):
    graph = Graph.from_wordnet(wordnet)
    graph.save(tmp_path / "graph")
    for copy in (sf.load(tmp_path / "graph"), pickle.loads(pickle.dumps(graph))):
        assert copy.words == graph.words
        assert (copy.adjacency != graph.adjacency).nnz == 0
