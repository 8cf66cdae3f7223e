import csv
import gzip
import io
import json
import sys
import zipfile
from datetime import date, datetime
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentifast.tables import delimited_rows, open_table, text_files
from sentifast.tables.arrays import as_values
from sentifast.tables.cells import escape_word, number, unescape_word

pytestmark = pytest.mark.filterwarnings("ignore:.*skipped")
ROWS = [("Loved it, truly", "pos"), ('A "so-called" café', "neg")]
CLEAN = 'text,label\n"Loved it, truly",pos\n"A ""so-called"" café",neg\n'
TABS = 'text\tlabel\nLoved it, truly\tpos\nA "so-called" café\tneg\n'


def read(path, wanted=("text", "label"), **options):
    with open_table(path, wanted, **options) as table:
        columns = ([as_values(batch.column(name)) for name in wanted] for batch in table.batches())
        return [row for batch in columns for row in zip(*batch, strict=True)]


@pytest.fixture(params=[2**21, 7], ids=["whole", "in pieces"])
def any_blocks(request, monkeypatch):
    monkeypatch.setattr(text_files, "BATCH_CHARACTERS", request.param)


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
        CLEAN + "\ufefftext,label\n",
        CLEAN.replace("pos\n", "pos,,\n"),
        CLEAN.replace("label\n", "label,,\n"),
        "Reviews, May\n" + CLEAN,
        "Product,Kettle\n\n" + CLEAN,
        'label, "the\nid", text\npos, 1, "Loved it, truly"\nneg, 2, "A ""so-called"" café"\n',
        "\n".join(json.dumps({"text": text, "label": label}) for text, label in ROWS),
    ],
)
def test_files_as_people_save_them(saved, content, any_blocks):
    assert read(saved(content, "reviews.txt")) == ROWS
    assert read(saved(gzip.compress(content.encode()), "reviews.GZ")) == ROWS


@given(
    st.lists(st.tuples(*[st.text('aé,;"\n\r |', min_size=1).filter(str.strip)] * 2), max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from([None, 1, 2]),
    st.integers(1, 40),
)
def test_whatever_the_csv_module_writes_comes_back_with_its_line(tmp_path_factory, rows, separator, n_rows, size):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with open(path, "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([("text", "label"), *rows])
    with open(path, encoding="utf-8", newline="") as file:
        reader = csv.reader(file, delimiter=separator)
        first_lines = [reader.line_num + 1 for _ in reader]
    with (
        mock.patch.object(text_files, "BATCH_CHARACTERS", size),
        open_table(path, ["text", "label"], batch_rows=n_rows) as table,
    ):
        assert list(table) == list(zip(first_lines, map(list, rows), strict=False))


@pytest.mark.filterwarnings("ignore:.*quotes are read as text")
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
        ('text,label\r\n\r\n"a\r\nb\rc",pos\r\n"open,pos\r\n"next",neg\r\n', "line 6: a double quote"),
        ('text,label\nfine,pos\nfine,"pos', "line 3: a double quote"),
        ('label\ttext\n1\t"first line\nsecond\tline"\n0\tbad\n', "line 2: double quotes enclose 2 lines"),
        (gzip.compress(CLEAN.encode()), "compressed with gzip"),
        ("text,label,text\na,b,c\n", "2 columns named 'text'"),
        ("\n", "is empty"),
        (CLEAN.encode("cp1252"), r"reviews\.csv is not utf-8.*--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        ("text,label\n".encode("utf-16-le"), "--encoding"),
    ],
)
def test_bad_files_name_the_cause(saved, content, message, any_blocks):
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


def test_the_format_settles_doubtful_quotes_in_tsv(saved):
    path = saved('label\ttext\n1\t"first line\nsecond\tline"\n0\tbad\n', "quoted.tsv")
    assert read(path, format="csv") == [("first line\nsecond\tline", "1"), ("bad", "0")]
    assert read(path, format="unquoted") == [('"first line', "1"), ('line"', "second"), ("bad", "0")]
    assert read(saved('label\ttext\n1\t"first\nsecond"\n', "plain.tsv")) == [("first\nsecond", "1")]


@pytest.mark.parametrize(
    "content",
    [
        "id,type,body\n1,text,Awful\n2,image,Fine\n",
        "Export\n\nid,type,body\n1,image,Fine\n2,text,Awful\n",
        "id,type,body\r\r\n1,text,Awful\r\r\n",
        "id;type;body\na;text;Awful, truly\n",
        'id,type,body\n1,note,"some\ntext\nhere"\n',
    ],
)
def test_a_value_is_not_mistaken_for_the_header(saved, content):
    with pytest.raises(ValueError, match="no column 'text'; its columns are 'id', 'type', 'body'"):
        read(saved(content), ["text"])


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("start", ["", "\n ", "\ufeff"])
def test_json_is_known_without_its_name(saved, start, indent):
    content = start + json.dumps([{"text": "good"}, {"text": "bad"}], indent=indent)
    assert read(saved(content, "export"), ["text"]) == [("good",), ("bad",)]


@pytest.mark.parametrize("content", ['{\n "text": "good"\n}\n{\n "text": "bad"\n}\n', '[\n"good",\n"bad"\n]'])
def test_other_json_is_not_read_as_lines(saved, content):
    with pytest.raises(ValueError, match="--input-format"):
        read(saved(content, "export"), ["text"])


def test_json_values_come_back_as_they_were(saved):
    values = ["2024-05-01T10:00:00", 7, True, 2**70, [1, "a"], {"k": None}, "good \ud83d", None]
    for column in (values, *([value, None] for value in values)):
        content = "\n".join(json.dumps({"text": "", "label": value}) for value in column)
        assert repr([label for _, label in read(saved(content, "r.jsonl"))]) == repr(column)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([f'{{"text": "a", "key{row}": 1}}' for row in range(3000)], "line 1000: .*limit of 1,000"),
        (['{"text": "a"}', '{"text": "a", "deep": ' + "[" * 5000 + "]" * 5000 + "}"], "line 2: .*limit of 100 levels"),
        (['{"text": "a", "deep": ' + "[" * 101 + "]" * 101 + "}"], "line 1: .*limit of 100 levels"),
    ],
)
def test_json_has_limits(saved, records, message):
    with pytest.raises(ValueError, match=r"r\.jsonl, " + message):
        read(saved("\n".join(records), "r.jsonl"), ["text"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("r.txt.gz", "fine\n" + "a" * 3000, "line 2: .*limit of 1,000 characters"),
        ("r.jsonl.gz", '{"text": "' + "a" * 3000, "line 1: .*limit of 1,000 characters"),
        ("r.csv.gz", 'text,id\n"open,1\n' + "more,2\n" * 500, "line 2: .*not closed within 1,000 characters"),
    ],
)
def test_lines_and_cells_have_a_limit(saved, monkeypatch, name, content, message):
    monkeypatch.setattr(text_files, "BATCH_CHARACTERS", 100)
    for module in (text_files, delimited_rows):
        monkeypatch.setattr(module, "MAX_LINE", 1000)
    with pytest.raises(ValueError, match=message):
        read(saved(gzip.compress(content.encode()), name), ["text"])


def test_an_archive_is_named_as_one(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "r.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("r.csv", CLEAN)
    with pytest.raises(ValueError, match=r"r\.zip is a ZIP archive"):
        read(tmp_path / "r.zip")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    with pytest.raises(ValueError, match=r"standard input is compressed with gzip.*zcat"):
        read("-")


def test_a_parquet_folder(tmp_path):
    for year, part, label in [("007", 10, "pos"), ("007", 2, None), ("a%20b", 0, "neg")]:
        (folder := tmp_path / f"year={year}").mkdir(exist_ok=True)
        pq.write_table(pa.table({"text": [f"part {part}"], "label": [label]}), folder / f"part.{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    expected = [("part 2", None, "007"), ("part 10", "pos", "007"), ("part 0", "neg", "a b")]
    assert read(tmp_path, ["text", "label", "year"]) == expected


def test_a_workbook_keeps_zeros_errors_and_dates(tmp_path):
    workbook, path = pytest.importorskip("openpyxl").Workbook(), tmp_path / "r.xlsx"
    for row in (["text", "zip", "day"], ["#DIV/0!", 501, date(2024, 5, 1)], [1984, 90210, datetime(2024, 5, 2, 9)]):
        workbook.active.append(row)
    workbook.active["B2"].number_format = workbook.active["B3"].number_format = "00000"
    workbook.save(path)
    expected = [("#DIV/0!", "00501", datetime(2024, 5, 1)), (1984, "90210", datetime(2024, 5, 2, 9))]
    assert read(path, ["text", "zip", "day"]) == expected
    workbook.active["C3"] = datetime(2024, 5, 2)
    workbook.save(path)
    assert read(path, ["day"]) == [(date(2024, 5, 1),), (date(2024, 5, 2),)]


@pytest.mark.parametrize(("digits", "n_notes"), [(1, 0), (5, 1)])
def test_zeros_that_an_ods_file_only_shows_get_a_note(tmp_path, recwarn, digits, n_notes):
    content = f"""<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x" xmlns:number="n">
        <number:number number:min-integer-digits="{digits}"/><office:body><office:spreadsheet>"""
    content += '<table:table table:name="Sheet">'
    for cell in ('"string" office:string-value="text"', '"float" office:value="501"'):
        content += f"<table:table-row><table:table-cell office:value-type={cell}/></table:table-row>"
    content += "</table:table></office:spreadsheet></office:body></office:document-content>"
    with zipfile.ZipFile(tmp_path / "codes.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    with open_table(tmp_path / "codes.ods", ["text"]) as table:
        assert [cells for _, cells in table] == [["501"]]
    assert sum("leading zeros" in str(note.message) for note in recwarn) == n_notes
