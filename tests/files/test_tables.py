import csv
import gzip
import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentifast.tables import open_table
from sentifast.tables.cells import escape_word, number, spreadsheet_safe, unescape_word

pytestmark = pytest.mark.filterwarnings("ignore:.*skipped")
ROWS = [("Loved it, truly", "pos"), ('A "so-called" café', "neg")]
CLEAN = 'text,label\n"Loved it, truly",pos\n"A ""so-called"" café",neg\n'
TABS = 'text\tlabel\nLoved it, truly\tpos\nA "so-called" café\tneg\n'


def read(path, wanted=("text", "label"), **options):
    with open_table(path, wanted, **options) as table:
        places = [table.index(column) for column in wanted]
        return [tuple(cells[place] for place in places) for _, cells in table]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="reviews.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        TABS,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        "sep=;\n" + TABS.replace("\t", ";"),
        'Our "best reviews, 2024\n,\n\n' + CLEAN,
        CLEAN.replace("text,label", " TEXT ,Label "),
        CLEAN.replace("\n", "\n,\n \n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN + "text,label\n",
        'label, "the\nid", text\npos, 1, "Loved it, truly"\nneg, 2, "A ""so-called"" café"\n',
        "\n".join(json.dumps({"text": text, "label": label}) for text, label in ROWS),
    ],
)
def test_files_as_people_save_them(saved, content):
    assert read(saved(content, "reviews.txt")) == ROWS
    assert read(saved(gzip.compress(content.encode()), "reviews.GZ")) == ROWS


@given(
    st.lists(st.tuples(*[st.text('ab,;"\n |', min_size=1).filter(str.strip)] * 2), max_size=5), st.sampled_from(",;\t|")
)
def test_whatever_the_csv_module_writes_comes_back(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with open(path, "w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("text", "label"), *rows])
    assert read(path) == rows


def test_stray_quotes_in_tsv_swallow_no_rows(saved):
    rows = [('"Great film', "pos"), ("plain", "neg"), ('screen of 5"', "pos"), ('"Fine" it is', "pos"), ('"Oh', "neg")]
    assert read(saved("".join(f"{text}\t{label}\n" for text, label in [("text", "label"), *rows]))) == rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\n"a\nb",pos\nfine, really,pos\n', "line 4: 3 cell.*double quotes"),
        ("Title\ntext,label\nfine\n", "line 3: 1 cell"),
        ('text,label\n"open,pos\nnext,neg\n', "line 2: a double quote"),
        ("Export\nreview;stars\nfine, really;5\n", "no column 'text' or 'label'; its columns are 'review', 'stars'"),
        ("text,label,text\na,b,c\n", "2 columns named 'text'"),
        ("\n", "is empty"),
        (CLEAN.encode("cp1252"), r"reviews\.csv is not utf-8.*--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        ("text,label\n".encode("utf-16-le"), "--encoding"),
    ],
)
def test_bad_files_name_the_cause(saved, content, message):
    with pytest.raises(ValueError, match=message):
        read(saved(content))


def test_what_is_skipped_is_reported(saved):
    with pytest.warns(UserWarning) as notes:
        read(saved("My reviews\n" + CLEAN + "\n,\n"))
    assert "1 line(s) above the table, from 'My reviews'" in str(notes[0].message)
    assert "2 empty row" in str(notes[1].message)


def test_other_encodings_and_broken_archives(saved):
    assert read(saved(CLEAN.encode("utf-16")), encoding="utf-16") == ROWS
    with pytest.raises(ValueError, match="truncated"):
        read(saved(gzip.compress(CLEAN.encode())[:-12], "cut.csv.gz"))


@pytest.mark.parametrize("header", ["", "text\n"])
def test_one_text_a_line_from_standard_input(monkeypatch, header):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f'{header}good, really\r\n5" wide\n'.encode())))
    assert read("-", ["text"]) == [("good, really",), ('5" wide',)]


@pytest.mark.parametrize("content", ["review,stars\ngood,5\n", "My export\nid;Text\n1;good\n"])
def test_a_table_is_not_mistaken_for_lines(saved, content):
    with pytest.raises(ValueError, match="looks like a table's header"):
        read(saved(content, "reviews"), ["text"])
    assert len(read(saved(content, "reviews"), ["text"], format="lines")) == content.count("\n")


def test_json_records_may_differ(saved):
    records = [{"text": "a"}, {"Text": "b", "label": 1}, {"label": 0, "text": "c", "id": 3}]
    expected = [("a", None), ("b", 1), ("c", 0)]
    assert read(saved("\n".join(map(json.dumps, records)), "r.jsonl")) == expected
    assert read(saved(json.dumps(records, indent=1), "r.json")) == expected
    with pytest.raises(ValueError, match="line 2: not JSON"):
        read(saved('{"text": "a", "label": 1}\n{"text": \n', "r.jsonl"))


def test_parquet(tmp_path):
    pandas = pytest.importorskip("pandas")
    pandas.DataFrame(ROWS, columns=["Text", "label"]).to_parquet(tmp_path / "r.parquet")
    assert read(tmp_path / "r.parquet") == ROWS


def test_workbooks(tmp_path):
    workbook, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "r.xlsx"
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet("May")
    for row in (["Reviews"], [], ["Text", "Label"], ["fine", 5], [], ["so so", 2.5]):
        sheet.append(row)
    workbook.save(path)
    assert repr(read(path)) == "[('fine', 5), ('so so', 2.5)]"
    workbook.create_sheet("June").append(["text", "label"])
    workbook.save(path)
    with pytest.raises(ValueError, match=r"May, June.*--sheet"):
        read(path)
    assert read(path, sheet="june") == []


def test_folders(tmp_path):
    for name in ("pos/1.txt", "pos/.DS_Store", "neg/1.txt", "unsup/1.txt", "README"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    assert read(tmp_path) == [("neg/1.txt", "neg"), ("pos/1.txt", "pos"), ("unsup/1.txt", "")]


def test_numbers():
    assert [number(cell) for cell in (" 4,5 ", "−1", "４", 2, "1e3", "inf", "4x")] == [4.5, -1, 4, 2, 1e3, None, None]
    with pytest.raises(ValueError, match="decimals or thousands"):
        number("1,000")


@given(st.text("'=+-@a1\t", max_size=4))
def test_formulas_stay_text_and_words_come_back(word):
    assert unescape_word(escape_word(word)) == word
    assert not escape_word(word).startswith(tuple("=+-@\t"))
    assert not spreadsheet_safe(word).startswith(tuple("=+-@\t")) or float(word)
