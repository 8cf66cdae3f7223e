import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentifast as sf
from sentifast import storage
from sentifast.text import Language, encode

LEXICON = sf.Lexicon({"good": 1, "bad": -1, "love": 0.5, "stun": 0.25, "Happy": 0.75, "not": -0.5, ":)": 0.5})


@pytest.fixture(scope="module")
def induced():
    edges = [("good", "great", 3), ("fine", "great"), ("bad", "awful"), ("poor", "awful"), ("great", "awful", -1)]
    edges += [("good", "bad", -1), ("nice", "sweet"), ("table", "chair")]
    return sf.SpinModel().fit(sf.LexicalGraph.from_edges(edges), ["good", "nice"], ["bad"]).lexicon_


def test_it_is_a_mapping_that_ignores_case():
    assert (len(LEXICON), LEXICON["GOOD"], LEXICON["happy"], LEXICON.get("table"), 3 in LEXICON) == (
        7,
        1,
        0.75,
        None,
        0,
    )
    assert LEXICON.most_positive(2) == [("good", 1), ("Happy", 0.75)]
    assert LEXICON.most_negative() == [("bad", -1), ("not", -0.5)]
    assert list(LEXICON.table()) == ["word", "polarity"]


@pytest.mark.parametrize("mapping", [{"good": 2}, {"good": np.nan}, {"good": "1"}, {3: 0.5}])
def test_bad_entries_are_named(mapping):
    with pytest.raises(ValueError, match=r"\[-1, 1\]"):
        sf.Lexicon(mapping)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Good!", [1]),
        ("good, bad", [1, -1]),
        ("Loved it; stunning, happiest :)", [0.5, 0.25, 0.75, 0.5]),
        ("not good", [-0.75]),
        ("It isn't really all that bad", [0.75]),
        ("not now. Good", [1]),
        ("not new but good", [1.5]),
        ("not one of the many old good ones", [1]),
        ("very good although slightly bad", [1.3, -0.3]),
        ("a table", []),
        ("", []),
    ],
)
def test_scores_follow_the_formula(text, values):
    tally = LEXICON.tally(["not", text, "good"])
    assert tally.score.tolist() == pytest.approx([0, sum(values) / (np.abs(values).sum() + 1), 0.5])
    assert (tally.positive[1], tally.negative[1]) == (sum(v > 0 for v in values), sum(v < 0 for v in values))


def test_the_total_counts_words_and_not_marks():
    assert LEXICON.tally(["Good, good film!", "", "...", ["Good", "film"]]).total.tolist() == [3, 0, 0, 2]
    assert LEXICON.score([]).shape == (0,)
    assert LEXICON.score(["nicht good"], negations=["nicht"])[0] < 0
    with pytest.raises(ValueError, match="single string"):
        LEXICON.score("good")


def test_phrases_and_hyphenated_entries_match_as_a_whole():
    lexicon = sf.Lexicon({"second-rate": -1, "second": 0.25, "rate": 0.25, "top notch": 0.5, "top": 0.25})
    assert lexicon.score(["Second-rate!", "top notch", "not top notch", "top", "notch"]).tolist() == pytest.approx(
        [-1 / 2, 0.5 / 1.5, -0.375 / 1.375, 0.2, 0]
    )
    assert list(lexicon.restrict(["second-rate", "notch top"])) == ["second-rate", "second", "rate", "top"]
    idioms = sf.Lexicon({"not bad": 0.5, "not bad at all": 1, "at all costs": -1, "fun": 1})
    assert idioms.score(["not bad fun", "not bad at all costs", "not", "bad at"]).tolist() == [0.6, 0.5, 0, 0]


@given(st.lists(st.lists(st.sampled_from(["good", "bad", "not", "but", ",", "film"]), max_size=12), max_size=8))
def test_scores_match_a_plain_loop(documents):
    expected = []
    for document in documents:
        values, reach = [], 0
        last_but = max((place for place, token in enumerate(document[:-1]) if token == "but"), default=None)
        for place, token in enumerate(document):
            weight = 1 if last_but is None else 0.5 if place < last_but else 1.5
            values.append({"good": 1, "bad": -1}.get(token, 0) * weight * (-0.75 if reach > 0 else 1))
            reach = 3 if token == "not" else 0 if token in ("but", ",") else reach - 1
        expected.append(sum(values) / (np.abs(values).sum() + 1))
    assert LEXICON.score(documents).tolist() == pytest.approx(expected)


def test_restriction_keeps_the_words_in_use(induced):
    assert dict(LEXICON.restrict(["We LOVED it", "bad"])) == {"bad": -1, "love": 0.5}
    part = induced.restrict(["a great table"])
    assert (part.explain("great"), part.unreached) == (induced.explain("great"), ["table"])


def test_polar_words_count_about_as_much_as_seeds(induced):
    assert induced["bad"] == -1 < induced["awful"] < -0.7


def test_neighbours_explain_a_sign(induced):
    reasons = induced.explain("Great")
    assert reasons[0][0] == "good"
    assert {word for word, _ in reasons} == {"good", "fine", "awful"}
    assert sum(share for _, share in reasons) == pytest.approx(1)
    assert induced.explain("table") == []
    with pytest.raises(KeyError):
        induced.explain("absent")
    with pytest.raises(ValueError, match="induced"):
        LEXICON.explain("good")


def test_the_table_has_stability_and_reach(induced):
    table = induced.table()
    assert (np.diff(table["polarity"]) <= 0).all()
    stability = dict(zip(table["word"], table["stability"], strict=True))
    assert stability["table"] == 0 < stability["sweet"] < 1 == stability["awful"]
    assert table["word"][~table["reached"]].tolist() == induced.unreached == ["table", "chair"]


def test_saving_keeps_everything(induced, tmp_path):
    path = tmp_path / "lexicon"
    for lexicon in (LEXICON, induced, induced.restrict(["great table"])):
        lexicon.save(path)
        np.testing.assert_equal(sf.load(path).table(), lexicon.table())
    assert sf.load(path).explain("great") == induced.explain("great")
    kind, state, _ = storage.read(path)
    state["evidence"]["spins"] = state["evidence"]["spins"][:1]
    storage.write(path, kind, state)
    with pytest.raises(ValueError, match="evidence"):
        sf.load(path)


def test_other_programs_formats(induced, tmp_path):
    induced.save_tsv(tmp_path / "words.tsv")
    induced.save_vader(tmp_path / "vader.txt")
    assert sf.Lexicon.load_tsv(tmp_path / "words.tsv") == sf.Lexicon.load_vader(tmp_path / "vader.txt") == induced


def test_only_regular_inflections_match():
    lexicon = sf.Lexicon({"win": 1, "rob": 1, "bless": 1, "honor": 1, "glow": 1})
    assert not lexicon.score(["wines", "wined", "robes", "robing"]).any()
    assert lexicon.score(["wins", "winning", "robbed", "blesses", "honored", "glowing"]).all()


def test_not_only_is_no_negation():
    scores = sf.Lexicon({"good": 1}).score(["not only good", "no doubt good", "good", "not good"])
    assert scores[0] == scores[1] == scores[2] > 0 > scores[3]


def test_seeds_from_a_table_and_edges_as_dicts():
    graph = sf.LexicalGraph.from_edges([("good", "fine"), ("bad", "poor"), ("good", "bad", -1)])
    lexicon = sf.SpinModel().fit(graph, pd.Series(["good"]), pd.Series({"bad": 2.0})).lexicon_
    assert lexicon["fine"] > 0 > lexicon["poor"]
    with pytest.raises(ValueError, match="edge 0"):
        sf.LexicalGraph.from_edges([{"source": "a", "target": "b"}])


def test_tokens_score_as_their_texts_do_or_are_refused():
    texts = ["not bad. good good", "isn't goooood #nothappy", "LOVED it 😍, but bad", ""] * 2000
    expected = LEXICON.tally(texts, n_threads=1)
    tokens = encode(texts, punctuation=True)
    for documents in (texts, tokens, tokens.to_lists(), pd.Series(texts, dtype="string[pyarrow]")):
        np.testing.assert_equal(dict(LEXICON.tally(documents, n_threads=3)), dict(expected))
    assert pd.DataFrame(expected).columns.tolist() == ["score", "positive", "negative", "total", "strength"]
    with pytest.raises(ValueError, match="punctuation=True"):
        LEXICON.score(encode(texts))


def test_a_lexicon_keeps_its_language(tmp_path):
    lexicon = sf.Lexicon({"gut": 1}, Language(negations=["nicht"]))
    texts = ["nicht gut", "not gut", "guts"]
    assert lexicon.score(texts).tolist() == pytest.approx([-0.75 / 1.75, 0.5, 0])
    lexicon.save(tmp_path / "lexicon")
    copies = sf.load(tmp_path / "lexicon"), pickle.loads(pickle.dumps(lexicon)), sf.Lexicon(lexicon)
    for other in (*copies, lexicon.restrict(texts)):
        assert other.score(texts).tolist() == lexicon.score(texts).tolist()


def test_scores_of_a_dask_column_are_lazy():
    texts = pd.Series(["good", "not good", "bad"])
    column = pytest.importorskip("dask.dataframe").from_pandas(texts, npartitions=2)
    assert LEXICON.score(column).compute(scheduler="sync").tolist() == LEXICON.score(texts).tolist()
    assert LEXICON.tally(column).compute(scheduler="sync").negative.tolist() == [0, 1, 1]


def test_scoring_imports_neither_scipy_nor_scikit_learn():
    code = "import sys, sentifast; sentifast.Lexicon({'a': 1}).score(['a']); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "sklearn"} & set(modules)
