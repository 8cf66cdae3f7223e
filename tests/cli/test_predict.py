"""The commands that add columns to their input."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentifast as sf

COMMAND = [sys.executable, "-m", "sentifast"]
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(sf.__file__).parents[1])}


def table(text):
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("batch_size", [7, 1000])
def test_predict_keeps_columns_and_order(run, rows, batch_size):
    output = run("predict", "classifier.sf", "reviews.csv", "--probabilities", "--batch-size", batch_size).stdout
    header, *written = table(output)
    assert header[4:] == ["prediction", "confidence", "known_share", "p_negative", "p_positive"]
    assert [row[:5] for row in written] == [[*map(str, row), row[2]] for row in rows]
    expected = sf.load("classifier.sf").predict_proba([row[1] for row in rows])
    np.testing.assert_allclose(np.array([row[7:] for row in written], float), expected, atol=1e-4)


def test_predict_abstains_and_keeps_empty_texts(run):
    output = run("predict", "classifier.sf", "--min-confidence", 0.8, input="id,text\n1,\n2,qxj\n3,good and nice\n")
    assert [row[:3] for row in table(output.stdout)[1:]] == [
        ["1", "", ""],
        ["2", "qxj", ""],
        ["3", "good and nice", "positive"],
    ]


@pytest.mark.parametrize("content", ["good\n\nbad\n", 'text\ngood\n""\n\nbad\n'])
def test_predict_lines_up_with_its_input(run, content):
    assert [row[0] for row in table(run("predict", "classifier.sf", input=content).stdout)[1:]] == ["good", "", "bad"]


def test_predict_writes_no_formula(run, write_table):
    write_table("new.csv", [["=1+1", "-3.5", "a\rb"], ["@bob good", "-x", "+"]], header=["text", "=n", "prediction"])
    run("predict", "classifier.sf", "new.csv", "-o", "out.csv")
    header, *written = table(Path("out.csv").read_bytes().decode())
    assert header[:4] == ["text", "'=n", "prediction", "prediction_2"]
    assert [row[:3] for row in written] == [["'=1+1", "-3.5", "a\rb"], ["'@bob good", "'-x", "'+"]]
    assert table(run("predict", "classifier.sf", "new.csv", "--raw").stdout)[1][0] == "=1+1"
    assert json.loads(run("predict", "classifier.sf", "new.csv", "--json").stdout.splitlines()[0])["text"] == "=1+1"


def test_predict_aligns_files_and_records_that_differ(run):
    Path("a.jsonl").write_text('{"text": "good"}\n{"tags": ["x"], "text": "bad"}\n')
    Path("b.csv").write_text("tags,text\ny,nice\n")
    written = table(run("predict", "classifier.sf", "a.jsonl", "b.csv").stdout)[1:]
    assert [row[:3] for row in written] == [
        ["good", "", "positive"],
        ["bad", '["x"]', "negative"],
        ["nice", "y", "positive"],
    ]
    assert "'tags' first appears" in run.error("predict", "classifier.sf", "a.jsonl", "--batch-size", 1)


def test_a_failed_predict_leaves_the_old_output(run):
    Path("out.csv").write_text("old")
    Path("new.csv").write_text("id,text\n1,good\n2,bad,really\n")
    assert "line 3" in run.error("predict", "classifier.sf", "new.csv", "-o", "out.csv", "--batch-size", 1)
    assert Path("out.csv").read_text() == "old"


def test_predict_answers_a_live_pipe_in_any_locale():
    command = [*COMMAND, "predict", "classifier.sf", "--batch-size", "1"]
    environment = {**ENVIRONMENT, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, env=environment, bufsize=0) as process:
        process.stdin.write("a nice café\n".encode())
        assert process.stdout.readline().startswith(b"text,prediction")
        assert process.stdout.readline().decode().startswith("a nice café,positive")
        process.stdout.close()  # as `| head` does
        assert process.communicate(b"more\n")[1] == b""


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], ["numpy", "pyarrow"]),
        (["analyze", "one text"], ["pyarrow", "scipy", "sklearn"]),
        (["predict", "classifier.sf", "reviews.csv"], ["pandas.core", "sklearn"]),
    ],
)
def test_slow_imports_are_avoided(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "sentifast", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True, env=ENVIRONMENT).stderr
    assert " click\n" in imports and not [name for name in unwanted if f" {name}\n" in imports]


def test_blank_and_unknown_texts_get_no_label_and_are_counted(run):
    for arguments in (["predict", "classifier.sf"], ["predict", "english"], ["analyze"]):
        result = run(*arguments, input="id,text\n1,\n2,Ужасно\n3,good\n")
        blank, unknown, known = table(result.stdout)[1:]
        assert blank[2:4] == unknown[2:4] == ["", ""] and known[2] == "positive"
        assert "2 row(s) got no label: 1 blank, and 1 " in result.stderr


def test_stars_are_filled_in(run, rows):
    run("train", "reviews.csv", "--label", "stars", "-o", "stars.sf")
    header, *written = table(run("predict", "stars.sf", "reviews.csv").stdout)
    expected = sf.load("stars.sf").predict_rating([row[1] for row in rows])
    assert header[-1] == "predicted_rating"
    np.testing.assert_allclose([float(row[-1]) for row in written], expected, atol=1e-4)


def test_text_columns_are_joined(run):
    content = '{"title": "Awful", "body": "the case"}\n{"body": "superb"}\n{"title": "nasty"}\n'
    written = table(run("predict", "classifier.sf", "--text", "title", "--text", "body", input=content).stdout)
    assert [row[2] for row in written[1:]] == ["negative", "positive", "negative"]


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_half_an_emoji_is_written_as_to_standard_output(run, options):
    Path("cut.jsonl").write_text('{"text": "good \\ud83d"}\n')
    run("predict", "classifier.sf", "cut.jsonl", "-o", "out.txt", *options)
    assert Path("out.txt").read_text() == run("predict", "classifier.sf", "cut.jsonl", *options).stdout
    assert "good \\ud83d" in Path("out.txt").read_text()


@pytest.mark.parametrize("texts", [[None, "good"], []])
def test_parquet_keeps_its_types(run, texts):
    given = pa.table({"id": pa.array(range(len(texts)), pa.int8()), "text": pa.array(texts, pa.large_string())})
    pq.write_table(given, "in.parquet")
    run("predict", "classifier.sf", "in.parquet", "-o", "out.parquet", "--batch-size", 1)
    written = pq.read_table("out.parquet")
    assert written.select(["id", "text"]).equals(given)
    assert written["prediction"].to_pylist() == [None, "positive"][: len(texts)]
    assert written.schema.types[2:] == [pa.string(), pa.float64(), pa.float64()]


def test_analyze_takes_texts_files_or_a_pipe(run, rows):
    expected = sf.analyze("I don't like it")
    assert run("analyze", "I don't like it").stdout.splitlines()[1].split()[:2] == ["negative", f"{expected.score:.3f}"]
    typed, piped = run.json("analyze", "I don't like it"), run.json("analyze", input="I don't like it\n")
    assert typed == piped and typed["score"] == pytest.approx(expected.score, abs=1e-4)
    assert run.json("analyze", "") == {"text": "", "label": None, "score": None, "confidence": None}
    run("analyze", "superb", "flimsy", "--model", "lexicon.sf", "-o", "out.csv")
    assert [row[1] for row in table(Path("out.csv").read_text())] == ["label", "positive", "negative"]
    header, *written = table(run("analyze", "reviews.csv", "--model", "classifier.sf").stdout)
    assert header[4:] == ["label_2", "score", "confidence"] and [row[4] for row in written] == [row[2] for row in rows]


def test_escape_sequences_stay_text_on_a_terminal():
    pty = pytest.importorskip("pty")
    Path("new.txt").write_text("good \x1b]0;title\x07 \x9b2J\n", "utf-8")
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "predict", "classifier.sf", "new.txt"], stdout=terminal, env=ENVIRONMENT, check=True)
    os.close(terminal)
    shown = ""
    while "positive" not in shown:
        shown += os.read(screen, 1000).decode()
    os.close(screen)
    assert "title" in shown and not set(shown) & set("\x1b\x07\x9b")


def test_sigterm_leaves_no_file():
    os.mkfifo("pipe")
    before = set(os.listdir())
    command = [*COMMAND, "predict", "classifier.sf", "pipe", "-o", "out.csv"]
    # The pipe opens once the command reads it, which is after it has begun its output.
    with subprocess.Popen(command, env=ENVIRONMENT) as process, open("pipe", "w"):
        process.terminate()
        assert process.wait(30) == 128 + signal.SIGTERM
    assert set(os.listdir()) == before
