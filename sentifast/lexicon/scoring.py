"""Matching a lexicon's entries in texts, and adding them up."""

import string
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from sentifast.lexicon import english
from sentifast.lexicon.scope import CLAUSE_MARKS, chunks, find_phrases, flags, governed, occurrences
from sentifast.text import Tokens, encode, fold

NEGATION_REACH = 4  # tokens
NEGATION_FACTOR = -0.75  # "not good" is less bad than "bad"


class Tally(NamedTuple):
    """For each text: its score, its numbers of positive matches, negative matches and words, and Σ|polarity|."""

    score: np.ndarray
    positive: np.ndarray
    negative: np.ndarray
    total: np.ndarray
    strength: np.ndarray


class Matches(NamedTuple):
    """A lexicon's entries by the ids of some tokens."""

    words: dict[int, str]
    phrases: dict[tuple[int, ...], str]


class Matcher:
    """A lexicon's entries by their folded spelling, and those of several tokens by their first."""

    def __init__(self, entries: Mapping[str, float]) -> None:
        self.spellings = {fold(entry): entry for entry in reversed(list(entries))}
        self.spellings.update((entry, entry) for entry in self.spellings.keys() & entries.keys())
        compounds = [entry for entry in self.spellings.values() if not (entry.isascii() and entry.isalpha())]
        self.phrases: dict[str, list[tuple[list[str], str]]] = defaultdict(list)
        for parts, entry in zip(encode(compounds, punctuation=True).to_lists(), compounds, strict=True):
            if len(parts) > 1:
                self.phrases[parts[0]].append((parts, entry))

    def match(self, tokens: Tokens) -> Matches:
        """A token matches its own entry, or else the one that it regularly inflects."""
        spellings, matches = self.spellings, Matches({}, {})
        used = {tokens.words[number]: number for number in np.flatnonzero(tokens.frequencies(1)).tolist()}
        for token, number in used.items():
            if (entry := spellings.get(word := fold(token))) is None and word not in english.STOP_WORDS:
                entry = next((spellings[base] for base, _ in english.base_forms(word) if base in spellings), None)
            if entry is not None:
                matches.words[number] = entry
            for parts, entry in self.phrases.get(token, ()):
                if parts[1] in used and all(part in used for part in parts):
                    matches.phrases[tuple(used[part] for part in parts)] = entry
        return matches

    def used(self, tokens: Tokens) -> set[str]:
        words, phrases = self.match(tokens)
        entries, found = list(phrases.values()), set(words.values())
        for chunk in chunks(tokens):
            found.update(entries[at] for at in set(find_phrases(chunk, list(phrases))[2].tolist()))
        return found


def tally(
    tokens: Tokens, matches: Matches, entries: Mapping[str, float], negations: Iterable[str], but_words: Iterable[str]
) -> Tally:
    polarities = np.zeros(len(tokens.words) + 1)
    polarities[list(matches.words)] = [entries[entry] for entry in matches.words.values()]
    phrase_polarities = np.array([entries[entry] for entry in matches.phrases.values()])
    is_word = ~flags(tokens, string.punctuation) | (polarities != 0)
    affirms, sums = flags(tokens, english.AFFIRMING), []
    for chunk in chunks(tokens):
        values, openers = polarities.take(chunk.ids), occurrences(chunk, negations)
        values[openers] = 0
        if matches.phrases:  # a phrase takes the place of its words, and of a negation among them
            starts, ends, phrases = find_phrases(chunk, list(matches.phrases))
            inside = governed(chunk, starts, ends)
            inside[starts] = True
            values[inside], values[starts], openers = 0, phrase_polarities[phrases], openers[~inside[openers]]
        openers = openers[~affirms[chunk.ids.take(openers + 1, mode="clip")]]
        closers = occurrences(chunk, (*CLAUSE_MARKS, *but_words))
        values[governed(chunk, openers, closers, NEGATION_REACH)] *= NEGATION_FACTOR
        filled = np.flatnonzero(np.diff(chunk.offsets))
        part = np.zeros((5, len(chunk)))
        columns = (values, np.abs(values), values > 0, values < 0, is_word.take(chunk.ids))
        for row, column in zip(part, columns, strict=True):
            row[filled] = np.add.reduceat(column, chunk.offsets[filled])
        sums.append(part)
    balance, size, *counts = np.concatenate(sums, axis=1)
    positive, negative, total = (count.astype(np.int64) for count in counts)
    return Tally(balance / (size + 1), positive, negative, total, size)
