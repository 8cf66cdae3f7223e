"""The few sentences that a reader in a hurry should get."""

from datetime import date
from typing import Any, NamedTuple

import numpy as np

from sentifast.analysis.report.figures import interval
from sentifast.analysis.report.quotes import tidy
from sentifast.analysis.report.tabulation import MIN_TEXTS_TO_RANK_A_GROUP
from sentifast.columns import Columns

N_NAMED = 3  # aspects or groups in a sentence
NAME_CHARACTERS = 60
Record = dict[str, Any]


class Finding(NamedTuple):
    topic: str
    text: str
    tone: str  # "negative", "neutral" or "positive"


def records(table: Columns, rows: Any = slice(None)) -> list[Record]:
    """A table's rows, with None for NaN."""
    columns = [[None if cell != cell else cell for cell in column[rows].tolist()] for column in table.values()]
    return [dict(zip(table, cells, strict=True)) for cells in zip(*columns, strict=True)]


def ranked(aspects: list[Record], rank: str) -> list[Record]:
    return sorted((aspect for aspect in aspects if aspect[rank]), key=lambda aspect: aspect[rank])


def percent(share: float | None) -> str:
    if share is None:
        return "–"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.995 <= share < 1 else f"{share:.0%}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def short(name: Any) -> str:
    return tidy(str(name), NAME_CHARACTERS)


def period_name(start: str, unit: str = "day") -> str:
    day = date.fromisoformat(start)
    return {"year": f"{day.year}", "month": f"{day:%b} {day.year}"}.get(unit, f"{day.day} {day:%b} {day.year}")


def _listing(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"{', '.join(parts[:-1])} and {parts[-1]}"


def findings(tables: dict[str, Columns], about: dict[str, str]) -> list[Finding]:
    (shares,), aspects = records(tables["shares"]), records(tables["aspects"])
    if not shares["texts"]:
        return [Finding("Overall", "No row has a text that the model can read.", "neutral")]
    parts = [f"{percent(shares[f'{side}_share'])} {side}" for side in ("negative", "neutral", "positive")]
    overall, (rows,) = f"{plural(shares['texts'], 'text')}: {_listing(parts)}.", records(tables["rows"])
    if left_out := [f"{rows[kind]:,} {kind}" for kind in ("blank", "unknown", "copies") if rows[kind]]:
        overall += f" Rows left out: {_listing(left_out)}."
    found = [Finding("Overall", overall, "neutral")]
    for topic, rank, side in (("Complaints", "complaint_rank", "negative"), ("Praise", "praise_rank", "positive")):
        if leaders := ranked(aspects, rank)[:N_NAMED]:
            named = [f"{short(aspect['aspect'])} ({aspect[side]:,})" for aspect in leaders]
            named[0] = named[0].removesuffix(")") + " texts)"
            found.append(Finding(topic, f"Mainly {_listing(named)}.", side))
    if "aspects" in about:
        found.append(Finding("Aspects", about["aspects"], "neutral"))
    if "groups" in tables and len(tables["groups"].group) > 1:
        found.append(_about_groups(tables, shares))
    if "recent_since" in about:
        found.append(_about_change(shares, aspects, period_name(about["recent_since"], about["period"])))
    return found


def _about_groups(tables: dict[str, Columns], shares: Record) -> Finding:
    groups = tables["groups"]
    is_large = groups.texts >= MIN_TEXTS_TO_RANK_A_GROUP
    low, _ = interval(groups.negative, groups.texts, int(is_large.sum()))
    worst = records(groups, np.flatnonzero(is_large & (low > shares["negative_share"]))[:N_NAMED])
    if not worst:
        return Finding("Groups", "None is clearly more negative than the whole.", "neutral")
    named = [f"{short(group['group'])} ({percent(group['negative_share'])})" for group in worst]
    text = f"Clearly more negative: {_listing(named)}."
    its_aspects = records(tables["group_aspects"], tables["group_aspects"].group == worst[0]["group"])
    if complaints := [short(aspect["aspect"]) for aspect in ranked(its_aspects, "complaint_rank")[:N_NAMED]]:
        text += f" {'Its' if len(worst) == 1 else 'The first one’s'} main complaints: {', '.join(complaints)}."
    return Finding("Groups", text, "negative")


def _about_change(shares: Record, aspects: list[Record], since: str) -> Finding:
    figures = (
        f"{percent(shares['negative_recent'])} negative since {since}, against {percent(shares['negative_earlier'])}"
    )
    verdict, tone = {
        "worse": ("Getting worse", "negative"),
        "better": ("Getting better", "positive"),
        "unclear": ("No clear change", "neutral"),
    }[shares["change"]]
    text = f"{verdict}: {figures} before."
    if rising := [aspect for aspect in ranked(aspects, "complaint_rank") if aspect["change"] == "worse"][:N_NAMED]:
        text += f" Complaints about {_listing([short(aspect['aspect']) for aspect in rising])} are rising."
    return Finding("Trend", text, tone)
