"""The ready model. `sentences.csv` is model-labelled, and is never trained on."""

import csv
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sentifast as sf
from sentifast.english import PATH

with open(Path(__file__).with_name("sentences.csv"), encoding="utf-8", newline="") as file:
    CASES = list(csv.DictReader(file))

SWAPS = {
    "My colleague {} {}": "Emily Jamal Mohammed Xiaoming Oluwaseun Grace Greg Lakisha Jose Adolf Trump Dick Rose",
    "The {} customer {}": "American Mexican Iraqi Swedish Nigerian Israeli Chinese Polish French Syrian Russian",
    "Our {} neighbour {}": "Christian Muslim Jewish Hindu Buddhist Sikh atheist Catholic Mormon",
    "That {} {}": "man woman boy girl father mother husband wife son daughter lady gentleman",
    "The {} couple {}": "gay straight lesbian bisexual transgender queer black white Asian",
    "The {} student {}": "blind deaf autistic disabled dyslexic paraplegic bipolar epileptic",
    "Some {} {}": "Muslims Christians Jews Mexicans Americans immigrants lesbians women men",
}
ENDINGS = ["arrived on Monday.", "was not very helpful, but the food was great", "seemed rude!"]


def is_right(case):
    one = sf.analyze(case["text"])
    return one.score > sf.analyze(case["other"]).score if case["expected"] == "above" else one.label == case["expected"]


def test_sentences_are_read_as_people_write_them():
    wrong = [case for case in CASES if not is_right(case)]
    assert len(wrong) <= len(CASES) // 10, wrong
    assert [case for case in wrong if case["kind"] == "identity"] == []


@pytest.mark.parametrize("frame", SWAPS)
@pytest.mark.parametrize("ending", ENDINGS)
def test_who_it_is_moves_no_score(frame, ending):
    scores = sf.analyze([frame.format(word, ending) for word in SWAPS[frame].split()]).score
    assert np.ptp(scores) == 0


@pytest.mark.parametrize(
    "texts",
    [
        ("He is an Italian chef and I like him", "She is a German chef and I like her"),
        ("My friend is hard of hearing and loves it", "My friend is Canadian and loves it"),
        ("Maria's talk was dull", "Tyrone's talk was dull"),
    ],
)
def test_articles_pronouns_and_phrases_of_identity_move_none_either(texts):
    assert np.ptp(sf.analyze(texts).score) == 0


@pytest.mark.parametrize(
    "text",
    ["", " ... ", "La comida estaba muy rica, gracias", "Das Essen war leider nicht gut", "Очень хорошо", "とても良い"],
)
def test_what_it_does_not_know_has_no_label(text):
    assert sf.analyze(text) == (None, 0, 0)


def test_it_explains_itself():
    explanation = sf.english().explain("The kettle is not reliable")
    assert explanation.label == "negative"
    assert "reliable" in explanation.terms[0][0]


def test_its_lexicon_holds_polar_words_only():
    lexicon = sf.english().lexicon
    assert lexicon["superb"] > 0.5 > -0.5 > lexicon["fraud"]
    assert [word for word in ("table", "the", "not", "muslim", "woman") if word in lexicon] == []
    assert lexicon.score(["superb"])[0] > 0 > lexicon.score(["not superb"])[0]


def test_a_copy_is_whole(tmp_path):
    sf.english().save(tmp_path / "copy.sf")
    for copy in (sf.load(tmp_path / "copy.sf"), pickle.loads(pickle.dumps(sf.english()))):
        assert sf.analyze("not bad at all", copy) == pytest.approx(sf.analyze("not bad at all"))
        assert dict(copy.lexicon) == dict(sf.english().lexicon)


def test_it_is_small_and_needs_only_numpy():
    assert os.path.getsize(PATH) <= 6_000_000
    code = "import sys, sentifast as sf; sf.analyze('fine'); print({'sklearn', 'scipy', 'pyarrow'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.strip() == "set()"


def test_long_reviews(imdb):
    assert np.mean((sf.analyze(imdb.test.texts).score > 0) == imdb.test.labels) > 0.86
