"""The model-labelled terms and sentences in this folder's TOML files."""

import random
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from bench.tune.english.texts import wordnet_file

STRONGEST = 3
FRAMES_FOR_AN_ADJECTIVE = 3
FACTS_FOR_A_FRAME = 150
FACTS_FOR_A_SYMBOL = 20


@cache
def _file(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def _terms(listed: str) -> list[str]:
    """An underscore joins words, but is itself part of an emoticon such as ^_^."""
    return [term.replace("_", " ") if len(term) > 3 else term for term in listed.split()]


def terms(section: str, key: str) -> list[str]:
    return _terms(_file("terms")[section][key])


@cache
def polarities() -> dict[str, float]:
    """Words, phrases and emoji, from -1 to 1."""
    levels = _file("terms")["polarity"]
    return {term: int(level) / STRONGEST for level, listed in levels.items() for term in _terms(listed)}


@cache
def symbols() -> set[str]:
    """The emoji and emoticons among the terms."""
    return {term for term in polarities() if " " not in term and not term[0].isalnum()}


def lines(key: str) -> list[str]:
    return _file("sentences")[key].strip().splitlines()


def framed_terms() -> tuple[list[str], list[float]]:
    """Made-up sentences that show each term in use, and their polarities."""
    draw, nouns = random.Random(0), _file("sentences")["nouns"].split()
    framed, plain = [], facts()
    for term, polarity in polarities().items():
        framed += [(frame.format(term), polarity) for frame in lines("frames")]
        if term in symbols():
            framed += [(f"{fact.rstrip('.')} {term}", polarity) for fact in draw.sample(plain, FACTS_FOR_A_SYMBOL)]
        if term in _lemmas("adj") and polarity:
            for key, value in (("adjective_frames", polarity), ("negated_frames", _negated(polarity))):
                frames = draw.sample(lines(key), FRAMES_FOR_AN_ADJECTIVE)
                framed += [(frame.format(term, noun=draw.choice(nouns)), value) for frame in frames]
    return [text for text, _ in framed], [value for _, value in framed]


def facts() -> list[str]:
    """Made-up statements that take no side."""
    plain = [term for term, polarity in polarities().items() if not polarity and term in _lemmas("noun")]
    draw, nouns = random.Random(0), [*plain, *_file("sentences")["nouns"].split()]
    frames, people = lines("fact_frames") * FACTS_FOR_A_FRAME, terms("identity", "words")
    return [frame.format(*draw.sample(nouns, 3), who=draw.choice(people)) for frame in frames]


@cache
def _lemmas(part: str) -> set[str]:
    return {line.split(" ", 1)[0] for line in wordnet_file(f"index.{part}").splitlines()}


def _negated(polarity: float) -> float:
    """Negated praise is a complaint, but a negated complaint is only faint praise."""
    return -2 / STRONGEST if polarity > 0 else 1 / STRONGEST
