"""A report's tables. The page shows nothing that they do not hold; docs/report.md lists their columns."""

from typing import Any

import numpy as np

from sentifast.analysis.report.dates import Calendar
from sentifast.analysis.report.figures import change_columns, count_pairs, interval, share, share_columns
from sentifast.analysis.report.groups import Groups
from sentifast.analysis.report.mentions import QUOTED_GROUPS, Tallies, Tally
from sentifast.analysis.report.quotes import choose_quotes, read_quotes, tidy
from sentifast.analysis.report.ratings import GivenRatings
from sentifast.analysis.report.survey import BLANK, UNKNOWN, Survey
from sentifast.analysis.sides import LABELS, NEGATIVE, NEUTRAL, POSITIVE
from sentifast.columns import Columns

MIN_TEXTS_TO_RANK = 3  # differently worded ones
MIN_TEXTS_TO_RANK_A_GROUP = 10
LEANING, WEIGHT_WITHOUT_LEANING = 1.25, 0.1  # see `_ranks`
QUOTED_ASPECTS, QUOTED_ASPECTS_OF_A_GROUP = 15, 5  # on each side
N_DISAGREEMENTS, DISAGREEMENT_CHARACTERS = 20, 600
RANK_COLUMNS = {NEGATIVE: "complaint_rank", POSITIVE: "praise_rank"}


def tabulate(survey: Survey, mentions: Tallies) -> dict[str, Columns]:
    names = np.array(list(mentions.terms), object)
    n_texts, eras = len(survey.sides), survey.eras[survey.whole.counted]
    tables = {
        "rows": _rows(survey),
        "shares": Columns(_shares(survey, survey.whole.counted, np.zeros(n_texts, np.int8), 1)),
        "aspects": _aspects(mentions.whole, names),
    }
    quoted: list[tuple[Any, Tally, int, int]] = [(None, mentions.whole, 0, QUOTED_ASPECTS)]
    if survey.groups is not None and mentions.grouped is not None:
        tables["groups"] = _groups(survey, survey.groups)
        tables["group_aspects"] = _aspects(mentions.grouped, names, survey.groups.names)
        for code, name in enumerate(survey.groups.names[:QUOTED_GROUPS]):
            quoted.append((name, mentions.grouped, code, QUOTED_ASPECTS_OF_A_GROUP))
    if survey.calendar is not None:
        tables["trend"] = _trend(survey, survey.calendar)
        listed = [list(names).index(name) for name in tables["aspects"].aspect]
        tables["aspects"] |= change_columns(mentions.complaints_by_era[listed], np.bincount(eras[eras >= 0], None, 2))
    tables["quotes"] = _quotes(survey, names, quoted)
    if survey.ratings is not None:
        tables |= _against_ratings(survey, survey.ratings)
    return tables


def _one_row(**cells: Any) -> Columns:
    return Columns({name: np.array([cell]) for name, cell in cells.items()})


def _in_order(columns: dict[str, np.ndarray], order: np.ndarray) -> Columns:
    return Columns({name: column[order] for name, column in columns.items()})


def _rows(survey: Survey) -> Columns:
    """rows = blank + unknown + copies + texts."""
    counts = np.bincount(survey.sides, minlength=BLANK + 1)
    texts = survey.whole.counted.sum()
    table = _one_row(
        rows=len(survey.sides),
        blank=counts[BLANK],
        unknown=counts[UNKNOWN],
        copies=counts[:UNKNOWN].sum() - texts,
        texts=texts,
        repeats=texts - survey.whole.fresh.sum(),
    )
    if survey.calendar is not None:
        table |= _one_row(undated=(survey.calendar.periods[survey.whole.counted] < 0).sum())
    return table


def _shares(survey: Survey, counted: np.ndarray, groups: np.ndarray, n_groups: int) -> dict[str, np.ndarray]:
    groups, sides = groups[counted], survey.sides[counted]
    columns = share_columns(count_pairs(groups, n_groups, sides, len(LABELS)))
    if survey.calendar is not None:
        eras, is_negative = survey.eras[counted], sides == NEGATIVE
        hits = count_pairs(groups[is_negative], n_groups, eras[is_negative], 2)
        columns |= change_columns(hits, count_pairs(groups, n_groups, eras, 2))
    return columns


def _groups(survey: Survey, groups: Groups) -> Columns:
    """The surest complaints come first: a group ranks by the least that its negative share may be."""
    columns = {"group": groups.names, **_shares(survey, survey.grouped.counted, groups.codes, len(groups.names))}
    is_small = columns["texts"] < MIN_TEXTS_TO_RANK_A_GROUP
    return _in_order(
        columns, np.lexsort((-columns["texts"], np.where(is_small, 0, -columns["negative_low"]), is_small))
    )


def _trend(survey: Survey, calendar: Calendar) -> Columns:
    counted = survey.whole.counted
    counts = count_pairs(calendar.periods[counted], len(calendar.starts), survey.sides[counted], len(LABELS))
    return _in_order(
        {"start": calendar.starts.astype(str).astype(object), **share_columns(counts)}, counts.sum(axis=1) > 0
    )


def _ranks(tally: Tally, side: int, groups: slice = slice(None)) -> np.ndarray:
    """Each aspect's place in its group by its texts on one side, from 1, or 0 if it has too few to be ranked.

    By counts alone, the subject of all the reviews would lead both lists. So an aspect counts in full only on a side
    that it leans to: one that has most of its opinions, or a clearly larger share of them than is usual in the group.
    """
    counts, opposed = tally.by_side[groups, :, side], tally.by_side[groups, :, POSITIVE + NEGATIVE - side]
    opinions = counts + opposed
    usual = share(counts.sum(axis=1, keepdims=True), opinions.sum(axis=1, keepdims=True))
    leans = (counts >= opposed) | (counts >= LEANING * usual * opinions)
    is_ranked = tally.wordings[groups, :, side] >= MIN_TEXTS_TO_RANK
    places = np.lexsort((opposed, -counts * np.where(leans, 1, WEIGHT_WITHOUT_LEANING), ~is_ranked)).argsort() + 1
    return np.where(is_ranked, places, 0)


def _aspects(tally: Tally, names: np.ndarray, group_names: np.ndarray | None = None) -> Columns:
    cells = groups, aspects = np.nonzero(tally.texts)
    columns = {} if group_names is None else {"group": group_names[groups]}
    columns |= {"aspect": names[aspects], "texts": tally.texts[cells]}
    columns |= dict(zip(LABELS, tally.by_side[cells].T, strict=True))
    for side, name in RANK_COLUMNS.items():
        ranks = _ranks(tally, side)[cells]
        columns[name] = np.where(ranks > 0, ranks.astype(object), np.array(None))
    return _in_order(columns, np.lexsort((-columns["texts"], groups)))


def _quotes(survey: Survey, names: np.ndarray, quoted: list[tuple[Any, Tally, int, int]]) -> Columns:
    """`quoted` has each group's name, its tally, its place in that, and how many of its aspects get quotes."""
    wanted = []
    for group, tally, code, n_aspects in quoted:
        for side in RANK_COLUMNS:
            ranks = _ranks(tally, side, slice(code, code + 1))[0]
            for aspect in [aspect for aspect in ranks.argsort() if 0 < ranks[aspect] <= n_aspects]:
                wanted.append((group, names[aspect], LABELS[side], tally.candidates(code, aspect, side)))
    words = read_quotes(survey.corpus, np.concatenate([item[-1] for item in wanted])) if wanted else {}
    used: dict[Any, set[str]] = {}
    records = [
        (group, aspect, label, row, quote)
        for group, aspect, label, candidates in wanted
        for row, quote in choose_quotes(candidates, words, used.setdefault(group, set()))
    ]
    cells = np.array(records, object).reshape(-1, 5)
    table = Columns(zip(("group", "aspect", "label", "row", "quote"), cells.T, strict=True))
    table["row"] = table.row.astype(np.int64)
    return table


def _against_ratings(survey: Survey, ratings: GivenRatings) -> dict[str, Columns]:
    counted = survey.whole.counted
    counts = count_pairs(ratings.levels[counted], len(ratings.names), survey.sides[counted], len(LABELS))
    # 1 where the model is on the rating's side, 0 where it is neutral, and -1 where it is on the other.
    verdicts = ratings.sides * (survey.sides - NEUTRAL)
    is_compared = counted & (ratings.sides != 0)
    opposite, neutral, same = np.bincount(verdicts[is_compared] + 1, minlength=3)
    compared = opposite + neutral + same
    low, high = interval(same, compared)
    agreement = _one_row(
        texts=compared,
        same=same,
        neutral=neutral,
        opposite=opposite,
        same_share=share(same, compared),
        same_low=low,
        same_high=high,
    )
    rows = np.flatnonzero(is_compared & survey.whole.fresh & (verdicts < 0))
    agreements = survey.scores[rows] * ratings.polarities[rows]
    least_first = np.argsort(agreements, kind="stable")
    rows = rows[least_first[:N_DISAGREEMENTS]]
    texts = {row: tidy(text, DISAGREEMENT_CHARACTERS) for row, text in survey.corpus.texts_at(rows)}
    disagreements = Columns(
        row=rows,
        rating=ratings.names[ratings.levels[rows]],
        label=np.array(LABELS, object)[survey.sides[rows]],
        score=survey.scores[rows].astype(float),
        text=np.array([texts[row] for row in rows.tolist()], object),
    )
    by_rating = _in_order({"rating": ratings.names, **share_columns(counts)}, counts.sum(axis=1) > 0)
    return {"agreement": agreement, "ratings": by_rating, "disagreements": disagreements}
