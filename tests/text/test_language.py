import copy
import json
import pickle

import pytest

from sentifast.text import ENGLISH, Language, Reader, as_language, tokenize


def test_a_language_has_no_word_that_it_was_not_given():
    german = Language(negations=["Nicht", " kein"])
    words = {name: value for name, value in german.state().items() if isinstance(value, list | dict) and value}
    assert words == {"negations": ["nicht", "kein"], "clause_marks": [*",;:()"], "sentence_marks": [*".!?"]}
    assert german.base_forms("films") == []


@pytest.mark.parametrize("language", [ENGLISH, Language(negations={"nie", "nicht"}, degree_words={"sehr": 2})])
def test_a_language_survives_json_pickle_and_copy(language):
    again = Language.from_state(json.loads(json.dumps(language.state())))
    assert again == pickle.loads(pickle.dumps(language)) == copy.deepcopy(language) == language
    assert hash(again) == hash(language)
    with pytest.raises(TypeError):
        language.degree_words["very"] = 9


def test_the_ways_to_state_a_language():
    assert as_language() is as_language("English") is ENGLISH
    assert as_language({"negations": ["nicht"]}) == as_language(negations=["nicht"]) == Language(negations=["nicht"])
    assert as_language(negations=["no", "nunca"]).idioms == {}
    assert as_language(negations=["not", "nah"]) == ENGLISH.replace(negations=["not", "nah"])
    assert as_language(ENGLISH, but_words=["aber"]).idioms == ENGLISH.idioms


@pytest.mark.parametrize(
    ("language", "message"),
    [
        ("spanish", "give its words"),
        ({"negation": ["no"]}, "has no 'negation'"),
        ({"negations": "no"}, "single string"),
        ({"negations": [1]}, "strings"),
        ({"degree_words": ["muy"]}, "dict"),
        ({"degree_words": {"muy": float("nan")}}, "weight"),
        ({"negation_reach": -1}, "scope"),
        ({"inflections": [("s", "")]}, "part of speech"),
        ({"idioms": {"de nada": "muy muy bien"}}, "more words"),
    ],
)
def test_mistakes_are_named(language, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Reader(as_language(language), ["muy", "bien"])


def test_base_forms():
    assert ("stun", "v") in ENGLISH.base_forms("stunning")
    assert ("happy", "a") in ENGLISH.base_forms("happiest")
    assert ("win", "v") not in ENGLISH.base_forms("wined")
    assert ENGLISH.base_forms("boss") == []


def test_each_word_with_a_stand_in_is_one_token():
    assert [word for word in ENGLISH.stand_ins if tokenize(word) != [word]] == []
