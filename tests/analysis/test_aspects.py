import pandas as pd
import pyarrow as pa
import pytest

import sentifast as sf
from sentifast.analysis.aspects import find_aspects, mentions

REVIEWS = [
    "The screen is gorgeous but the battery life is awful.",
    "Battery life is poor, and the keyboard does nothing for me.",
    "I love the screens. Great battery life too.",
    "Things like the keyboard are excellent. I was using it for hours.",
] * 3


def quotes(texts, result):
    return [texts[row][start:end] for row, start, end in zip(result.row, result.start, result.end, strict=True)]


def test_each_mention_has_its_own_clause():
    texts = ["The screen is gorgeous but the battery is awful"]
    result = sf.aspects(texts)
    assert list(result) == ["row", "aspect", "label", "score", "start", "end"]
    assert (result.aspect.tolist(), result.label.tolist()) == (["screen", "battery"], ["positive", "negative"])
    assert quotes(texts, result) == ["The screen is gorgeous", "but the battery is awful"]


def test_things_are_found_whole_and_without_vague_words():
    assert set(sf.aspects(REVIEWS).aspect) == {"screen", "battery life", "keyboard"}


def test_a_clause_with_no_opinion_takes_its_sentence():
    texts = ["We came at six. The pasta, the wine and the view were superb."]
    result = sf.aspects(texts, ["pasta"])
    assert result.label.tolist() == ["positive"]
    assert quotes(texts, result)[0].startswith("The pasta") and "superb" in quotes(texts, result)[0]


def test_terms_match_their_inflections_and_no_other_words():
    texts = ["The Batteries leak", "The battery's fine", "A long wait", "A kind waiter", "Lovely sea views", "One key"]
    result = sf.aspects(texts, {"power": ["battery"], "delay": "wait", "view": ["sea view"], "keys": ["keys"]})
    assert dict(zip(result.row, result.aspect, strict=True)) == {
        0: "power",
        1: "power",
        2: "delay",
        4: "view",
        5: "keys",
    }


def test_places_are_in_the_text_as_written():
    texts = [None, "😍 <b>Straße</b> &amp; more. The ＳＣＲＥＥＮ isn’t good!"]
    for column in (texts, pa.array(texts), pd.Series(texts), iter(texts)):
        assert quotes(texts, sf.aspects(column, ["screen"])) == ["The ＳＣＲＥＥＮ isn’t good!"]


def test_batches_change_nothing(monkeypatch):
    whole = pd.DataFrame(sf.aspects(REVIEWS))
    monkeypatch.setattr(mentions, "TEXTS_AT_ONCE", 5)
    assert pd.DataFrame(sf.aspects(REVIEWS)).equals(whole)


def test_another_language_needs_its_aspects_named():
    spanish = sf.Lexicon({"buena": 1, "lento": -1}, sf.Language(negations=["no"], but_words=["pero"]))
    texts = ["La comida es buena pero el servicio es lento"]
    assert sf.aspects(texts, ["comida", "servicio"], spanish).label.tolist() == ["positive", "negative"]
    for model in (spanish, None):
        with pytest.raises(ValueError, match="name the aspects"):
            sf.aspects(texts, model=model)


@pytest.mark.parametrize("texts", [[], [""], [None], ["I love it"]])
def test_nothing_to_find(texts):
    assert find_aspects(texts) == {}
    assert pd.DataFrame(sf.aspects(texts)).shape == (0, 6)


@pytest.mark.parametrize(
    ("aspects", "message"),
    [("screen", "single string"), ({"a": []}, "one or more"), ([" "], "blank"), ({"a": ["x"], "b": ["X"]}, "both")],
)
def test_bad_aspects(aspects, message):
    with pytest.raises(ValueError, match=message):
        sf.aspects(REVIEWS, aspects)
