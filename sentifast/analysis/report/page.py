"""Fill the page's template from the tables. Jinja escapes every value, so users' text stays text."""

import re
from functools import cache
from typing import Any

import numpy as np
lazy import jinja2

from sentifast.analysis.report.chart import MIN_TEXTS_TO_PLOT, trend_chart
from sentifast.analysis.report.findings import Record, findings, percent, period_name, plural, ranked, records, short
from sentifast.analysis.report.tabulation import (
    MIN_TEXTS_TO_RANK,
    MIN_TEXTS_TO_RANK_A_GROUP,
    QUOTED_ASPECTS,
    QUOTED_ASPECTS_OF_A_GROUP,
)
from sentifast.columns import Columns
from sentifast.version import __version__

# These keep the page under 2 MB. The tables hold the rest.
MAX_GROUPS_SHOWN = 300
MAX_PERIODS_SHOWN = 60
RANKS = {"negative": "complaint_rank", "positive": "praise_rank"}


@cache
def _template() -> Any:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": percent, "plural": plural, "short": short, "period": period_name}
    environment.filters["number"] = "{:,}".format
    return environment.get_template("page.html")


class _Rankings:
    """Each group's complaints and praise, with their quotes."""

    def __init__(self, quotes: Columns, terms: dict[str, tuple[str, ...]]) -> None:
        self._quotes: dict[tuple[Any, str, str], list[list[str]]] = {}
        for quote in records(quotes):
            key = quote["group"], quote["aspect"], quote["label"]
            self._quotes.setdefault(key, []).append(_split_at_terms(quote["quote"], terms[quote["aspect"]]))

    def of(self, aspects: list[Record], group: Any, length: int) -> dict[str, list[Record]]:
        return {
            side: [
                aspect | {"quotes": self._quotes.get((group, aspect["aspect"], side), [])}
                for aspect in ranked(aspects, rank)[:length]
            ]
            for side, rank in RANKS.items()
        }


def _split_at_terms(quote: str, terms: tuple[str, ...]) -> list[str]:
    """Pieces of which every second one names the aspect."""
    choices = "|".join(re.escape(term) for term in sorted(terms, key=len, reverse=True))
    return re.split(rf"(?<!\w)((?:{choices})s?)(?!\w)", quote, flags=re.IGNORECASE)


def _groups(tables: dict[str, Columns], rankings: _Rankings) -> list[Record]:
    """The largest groups, in the order of their table."""
    largest = np.sort(np.argsort(-tables["groups"].texts, kind="stable")[:MAX_GROUPS_SHOWN])
    groups, table = records(tables["groups"], largest), tables["group_aspects"]
    aspects: dict[str, list[Record]] = {group["group"]: [] for group in groups}
    for aspect in records(table, np.array([name in aspects for name in table.group], bool)):
        aspects[aspect["group"]].append(aspect)
    for group in groups:
        group["rankings"] = rankings.of(aspects[group["group"]], group["group"], QUOTED_ASPECTS_OF_A_GROUP)
    return groups


def render(tables: dict[str, Columns], about: dict[str, str], terms: dict[str, tuple[str, ...]]) -> str:
    rankings = _Rankings(tables["quotes"], terms)
    has_trend, has_ratings = "period" in about, "ratings" in tables and len(tables["ratings"].texts)
    return _template().render(
        about=about,
        version=__version__,
        findings=findings(tables, about)[1:],  # the first is the shares, which the page draws
        rows=records(tables["rows"])[0],
        shares=records(tables["shares"])[0],
        rankings=rankings.of(records(tables["aspects"]), None, QUOTED_ASPECTS),
        groups=_groups(tables, rankings) if "groups" in tables else [],
        n_groups=len(tables["groups"].group) if "groups" in tables else 0,
        periods=records(tables["trend"], slice(-MAX_PERIODS_SHOWN, None)) if has_trend else [],
        chart=trend_chart(tables["trend"], about["period"]) if has_trend else None,
        agreement=records(tables["agreement"])[0] if has_ratings else None,
        ratings=records(tables["ratings"]) if has_ratings else [],
        disagreements=records(tables["disagreements"]) if has_ratings else [],
        min_texts={"aspect": MIN_TEXTS_TO_RANK, "group": MIN_TEXTS_TO_RANK_A_GROUP, "period": MIN_TEXTS_TO_PLOT},
    )
