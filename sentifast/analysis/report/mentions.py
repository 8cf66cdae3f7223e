"""The second pass over the texts: how many praise and blame each aspect, and the most telling quotes."""

from bisect import bisect_left, bisect_right
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from sentifast.analysis.aspects import aspects, find_aspects
from sentifast.analysis.aspects.terms import as_groups
from sentifast.analysis.report.figures import count_pairs
from sentifast.analysis.report.survey import UNKNOWN, Scope, Survey, side_codes
from sentifast.analysis.sides import LABELS, NEGATIVE, NEUTRAL, POSITIVE
from sentifast.runtime import require_memory

SAMPLE_TEXTS, SAMPLE_CHARACTERS = 10_000, 1_000_000  # in which the aspects are found
N_ASPECTS, N_ASPECTS_OF_A_GROUP = 50, 15
SEARCHED_GROUPS, MIN_TEXTS_TO_SEARCH = 20, 50  # the largest, with that many texts in the sample
CELL_BYTES = 80  # for one aspect of one group, with the sorting of its ranks
QUOTED_GROUPS = 40  # the largest
N_CANDIDATES = 6  # quotes kept for each aspect and side, since some turn out to be alike
QUOTE_CHARACTERS = (0, 30, 90, 240)  # a quote's merit rises between the first two lengths, and falls between the last
MERIT_STEPS = 1 << 12  # merits are whole numbers below this, so that one sort orders by key and merit

# `key` numbers a mention's group, aspect and side together.
MENTION = np.dtype([(name, np.int64) for name in ("row", "aspect", "side", "start", "end", "merit", "key")])


class Tally:
    """Counts of texts and candidates for quotes, for each group and aspect."""

    def __init__(self, scope: Scope, groups: np.ndarray, n_groups: int, n_aspects: int) -> None:
        require_memory(CELL_BYTES * n_groups * n_aspects, f"A report on {n_aspects:,} aspects in {n_groups:,} groups")
        self._scope, self._groups = scope, groups
        self.texts = np.zeros((n_groups, n_aspects), np.int32)
        self.by_side = np.zeros((n_groups, n_aspects, len(LABELS)), np.int32)
        self.wordings = np.zeros_like(self.by_side)  # the same, with texts of the same words counted once
        self._quotes = [np.empty(0, MENTION)]  # the best so far, and then the challengers from each later batch
        self._merit_to_beat = np.full(min(n_groups, QUOTED_GROUPS) * n_aspects * len(LABELS), -1)

    def add(self, mentions: np.ndarray) -> None:
        """`mentions` are sorted by row and aspect, and hold each side of those at most once."""
        mentions = mentions.compress(self._scope.counted[mentions["row"]])
        rows, topics = mentions["row"], mentions["aspect"]
        cells = self._groups[rows].astype(np.int64) * self.texts.shape[1] + topics
        mentions["key"] = keys = cells * len(LABELS) + mentions["side"]
        is_fresh, one = self._scope.fresh[rows], np.int32(1)
        np.add.at(self.texts.ravel(), cells[_run_starts(rows, topics)], one)
        np.add.at(self.by_side.ravel(), keys, one)
        np.add.at(self.wordings.ravel(), keys[is_fresh], one)

        quotable = mentions.compress(is_fresh & (mentions["side"] != NEUTRAL) & (keys < len(self._merit_to_beat)))
        self._quotes.append(quotable.compress(quotable["merit"] > self._merit_to_beat[quotable["key"]]))
        if sum(map(len, self._quotes[1:])) > len(self._quotes[0]):
            self._keep_best()

    def _keep_best(self) -> None:
        pool = np.concatenate(self._quotes)
        pool = pool.take(_best_first(pool["key"], pool["merit"]))
        places = np.arange(len(pool)) - pool["key"].searchsorted(pool["key"])
        self._quotes, last = [pool.compress(places < N_CANDIDATES)], pool.compress(places == N_CANDIDATES - 1)
        self._merit_to_beat[last["key"]] = last["merit"]

    def candidates(self, group: int, aspect: int, side: int) -> np.ndarray:
        """The best first."""
        if len(self._quotes) > 1:
            self._keep_best()
        quotes, key = self._quotes[0], np.ravel_multi_index((group, aspect, side), self.by_side.shape)
        return quotes[bisect_left(quotes["key"], key) : bisect_right(quotes["key"], key)]


class Tallies(NamedTuple):
    terms: dict[str, tuple[str, ...]]  # for each aspect
    whole: Tally  # with a single group
    grouped: Tally | None
    complaints_by_era: np.ndarray  # (aspects, 2): earlier and recent
    need_names: bool  # aspects cannot be found in this language


def count_mentions(survey: Survey, named: Any, model: Any, n_threads: int | None) -> Tallies:
    """`named` is the user's aspects, or None to find them."""
    need_names = False
    try:
        terms = dict(as_groups(_find_aspects(survey, model, n_threads) if named is None else named))
    except ValueError:  # the texts are not English
        if named is not None or model is None:  # the English model's other figures would mean nothing either
            raise
        terms, need_names = {}, True
    codes, groups, eras = {name: code for code, name in enumerate(terms)}, survey.groups, survey.eras
    whole = Tally(survey.whole, np.zeros(len(survey.sides), np.int8), 1, len(terms))
    grouped = None if groups is None else Tally(survey.grouped, groups.codes, len(groups.names), len(terms))
    complaints_by_era = np.zeros((len(terms), 2), np.int64)
    rated_sides = np.zeros_like(survey.sides) if survey.ratings is None else survey.ratings.sides

    def read(first_row: int, batch: Any, threads: int) -> np.ndarray:
        found = aspects(batch, terms, model, n_threads=threads)
        mentions = np.zeros(len(found.row), MENTION)
        mentions["row"], mentions["start"], mentions["end"] = found.row + first_row, found.start, found.end
        mentions["aspect"] = np.fromiter(map(codes.__getitem__, found.aspect.tolist()), np.int32, len(mentions))
        mentions["side"] = np.where((sides := side_codes(found.label)) < len(LABELS), sides, NEUTRAL)
        mentions["merit"] = _merits(mentions, found.score, survey.sides, rated_sides)
        return _best_of_each_text(mentions, len(terms))

    for mentions in survey.corpus.map(read, model, n_threads) if terms else ():
        whole.add(mentions)
        if grouped is not None:
            grouped.add(mentions)
        rows = mentions["row"]
        is_complaint = (mentions["side"] == NEGATIVE) & survey.whole.counted[rows]
        complaints_by_era += count_pairs(mentions["aspect"][is_complaint], len(terms), eras[rows[is_complaint]], 2)
    return Tallies(terms, whole, grouped, complaints_by_era, need_names)


def _find_aspects(survey: Survey, model: Any, n_threads: int | None) -> dict[str, list[str]]:
    """From a sample of all the different texts, since a file's first rows may be about one product."""
    if not survey.whole.fresh.any():
        return {}
    # Without the unknown texts, a file in another language would pass for a short one in English.
    rows = np.flatnonzero(survey.whole.fresh | (survey.sides == UNKNOWN))
    rows = np.random.default_rng(0).permutation(rows)[:SAMPLE_TEXTS]
    pilot = [len(text) for _, text in survey.corpus.texts_at(rows[:100])]
    rows = rows[: 1 + SAMPLE_CHARACTERS * len(pilot) // max(sum(pilot), 1)]
    rows, sample = np.sort(rows), np.array([text for _, text in survey.corpus.texts_at(rows)], object)
    found = find_aspects(sample, model, N_ASPECTS, n_threads)
    if survey.groups is None or len(survey.groups.names) == 1:
        return found
    # One camera's viewfinder may be too rare to stand out among all the products.
    for group in range(SEARCHED_GROUPS):
        if len(own := sample[survey.groups.codes[rows] == group]) >= MIN_TEXTS_TO_SEARCH:
            taken = set().union(*found.values())
            with suppress(ValueError):  # this group's texts are not English
                more = find_aspects(own, model, N_ASPECTS_OF_A_GROUP, n_threads)
                found |= {name: terms for name, terms in more.items() if taken.isdisjoint(terms)}
    return found


def _merits(mentions: np.ndarray, scores: np.ndarray, text_sides: np.ndarray, rated_sides: np.ndarray) -> np.ndarray:
    """A telling quote is strongly worded, long enough to say why, and not gainsaid by its review or rating."""
    rows, signs = mentions["row"], mentions["side"] - NEUTRAL
    other_side = np.where(signs < 0, POSITIVE, NEGATIVE)
    fit = np.interp(mentions["end"] - mentions["start"], QUOTE_CHARACTERS, (0, 1, 1, 0))
    virtues = np.nan_to_num(abs(scores)), fit, text_sides[rows] != other_side, rated_sides[rows] != -signs
    return sum(virtues, np.zeros(len(rows))) / len(virtues) * (MERIT_STEPS - 1)


def _best_of_each_text(mentions: np.ndarray, n_aspects: int) -> np.ndarray:
    """A text that praises the screen twice is one text in its praise."""
    keys = (mentions["row"] * n_aspects + mentions["aspect"]) * len(LABELS) + mentions["side"]
    order = _best_first(keys, mentions["merit"])
    return mentions.take(order[_run_starts(keys[order])])


def _best_first(keys: np.ndarray, merits: np.ndarray) -> np.ndarray:
    return np.argsort(keys * MERIT_STEPS - merits, kind="stable")


def _run_starts(*columns: np.ndarray) -> np.ndarray:
    """Which rows differ from the one before in any column."""
    return np.logical_or.reduce([np.diff(column, prepend=-1) != 0 for column in columns])
