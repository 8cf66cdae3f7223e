import csv
import json
from html.parser import HTMLParser

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import binomtest

import sentifast as sf
from sentifast.analysis.report import corpus, report_batches
from sentifast.analysis.report.figures import change_columns, interval
from sentifast.analysis.report.ratings import GivenRatings

LEXICON = sf.Lexicon({"great": 1, "awful": -1})
ASPECTS = ["battery", "screen", "cable"]
MARKUP = '<script>alert("x")</script><img src=x onerror=alert(1)>{{ 7 * 7 }}'


def reviews(n=400):
    """The screen is praised throughout. The battery of the phone fails in the last quarter."""
    rows = []
    for number in range(n):
        product, is_late = ("phone", "tablet")[number % 2], number >= 0.75 * n
        fails = product == "phone" and (is_late or number % 20 == 0)
        text = f"The battery is awful in unit {number}." if fails else f"The screen is great in unit {number}."
        rows.append(
            (
                text,
                product,
                str(np.datetime64("2023-01-01") + np.timedelta64(number * 365 // n, "D")),
                1 if fails else 5,
            )
        )
    return dict(zip(("texts", "by", "dates", "ratings"), map(list, zip(*rows, strict=True)), strict=True))


def report(texts, **options):
    return sf.report(texts, **{"aspects": ASPECTS, "model": LEXICON, **options})


def tables(result):
    return json.loads(result.to_json())


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_the_findings_are_those_put_in():
    result = report(**reviews())
    found = tables(result)
    assert (found["shares"][0]["negative"], found["shares"][0]["positive"]) == (65, 335)
    ranks = {row["aspect"]: (row["complaint_rank"], row["praise_rank"], row["change"]) for row in found["aspects"]}
    assert ranks == {"battery": (1, None, "worse"), "screen": (None, 1, "unclear")}
    groups = [(row["group"], row["negative"], row["change"]) for row in found["groups"]]
    assert groups == [("phone", 65, "worse"), ("tablet", 0, "unclear")]
    assert [row["start"] for row in found["trend"]] == [f"2023-{month:02}-01" for month in range(1, 13)]
    assert found["agreement"][0]["same_share"] == 1
    assert "Getting worse" in str(result) and "Complaints about battery are rising" in Page(result.to_html()).text


def test_the_ready_model_finds_the_aspects_itself():
    result = sf.report(reviews()["texts"])
    assert "battery" in result.tables["aspects"].aspect[result.tables["aspects"].complaint_rank == 1]
    assert "ready English model" in result.to_html()


def test_counts_agree_with_analyze_and_aspects_however_the_texts_are_batched(monkeypatch):
    random = np.random.default_rng(0)
    clauses = [f"the {thing} is {word}" for thing in ASPECTS for word in ("great", "awful", "here")]
    texts = [". ".join(random.choice(clauses, 3)) + f". Order {row}" for row in range(300)]
    by = random.choice(["a", "b", "c"], 300)
    whole = tables(report(texts, by=by))
    mentions, labels = sf.aspects(texts, ASPECTS, LEXICON), sf.analyze(texts, LEXICON).label
    for row in whole["groups"]:
        assert row["negative"] == ((by == row["group"]) & (labels == "negative")).sum()
    is_read = np.not_equal(labels, None)[mentions.row]
    for row in whole["group_aspects"]:
        here = is_read & (mentions.aspect == row["aspect"]) & (by[mentions.row] == row["group"])
        assert row["texts"] == len(set(mentions.row[here]))
        assert row["positive"] == len(set(mentions.row[here & (mentions.label == "positive")]))
    assert whole["quotes"] and all(row["quote"] in texts[row["row"]] for row in whole["quotes"])
    monkeypatch.setattr(corpus, "BATCH_ROWS", 37)
    assert tables(report(texts, by=by)) == whole


def test_every_container_gives_the_same_report():
    pd, pl, dd = (pytest.importorskip(name) for name in ("pandas", "polars", "dask.dataframe"))
    columns = reviews(60)
    for column in columns.values():
        column[list(columns.values()).index(column)] = None
    expected = tables(report(**columns))
    containers = [
        iter,
        tuple,
        pl.Series,
        lambda cells: np.array(cells, object),
        lambda cells: pd.Series(cells, index=range(60, 0, -1)),
        lambda cells: pa.chunked_array([cells[:7], cells[7:]]).dictionary_encode(),
        lambda cells: dd.from_pandas(pd.Series(cells), 3),
    ]
    for container in containers:
        assert tables(report(**{name: container(cells) for name, cells in columns.items()})) == expected
    batches = ({name: pa.array(cells[at : at + 25]) for name, cells in columns.items()} for at in (0, 25, 50))
    assert tables(report_batches(batches, ASPECTS, LEXICON)) == expected


def test_blank_unknown_and_copied_rows_are_counted_and_left_out():
    texts = ["The screen is really great", "the screen is REALLY great!", "", None, " ", "спасибо", "Great", "Great"]
    (rows,) = tables(report(texts, model=None))["rows"]
    assert rows == {"rows": 8, "blank": 3, "unknown": 1, "copies": 1, "texts": 3, "repeats": 1}
    assert "3 blank" in Page(report(texts).to_html()).text


def test_a_file_given_twice_is_no_surer():
    once, twice = tables(report(**reviews())), tables(report(**{name: 2 * c for name, c in reviews().items()}))
    assert twice.pop("rows")[0]["copies"] == 400
    assert twice.items() <= once.items()


def test_a_review_of_two_products_counts_for_each_and_once_in_all():
    found = tables(report(["The screen is really great"] * 2, by=["a", "b"]))
    assert [row["texts"] for row in found["shares"] + found["groups"]] == [1, 1, 1]


def test_nothing_is_ranked_on_two_texts_or_on_one_that_is_pasted():
    texts = ["Cable awful, cable awful, cable awful", "An awful cable"] + ["The battery is so awful"] * 9
    found = tables(report(texts, dates=[f"2024-01-{day:02}" for day in range(1, 12)]))
    assert [(row["negative"], row["complaint_rank"]) for row in found["aspects"]] == [(9, None), (2, None)]


def test_the_subject_of_every_review_does_not_lead_both_lists():
    counts = {"screen is great": 100, "screen is awful": 20, "battery is awful": 10, "battery is great": 5}
    found = report([f"The {clause} {row}" for clause, n in counts.items() for row in range(n)]).tables["aspects"]
    assert (list(found.aspect), list(found.complaint_rank), list(found.praise_rank)) == (ASPECTS[1::-1], [2, 1], [1, 2])


def test_groups_ignore_case_spacing_and_the_type_of_numbers():
    texts = [f"great thing number {row}" for row in range(4)]
    assert list(report(texts, by=["Echo", "echo ", "Echo", None]).tables["groups"].group) == ["Echo", "(blank)"]
    assert list(report(texts, by=[7.0, 7.0, 7.0, np.nan]).tables["groups"].group) == ["7", "(blank)"]


@pytest.mark.parametrize(
    ("ratings", "sides"),
    [
        ([1, 2, 3, 4, 5], [-1, -1, 0, 1, 1]),
        ([4, 5, None], [1, 1, 0]),
        ([4, 5, 6, 7, 10], [-1, 0, 0, 1, 1]),
        (["4/10", "5/10"], [-1, 0]),
        ([True, False], [1, -1]),
        (["Positive", "negative", "neutral", "N/A"], [1, -1, 0, 0]),
        (["5 stars", "1 star"], [1, -1]),
        ([None, None], [0, 0]),
    ],
)
def test_the_sides_of_ratings(ratings, sides):
    assert GivenRatings.of(ratings, len(ratings), None).sides.tolist() == sides


def test_a_stray_rating_is_an_error_and_a_stated_range_holds():
    with pytest.raises(ValueError, match=r"row 100 .*rating_range"):
        GivenRatings.of([1, 2, 3, 4, 5] * 20 + [-99], 101, None)
    assert GivenRatings.of([1, 2, 3], 3, (1, 3)).sides.tolist() == [-1, 0, 1]


def test_the_widest_disagreement_comes_first():
    texts = ["great great great, all of it", "awful in every way", "awful in a few ways", "great in every way"]
    found = report(texts, ratings=[1, 5, 4, 5]).tables["disagreements"]
    assert set(found.row[:2]) == {0, 1} and found.row[2:].tolist() == [2]


@pytest.mark.parametrize(("hits", "total"), [(0, 1), (3, 10), (999, 1000)])
def test_intervals_against_scipy(hits, total):
    expected = binomtest(hits, total).proportion_ci(method="wilson")
    assert np.ravel(interval(np.array([hits]), np.array([total]))) == pytest.approx(expected)


def test_chance_seldom_passes_for_a_change():
    random, totals = np.random.default_rng(0), np.array([600, 200])
    reports = (change_columns(random.binomial(totals, 0.1, (50, 2)), totals)["change"] for _ in range(200))
    assert np.mean([(changes != "unclear").any() for changes in reports]) < 0.1


def test_users_text_stays_text(tmp_path):
    texts = [f"=cmd awful battery {MARKUP.replace('(', ' ').replace(')', ' ')} \ud83d {row}" for row in range(4)]
    options = {"by": [f"={MARKUP}"] * 4, "aspects": {MARKUP: ["battery"]}, "title": MARKUP, "model_name": MARKUP}
    result = report(texts, ratings=[5] * 4, **options)
    result.save(tmp_path / "report.html")
    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert not {"script", "img", "link", "a"} & {tag for tag, _ in page.tags}
    assert MARKUP in page.text and "<script>alert " in page.text
    ((tag, frame),) = Page(result._repr_html_()).tags
    assert (tag, frame["srcdoc"]) == ("iframe", result.to_html())
    result.save_tables(tmp_path / "tables")
    for name, table in result.tables.items():
        with open(tmp_path / "tables" / f"{name}.csv", encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        assert header == list(table) and len(rows) == len(table[header[0]])
        assert not any(cell.startswith("=") for row in rows for cell in row)


@pytest.mark.parametrize("texts", [["great"], [""], ["zzz", None], ["great", "awful"]])
@pytest.mark.parametrize("cells", [("a", "2024-03-05", 5), (None, None, None)])
def test_next_to_nothing_still_makes_a_page(texts, cells, tmp_path):
    by, dates, ratings = ([cell] * len(texts) for cell in cells)
    result = sf.report(texts, by, dates, ratings)
    words = Page(result.to_html()).text.split("How this")[0].lower().split()
    assert not {"nan", "nan%", "none"} & set(words)
    result.save(tmp_path / "report.json")
    result.save_tables(tmp_path)


def test_a_thousand_groups_with_long_texts_fit_the_page():
    filler = '"&<>' * 70
    texts = [f"{thing} {word} {row} {filler}" for row in range(3000) for thing in ASPECTS[:1] for word in LEXICON]
    result = report(texts, by=[f"{row // 6} {filler}" for row in range(6000)])
    assert len(result.tables["groups"].group) == 1000
    assert len(result.to_html().encode()) < 2_000_000


def test_a_few_known_texts_do_not_make_a_file_english():
    texts = [f"очень хороший {'да' * row}" for row in range(30)] + ["The screen is great"]
    with pytest.raises(ValueError, match="name the aspects"):
        sf.report(texts)
    assert "30 unknown" in str(sf.report(texts, aspects=["screen"]))


def test_a_model_of_another_language_gives_all_but_the_aspects():
    model = sf.Lexicon({"хороший": 1, "плохой": -1})
    result = sf.report(["хороший экран", "плохой экран"], model=model)
    assert result.tables["shares"].negative == 1 and "name them" in Page(result.to_html()).text


def test_bad_input_is_a_clear_error(tmp_path):
    with pytest.raises(ValueError, match="no texts"):
        report([])
    with pytest.raises(ValueError, match="by must have one value for each of the 2 texts"):
        report(["great", "awful"], by=["a"])
    with pytest.raises(ValueError, match="single string"):
        report("great")
    with pytest.raises(TypeError, match=r"row 1 .*must be a string"):
        report(["great", ["awful", "thing"]])
    with pytest.raises(ValueError, match="save_tables"):
        report(["great"]).save(tmp_path / "report.csv")
