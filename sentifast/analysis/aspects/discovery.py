"""Find the things that English texts are about: nouns that are far commoner in them than in English at large."""

from collections import defaultdict
from typing import Any

import numpy as np

from sentifast.analysis.aspects.terms import singulars
from sentifast.analysis.sides import sides_of
from sentifast.arguments import check_number
from sentifast.english import english
from sentifast.text import ENGLISH, Tokens, encode, fill_missing

MAX_TEXTS = 20_000  # an even sample of this size shows the same topics as all the texts
LEAST_ENGLISH = 0.5  # the share of texts that the ready model must know
DETERMINERS = ("the", "my", "our", "their", "its", "this", "these")
MOSTLY_NOUN = 0.7  # such a word needs no determiner to show that it is a thing
LEAST_DETERMINED = 0.25  # of the uses of any other word, the share that must follow one
RAREST = 10.0  # uses in a million words; anything rarer is as telling as this
LEAST_BOND = 0.15  # the share of its rarer word's uses that a pair must take to be a thing of its own
LEAST_TEXTS_OF_PAIR = 3


def find_aspects(texts: Any, model: Any = None, n: int = 30, n_threads: int | None = None) -> dict[str, list[str]]:
    """Up to `n` things that the texts are about, the most telling first, each with the terms that name it."""
    check_number("n", n, 1, integer=True)
    sample = _sample(fill_missing(texts)[0], n_threads)
    scores = english().model.score(sample, n_threads)
    n_written = np.count_nonzero(scores.n_tokens)
    if "not" not in sides_of(model).language.negations or scores.is_known.sum() < LEAST_ENGLISH * n_written:
        raise ValueError("aspects can be found only in English; for these texts or this model, name the aspects")
    if not n_written:
        return {}
    things, names = _things(sample)
    rows = np.repeat(np.arange(len(sample)), np.diff(sample.offsets))
    found = {**_single_nouns(things, names, rows), **_noun_pairs(things, names, rows)}
    return {name: [name] for name in sorted(found, key=lambda name: (-found[name], name))[:n]}


def _sample(texts: Any, n_threads: int | None) -> Tokens:
    rows = np.linspace(0, len(texts) - 1, min(len(texts), MAX_TEXTS)).astype(int)
    if isinstance(texts, Tokens):
        return texts.take(rows)
    return encode([texts[row] for row in rows.tolist()], punctuation=True, n_threads=n_threads)


def _things(tokens: Tokens) -> tuple[np.ndarray, list[str]]:
    """For each token the number of the thing that it names, or -1; and the things, in the singular."""
    ready, counts = english(), tokens.frequencies(1)
    is_determiner = np.isin(tokens.ids[:-1], [tokens.words.find(word) for word in DETERMINERS])
    determined = np.bincount(tokens.ids[1:][is_determiner], minlength=len(counts))

    forms = defaultdict(list)
    for word_id in np.flatnonzero(counts).tolist():
        word = tokens.words[word_id]
        if len(word) > 1 and word.removesuffix("'s").isalpha() and word not in ENGLISH.light_words:
            forms[_singular(word)].append(word_id)

    names: list[str] = []
    thing_of_word = np.full(len(counts) + 1, -1)
    for name, ids in forms.items():
        noun_share = abs(ready.noun_shares.get(name, 0))
        may_be_noun = noun_share > 0 or name not in ready.frequencies  # a new word, such as a product's name
        if noun_share >= MOSTLY_NOUN or (may_be_noun and determined[ids].sum() >= LEAST_DETERMINED * counts[ids].sum()):
            thing_of_word[ids] = len(names)
            names.append(name)
    return thing_of_word[tokens.ids], names


def _singular(word: str) -> str:
    """The noun that a word inflects, or else the word: "news" is no plural of "new"."""
    nouns = english().noun_shares
    return next((base for base in singulars(word, ENGLISH) if base in nouns), word.removesuffix("'s"))


def _is_vague(noun: str) -> bool:
    return english().noun_shares.get(noun, 0) < 0


def _count_texts(items: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct items, and how many texts hold each."""
    return np.unique(np.unique(items * (rows[-1] + 1) + rows) // (rows[-1] + 1), return_counts=True)


def _merit(n_texts: int, n_tokens: int, usual_frequency: float) -> float:
    return n_texts * float(np.log(n_texts * 1e6 / n_tokens / max(usual_frequency, RAREST)))


def _single_nouns(things: np.ndarray, names: list[str], rows: np.ndarray) -> dict[str, float]:
    at, merits = np.flatnonzero(things >= 0), {}
    for thing, n_texts in zip(*_count_texts(things[at], rows[at]), strict=True) if len(at) else ():
        merits[names[thing]] = _merit(n_texts, len(things), english().frequencies.get(names[thing], 0))
    return {name: merit for name, merit in merits.items() if merit > 0 and not _is_vague(name)}


def _noun_pairs(things: np.ndarray, names: list[str], rows: np.ndarray) -> dict[str, float]:
    """Pairs such as "battery life", whose words stand together far more often than by chance."""
    at, merits = np.flatnonzero((things[:-1] >= 0) & (things[1:] >= 0) & (rows[:-1] == rows[1:])), {}
    uses = np.bincount(things[things >= 0])
    pairs = things[at] * len(names) + things[at + 1]
    for pair, n_texts in zip(*_count_texts(pairs, rows[at]), strict=True) if len(at) else ():
        first, second = divmod(pair, len(names))
        is_bound = n_texts >= max(LEAST_TEXTS_OF_PAIR, LEAST_BOND * min(uses[first], uses[second]))
        if is_bound and not _is_vague(names[first]):
            merits[f"{names[first]} {names[second]}"] = _merit(n_texts, len(things), RAREST)
    return merits
