import pickle
import random
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentifast.text import ENGLISH, Language, Reader, encode

WORDS = (  # noqa: SIM905
    "i it the a is was not do can will be and but although only very slightly extremely terribly good bad great kind "
    "acted happy love worst flight ever soup slow film plot cast so highly recommend enough 👍 👍🏿 , . ! # café"
).split()
READER = Reader(ENGLISH, WORDS)


def read(text, reader=READER):
    """The text as it is read, with ~ before a negated word and ? for an unknown one."""
    reading = reader.read([text])
    words = reading.tokens.to_lists()[0]
    return " ".join("~" * bool(negated) + (word or "?") for word, negated in zip(words, reading.negated, strict=True))


@pytest.mark.parametrize("spelling", ["was not", "wasnt", "was n't", "wasn t", *(f"wasn{a}t" for a in "'’‘´`ʼ′＇")])
def test_all_spellings_of_a_negation_are_alike(spelling):
    assert read(f"It {spelling} good") == "it was not ~good"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hardly good", "not ~good"),
        ("won't love, cannot love, wo n't love", "will not ~love , can not ~love , will not ~love"),
        ("not good and bad", "not ~good and bad"),
        ("not good but bad", "not ~good but bad"),
        ("not good 👍 bad", "not ~good 👍 bad"),
        ("not a very good film plot cast", "not ~a ~very ~good ~film ~plot cast"),
        ("isn't only good", "is not only good"),
        ("not yet good", "not ~good"),
        ("far from good", "not ~good"),
        ("terribly kind", "very kind"),
        ("terribly acted, terribly.", "terribly acted , terribly ."),
        ("no complaints", "good"),
        ("never had such bad soup", "extremely bad soup"),
        ("couldn't be better", "great"),
        ("ca n't be happier", "very happy"),
        ("can't recommend the soup enough", "highly recommend the soup enough"),
        ("can't recommend it, enough", "can not ~recommend ~it , enough"),
        ("gooood loooove sooo baaaddd", "good love so bad"),
        ("#WorstFlightEver #NotHappy, worstflight", "# worst flight ever # not ~happy , ?"),
        ("#lovelandings #loveless", "# love ? # ?"),
        ("👍🏽 👍🏿 😍 :-( 🤦🏾‍♀️", "👍 👍 love bad bad"),
    ],
)
def test_sentences_are_read_as_people_write_them(text, expected):
    assert read(text) == expected


def test_only_what_the_vocabulary_lacks_is_respelt():
    assert read("gooood #goodfilm 😍", Reader(ENGLISH, [*WORDS, "gooood", "goodfilm", "😍"])) == "gooood # goodfilm 😍"
    assert read("no complaints", Reader(ENGLISH, ["complaints"])) == "? ~complaints"


def test_handles_and_addresses_can_be_respelt():
    reader = Reader(Language(spellings={"<user>": "@", "<url>": "@"}), ["<user>", "good", "@"])
    assert read("@me good www.a.b", reader) == "@ good @"


def test_no_english_rule_applies_to_another_language():
    reader = Reader(Language(negations=["nicht", "auf keinen fall"]), ["nicht", "gut", "not", "good", "dont"])
    assert read("not good dont gut, auf keinen Fall guuuut", reader) == "not good dont gut ? nicht ~gut"


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("very good, slightly bad", {"good": 1.3, "bad": 0.6}),
        ("so very good film", {"good": 1.69, "film": 1}),
        ("very " * 500 + "good", {"good": 3}),
        ("not very good", {"good": 1}),
        ("very. good", {"good": 1}),
        ("great. good but slow but very bad. happy", {"great": 1, "good": 0.5, "slow": 0.5, "bad": 1.95, "happy": 1}),
        ("although slow, good", {"slow": 0.5, "good": 1}),
        ("the worst yet!", {"worst": 1}),
    ],
)
def test_weights(text, weights):
    reading = READER.read([text])
    found = dict(zip(reading.tokens.to_lists()[0], reading.weights.tolist(), strict=True))
    assert {word: found[word] for word in weights} == pytest.approx(weights)


def test_clauses_and_sentences_are_numbered_through_all_documents():
    reading = READER.read(["plot and cast good, but slow!! it is bad and so slow", "", "good"])
    assert reading.clauses.tolist() == [0] * 5 + [1] * 4 + [2] * 3 + [3] * 3 + [4]
    assert reading.sentences.tolist() == [0] * 9 + [1] * 6 + [2]


@given(st.lists(st.sampled_from(["not", "never", "but", ",", "good", "a", "strange"]), max_size=20), st.integers(0, 4))
def test_negation_matches_a_plain_loop(document, reach):
    """These are the rules of format 1 classifiers."""
    language = Language(
        negations=["not", "never"], clause_marks=["but", *string.punctuation], negation_reach=reach, respell=False
    )
    expected, last = [], -1
    for place, word in enumerate(document):
        last = -1 if word in ("but", ",") else last
        expected.append(place <= last)
        last = place + reach if word in ("not", "never") else last
    reading = Reader(language, ["not", "never", "but", ",", "good", "a"]).read([document])
    assert reading.negated.tolist() == expected
    assert (reading.weights == 1).all()


def random_texts(n_texts):
    rng = random.Random(0)
    parts = [*WORDS, *ENGLISH.spellings, *list(ENGLISH.idioms)[::5], "#goodfilm", "baaad", "&amp;", "É", "<b>", "❤️", ""]
    return [" ".join(rng.choices(parts, k=size)) for size in rng.choices([0, 1, 5, 30, 500], k=n_texts)]


def test_texts_tokens_and_lists_read_alike_on_any_threads():
    texts = random_texts(400)
    tokens = encode(texts, punctuation=True)
    expected = READER.read(texts, n_threads=1)
    copy = pickle.loads(pickle.dumps(READER))
    for documents in (texts, iter(texts), tokens, tokens.to_lists()):
        reading = copy.read(documents, n_threads=3)
        assert reading.tokens.to_lists() == expected.tokens.to_lists()
        assert np.array_equal(reading.flags, expected.flags) and np.array_equal(reading.weights, expected.weights)


def test_tokens_must_have_the_marks_that_the_reader_expects():
    texts = ["not good. bad"]
    with pytest.raises(ValueError, match="punctuation=True"):
        READER.read(encode(texts).take([0]))
    plain = Reader(ENGLISH, WORDS, punctuation=False)
    assert plain.read(encode(texts, punctuation=True)).negated.tolist() == [False, True, True]


def test_learning_adds_the_words_that_rewrites_yield():
    tokens = encode(["isn't fine 👍🏽"], punctuation=True)
    reader = Reader.learn(ENGLISH, tokens)
    assert reader.words[:3] == tokens.words[:]
    assert reader.read(tokens).tokens.to_lists() == [["is", "not", "fine", "👍"]]


def quotes(text, **options):
    reading = READER.read([text], locate=True, **options)
    text = text if isinstance(text, str) else " ".join(text)
    return [text[start:end] for start, end in zip(reading.starts, reading.ends, strict=True)]


def test_tokens_are_located_in_the_original_text():
    pieces = ["Straße", "CAF&Eacute;", "cafe\u0301", "❤️", "👍🏽", ":)))", "https://a.b/c", "@me", "好", "kind of", "!"]
    assert quotes(" <br />".join(pieces)) == pieces
    assert quotes("It isn't. No complaints") == ["It", "isn't", "isn't", ".", "No complaints"]
    assert quotes("GOOD|film", tokenizer=lambda text: text.lower().split("|")) == ["GOOD", "film"]
    assert quotes(["Good", "film"]) == ["Good", "film"]


def test_places_rise_and_hold_their_tokens():
    texts = random_texts(200)
    reader = Reader.learn(Language(respell=False), encode(texts, punctuation=True))
    reading = reader.read(texts, locate=True, n_threads=2)
    rows = np.repeat(np.arange(len(texts)), np.diff(reading.tokens.offsets))
    found = [texts[row][start:end] for row, start, end in zip(rows, reading.starts, reading.ends, strict=True)]
    assert encode(found, punctuation=True).to_lists() == [[reader.words[word]] for word in reading.tokens.ids]


@pytest.mark.parametrize("unit", ["not a ", "very the ", "but ", "although ", "can't recommend ", "#" + "a" * 60, "a "])
def test_floods_are_read_to_the_end(unit):
    """Each would take minutes if its rule looked around without bound."""
    assert read("very not " + unit * 30_000 + ". good").endswith(". good")
