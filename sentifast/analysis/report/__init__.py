"""One page that says what people praise and complain about, in each group and over time."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

lazy import pyarrow as pa

from sentifast.analysis.report.corpus import Corpus
from sentifast.analysis.report.dates import Calendar
from sentifast.analysis.report.groups import Groups
from sentifast.analysis.report.mentions import count_mentions
from sentifast.analysis.report.ratings import GivenRatings
from sentifast.analysis.report.result import Report
from sentifast.analysis.report.survey import Survey
from sentifast.analysis.report.tabulation import tabulate

__all__ = ["Report", "report", "report_batches"]

NAME_THE_ASPECTS = "They can be found only in English. For these texts, name them with aspects= or --aspect."


def report(
    texts: Any,
    by: Any = None,
    dates: Any = None,
    ratings: Any = None,
    aspects: Any = None,
    model: Any = None,
    *,
    date_order: str | None = None,
    rating_range: tuple[float, float] | None = None,
    title: str | None = None,
    model_name: str | None = None,
    n_threads: int | None = None,
) -> Report:
    """Sum up texts for a reader. `save("report.html")` writes the page, and a notebook displays it.

    `by`, `dates` and `ratings` are columns with a value for each text: its group, such as a product, when it was
    written, and its author's rating. `aspects` and `model` are those of `sentifast.aspects`.
    `date_order` is "dmy", "mdy" or "ymd", for dates such as 03/04/2024 that do not tell it themselves.
    `rating_range` is the worst and the best possible rating, if they are not a usual pair such as 1 and 5.
    """
    corpus = texts if isinstance(texts, Corpus) else Corpus.of(texts)
    if not len(corpus):
        raise ValueError("there are no texts to report on")
    groups = None if by is None else Groups.of(by, len(corpus))
    calendar = None if dates is None else Calendar.of(dates, len(corpus), date_order)
    given = None if ratings is None else GivenRatings.of(ratings, len(corpus), rating_range)
    survey = Survey.of(corpus, groups, calendar, given, model, n_threads)
    mentions = count_mentions(survey, aspects, model, n_threads)
    about = {"title": title or "What people say", "model": model_name or _describe(model)}
    if mentions.need_names:
        about["aspects"] = NAME_THE_ASPECTS
    if calendar is not None:
        about |= calendar.describe()
    if given is not None:
        about |= given.describe()
    return Report(tabulate(survey, mentions), about, mentions.terms)


def report_batches(
    batches: Iterable[Mapping[str, Any]], aspects: Any = None, model: Any = None, **options: Any
) -> Report:
    """`report` for more texts than fit in memory. They are read once, and wait in a temporary file.

    Each batch maps "texts", and any of "by", "dates" and "ratings", to an Arrow array.
    """
    others: dict[str, list[Any]] = {}

    def texts() -> Iterator[Any]:
        for batch in batches:
            for name in batch.keys() - {"texts"}:
                others.setdefault(name, []).append(batch[name])
            yield batch["texts"]

    corpus = Corpus.on_disk(texts())
    columns = {name: pa.chunked_array(chunks) for name, chunks in others.items()}
    return report(corpus, aspects=aspects, model=model, **columns, **options)


def _describe(model: Any) -> str:
    if model is None:
        return "sentifast's ready English model"
    return f"a lexicon of {len(model):,} words" if isinstance(model, Mapping) else "a classifier of your choice"
