import numpy as np
import pytest

from sentifast import formats

pytestmark = pytest.mark.filterwarnings("ignore:.*skipped")
WORDS = ["good", "=)", "naïve", "好", "#1", "'=", "-1", '"', "don't"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 3)).astype(np.float32)


@pytest.mark.parametrize("name", ["vectors", "vectors.gz"])
@pytest.mark.parametrize("binary", [False, True])
def test_word2vec_goes_to_gensim_and_back(tmp_path, binary, name):
    gensim, path = pytest.importorskip("gensim.models"), str(tmp_path / name)
    formats.write_word2vec(path, WORDS, VECTORS, binary)
    ours = formats.read_word2vec(path)
    theirs = gensim.KeyedVectors.load_word2vec_format(path, binary=binary)
    theirs.save_word2vec_format(path, binary=binary)
    for words, vectors in (ours, (theirs.index_to_key, theirs.vectors), formats.read_word2vec(path)):
        assert words == WORDS
        np.testing.assert_array_equal(vectors, VECTORS, strict=True)


def test_spaces_cannot_corrupt_word2vec(tmp_path):
    gensim, path = pytest.importorskip("gensim.models"), str(tmp_path / "vectors")
    with pytest.warns(UserWarning, match="'new york'"):
        formats.write_word2vec(path, ["new york", "city"], VECTORS[:2], binary=True)
    np.testing.assert_array_equal(gensim.KeyedVectors.load_word2vec_format(path, binary=True)["new_york"], VECTORS[0])
    with pytest.raises(ValueError, match="2 words become 'a_b'"):
        formats.write_word2vec(path, ["a b", "a_b"], VECTORS[:2])


@pytest.mark.parametrize(
    "content", [b"", b"a 1 2\n", b"2 2\na 1 2\n", b"1 2\na nan 2\n", b"1 2\na \0\0\0", b"1 2\na 1"]
)
def test_broken_word2vec_files(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(ValueError, match="not a whole word2vec"):
        formats.read_word2vec(tmp_path / "vectors")


@pytest.mark.parametrize("name", ["lexicon.tsv", "lexicon.csv"])
def test_lexicon_tables_hold_no_formula_and_come_back(tmp_path, name):
    scores = dict(zip([*WORDS, "null", "a, b"], np.linspace(-1, 1, 11), strict=True))
    formats.write_lexicon(tmp_path / name, scores)
    assert not any(line.startswith(tuple("=+-@")) for line in (tmp_path / name).read_text("utf-8").splitlines())
    assert formats.read_lexicon(tmp_path / name) == scores


def test_vader_scores_sentences_with_an_exported_lexicon(tmp_path):
    vader, path = pytest.importorskip("vaderSentiment.vaderSentiment"), tmp_path / "vader.txt"
    scores = {"zesty": 0.5, "soggy": -1.0, "=)": 0.25}
    formats.write_lexicon(path, {**scores, "not": -0.2, "very": 0.1, "isn't": -0.1, "so so": -0.1}, "vader")
    assert formats.read_lexicon(path, "vader") == scores
    analyzer = vader.SentimentIntensityAnalyzer(lexicon_file=str(path))
    assert analyzer.lexicon == {"zesty": 2.0, "soggy": -4.0, "=)": 1.0}
    ordered = ["soggy", "not zesty", "bread", "=)", "zesty", "very zesty"]
    assert (np.diff([analyzer.polarity_scores(text)["compound"] for text in ordered]) > 0).all()


@pytest.mark.parametrize(
    "content",
    [
        "word,polarity\ngood,1\nbad,-0.5\n",
        "My seeds\n\n Word ;Score\ngood ; Positive\n;\nbad;-0,5\n",
        "good\t1\nbad\t−0.5\n",
        "Seeds, first try\ngood;+\nbad;-0,5\n",
        "good positive\nbad   -0.5\n",
    ],
)
def test_seed_lists(tmp_path, content):
    (tmp_path / "seeds.txt").write_text(content, "utf-8")
    assert formats.read_seeds(tmp_path / "seeds.txt") == {"good": 1, "bad": -0.5}


@pytest.mark.parametrize(
    ("content", "weight"),
    [
        ("Source;Target;Weight\na;b;1\nb;c;-0,5\n", -0.5),
        ("a b 1\nb c -2\n", -2),
        ("a,b\nb,c\n", 1),
        ("to,from\nb,a\nc,b", 1),
    ],
)
def test_edge_lists(tmp_path, content, weight):
    (tmp_path / "edges.txt").write_text(content)
    assert list(formats.read_edges(tmp_path / "edges.txt")) == [("a", "b", 1), ("b", "c", weight)]


@pytest.mark.parametrize(
    ("reader", "content", "message"),
    [
        (formats.read_seeds, "good,1\nbad,ngative\n", "line 2: 'ngative' is not a number"),
        (formats.read_seeds, "good,1\ngood,-1\n", "line 2: 'good' already"),
        (formats.read_seeds, "good,postive\nbad,-1\n", "line 1: .postive. is not a number"),
        (formats.read_edges, "source,weight\na,1\n", "no column .target."),
        (formats.read_seeds, "good\nnice\n", "no column 'word' or 'polarity'"),
        (formats.read_lexicon, "word,score\ngood,3\n", "line 2: 3 is outside -1 to 1"),
        (formats.read_edges, "source,target\na,\n", "line 2: a word is missing"),
        (formats.read_edges, "source,target,strength\na,b,-1\n", "no column 'weight'"),
    ],
)
def test_bad_word_lists(tmp_path, reader, content, message):
    (tmp_path / "list.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        list(reader(tmp_path / "list.csv"))
