import gzip
import io
import re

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
    "content",
    [
        b"",
        b"a 1 2\nb 1\n",
        b"a 1 2\nb\n",
        b"word,score\n",
        b"2 2\na 1 2\n",
        b"1 2\na nan 2\n",
        b"1 2\na \0\0\0",
        b"1 2\na 1",
    ],
)
def test_broken_word2vec_files(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(ValueError, match="not a whole word2vec"):
        formats.read_word2vec(tmp_path / "vectors")


@pytest.mark.parametrize("binary", [False, True])
def test_words_as_the_original_tool_writes_them(tmp_path, binary):
    names = [b"page\x0cbreak", "naïve好".encode()[:-1], b"twice", b"no\xc2\xa0break", b"twice"]
    rows = (row.tobytes() if binary else " ".join(map(str, row)).encode() + b" " for row in VECTORS)
    (tmp_path / "vectors").write_bytes(
        b"5 3\n" + b"".join(b"%b %b\n" % pair for pair in zip(names, rows, strict=False))
    )
    with pytest.warns(UserWarning, match="not whole UTF-8"), pytest.warns(UserWarning, match="repeats.*'twice'"):
        words, vectors = formats.read_word2vec(tmp_path / "vectors")
    assert words == ["page\fbreak", "naïve\ufffd", "twice", "no\xa0break"]
    np.testing.assert_array_equal(vectors, VECTORS[:4])


@pytest.mark.parametrize("content", [b"the 1 2\n7 3 4e-1\n", b"\xef\xbb\xbfthe\t1\t2\r\n\r\n7\t3\t0.4"])
def test_glove_files_have_no_header(content):
    words, vectors = formats.read_word2vec(io.BytesIO(content))
    assert words == ["the", "7"]
    np.testing.assert_array_equal(vectors, np.float32([[1, 2], [3, 0.4]]))


def test_a_gzipped_file_cut_anywhere_is_named(tmp_path):
    path = tmp_path / "words.vec.gz"
    formats.write_word2vec(path, WORDS, VECTORS)
    whole = path.read_bytes()
    for content in [*(whole[:end] for end in range(0, len(whole), 7)), whole[:-1], gzip.decompress(whole)]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=re.escape(str(path))):
            formats.read_word2vec(path)


def test_open_files_serve_as_paths(tmp_path):
    with gzip.open(tmp_path / "words.gz", "wb") as file:
        formats.write_word2vec(file, WORDS, VECTORS)
    with gzip.open(tmp_path / "words.gz") as file:
        assert formats.read_word2vec(file)[0] == formats.read_word2vec(tmp_path / "words.gz")[0] == WORDS
    for format in ("tsv", "vader"):
        formats.write_lexicon(file := io.BytesIO(), {"naïve": -0.5}, format)
        assert formats.read_lexicon(io.BytesIO(file.getvalue()), format) == {"naïve": -0.5}
        with pytest.raises(ValueError, match=r"^the file, line 2"):
            formats.read_lexicon(io.BytesIO(b"good\t1\nbad\t-9\n"), format)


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


def test_every_rule_of_vader_still_applies(tmp_path):
    vader, path = pytest.importorskip("vaderSentiment.vaderSentiment"), tmp_path / "vader.txt"
    modifiers = [*vader.NEGATE, *vader.BOOSTER_DICT, "least", "but", "ISNT", "shouldn't've"]
    formats.write_lexicon(
        path, {"GOOD": -1, "good": 1.9 / 4, "Nice": 1.8 / 4} | dict.fromkeys(modifiers, -0.1), "vader"
    )
    ours, theirs = vader.SentimentIntensityAnalyzer(lexicon_file=str(path)), vader.SentimentIntensityAnalyzer()
    assert ours.lexicon == {"good": 1.9, "nice": 1.8}
    for text in ("it isnt good", "hella NICE", "sorta good"):
        assert ours.polarity_scores(text) == theirs.polarity_scores(text)


@pytest.mark.parametrize(("word", "score"), [("average", 0), ("Average", -0.5), ("Total disaster", -1)])
def test_a_last_entry_that_only_looks_like_a_summary(tmp_path, word, score):
    (tmp_path / "seeds.csv").write_text(f"good,1\nbad,-1\n{word},{score}\n")
    assert formats.read_seeds(tmp_path / "seeds.csv")[word] == score


@pytest.mark.parametrize(
    "content", ["total,-1\ngood,1\nbad,-1\n", "good,1\nbad,-1\ntotal,-1\n", "A,1\nB,1\nTotal,-1\n"]
)
def test_total_is_also_a_word(tmp_path, content):
    (tmp_path / "seeds.csv").write_text(content)
    assert -1 in [
        score for word, score in formats.read_seeds(tmp_path / "seeds.csv").items() if word.lower() == "total"
    ]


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
        (
            formats.read_edges,
            "word_a,word_b\ngood,sturdy\nbad,flimsy\n",
            "line 1: 'word_a' and 'word_b' may be the names",
        ),
        (formats.read_edges, "Wort;Gegenteil\ngut;schlecht\n", "line 1: .* start the file with the header"),
        (formats.read_edges, "word,synonym\ngood,nice\nword,promise\n", "may be the names of the columns"),
        (formats.read_edges, "a,b,kind\ngood,nice,1\nbad,good,-1\n", "line 1: 'kind' is not a number"),
        (formats.read_edges, "source,target,weight\na,b,1\nb,c,2\nTotal,,3\n", "line 4: 'Total' is a row of totals"),
        (formats.read_edges, "source,target\na,b\nb,c\nTotal,2\n", "row of totals"),
        (formats.read_lexicon, "word,score\ngood,1\nbad,-0.333\ntotal,0.67\n", "line 4: 'total' is a row of totals"),
        (formats.read_lexicon, "word,score\ngood,1\nnice,1\nGrand Total:,2\n", "row of totals"),
        (formats.read_seeds, "good,1\nbad,-1\nTOTAL,0.5\n", "row of totals"),
        (formats.read_lexicon, "good,0.5\nbad,-0.2\nTotal Result,0.3\n", "line 3: 'Total Result' is a row of totals"),
        (formats.read_lexicon, "good,0.5\nbad,-0.2\nAverage:,0.15\n", "line 3: 'Average:' is a row of totals"),
        (formats.read_seeds, "good,1\nnice,1\nSubtotal,2\nbad,-1\n", "line 3: 'Subtotal' is a row of totals"),
        (formats.read_edges, "source,target,strength\na,b,-1\n", "no column 'weight'"),
    ],
)
def test_bad_word_lists(tmp_path, reader, content, message):
    (tmp_path / "list.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        list(reader(tmp_path / "list.csv"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("good\t2\nbad\t-3\nTotal\t-1\n", "line 3: 'Total' is a row of totals"),
        ("\t1.9\t0.5\n", "line 1: expected a word"),
    ],
)
def test_bad_vader_files(content, message):
    with pytest.raises(ValueError, match=message):
        formats.read_lexicon(io.BytesIO(content.encode()), "vader")
