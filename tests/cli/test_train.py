import os
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import sentifast as sf
from sentifast.cli.sample import Sample
from sentifast.tables import text_files

TRAIN = ("train", "reviews.csv", "-o", "new.sf")
PAIR = ["a superb and sturdy case", "a flimsy and noisy case"]


def test_it_is_the_python_call(run, rows):
    report = run(*TRAIN).stdout
    assert "negative (200), positive (200)" in report and "'positive' means praise" in report
    assert "Held-out accuracy: 100.0%" in report
    direct = sf.SentimentClassifier("positive").fit([row[1] for row in rows], [row[2] for row in rows])
    np.testing.assert_array_equal(sf.load("new.sf").predict_proba(PAIR), direct.predict_proba(PAIR))


def test_an_untidy_file_gives_the_same_model(run, rows, write_table):
    untidy = [[f" {label.upper()}" if i % 7 == 0 else label, text] for i, (_, text, label, _) in enumerate(rows)]
    untidy = [[], [" Label", "TEXT "], *untidy[:9], ["", ""], *untidy[9:], ["Total", ""]]
    write_table("reviews.csv", untidy, header=["\ufeffOur reviews"], delimiter=";")
    notes = run(*TRAIN).stderr
    assert "above the table" in notes and "1 empty row" in notes and "1 row(s) with nothing in the column" in notes
    assert Path("new.sf").read_bytes() == Path("classifier.sf").read_bytes()


def test_ratings_are_classes_or_split_at_a_threshold(run, rows, write_table):
    write_table("reviews.csv", [[*row[:3], f"{row[3]},0" if i else ""] for i, row in enumerate(rows)], delimiter=";")
    report = run.json(*TRAIN, "--label", "stars")
    assert (report["positive"], report["negative"], report["unlabelled"]) == (5, 1, 1)
    assert sf.load("new.sf").classes_.tolist() == [1, 2, 4, 5]
    assert run.json(*TRAIN, "--label", "stars", "--threshold", 4)["labels"] == {"negative": 199, "positive": 200}
    assert run.json("evaluate", "new.sf", "reviews.csv", "--label", "stars", "--threshold", 4)["accuracy"] == 1
    assert "--threshold" in run.error("evaluate", "new.sf", "reviews.csv", "--label", "stars")


def test_the_order_of_names_never_orients_a_model(run, rows, write_table):
    write_table("reviews.csv", [[*row[:2], "happy" if row[3] > 3 else "sad", ""] for row in rows])
    assert run.json(*TRAIN)["positive"] is None
    assert run.json(*TRAIN, "--positive", " HAPPY")["negative"] == "sad"
    run(*TRAIN, "--positive", "happy", "--vectors-only", "--dimensions", 6)
    words = sf.load("new.sf").vectors_
    assert words.polarity("superb") > 0 > words.polarity("flimsy")
    run(*TRAIN, "--vectors-only", "--dimensions", 6)
    assert run.json("info", "new.sf")["targets"] == ["happy", "sad"]
    assert "happy, sad" in run.error("export", "new.sf", "-o", "words.tsv")


@pytest.mark.parametrize(
    ("names", "sides", "targets"),
    [
        (["False", "neutral", "neutral", "True"], ["True", "False"], 1),
        (["terrible", "bad", "good", "excellent"], [None, None], 4),
        (["good", "good", "great", "great"], [None, None], 2),
    ],
)
def test_names_tell_the_sides_only_if_all_are_understood(run, rows, write_table, names, sides, targets):
    write_table("reviews.csv", [[*row[:2], names[[1, 2, 4, 5].index(row[3])], ""] for row in rows])
    report = run.json(*TRAIN)
    assert [report["positive"], report["negative"]] == sides
    report = run(*TRAIN, "--vectors-only", "--dimensions", 4).stdout
    assert len(sf.load("new.sf").vectors_.targets) == targets
    assert ("As ratings: False = 0, neutral = 0.5, True = 1." in report) == (targets == 1)


def test_a_label_that_turns_up_late_is_not_guessed(run, rows, write_table, small_batches):
    write_table("reviews.csv", [*rows, ["", "lovely", "superb", ""]])
    assert "take superb as unrated" in run(*TRAIN, "--vectors-only", "--dimensions", 4).stderr


def test_a_very_long_cell(run, rows, write_table):
    write_table("reviews.csv", [*rows, ["radio", "good\n" * 50_000, "positive", 5]])
    assert run.json(*TRAIN)["texts"] == 401


def test_texts_without_labels(run, rows):
    Path("more.txt").write_text("".join(f"{row[1]} indeed\n" for row in rows))
    assert run.json(*TRAIN, "--unlabeled", "more.txt", "--dimensions", 4)["unlabelled"] == 400
    assert "indeed" in sf.load("new.sf").vectors_
    assert run.json("train", "more.txt", "--no-labels", "-o", "new.sf")["texts"] == 400
    run("train", "more.txt", "--lexicon", "lexicon.sf", "-o", "new.sf")
    assert sf.load("new.sf").predict(PAIR).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("labels", "arguments", "message"),
    [
        (["a", "a"], [], "has only 'a'"),
        (["", "n/a"], [], "has no label"),
        ([1, 2, "three"], [], "line 4: the labels mix numbers and words"),
        (np.linspace(0, 1, 200), [], "--threshold"),
        (["a", "b"], ["--threshold", 3], "line 2: --threshold needs numbers"),
        (["a", "b"], ["--positive", "c"], "the labels are a, b"),
        (["a", "b"], ["--label", "grade"], "its columns are 'text', 'label'"),
        (["a", "b"], ["-o", "reviews.csv"], "also an input"),
        (["a", "b"], ["-o", "nowhere/new.sf"], "no folder 'nowhere'"),
        (["a", "b"], ["--warm-start", "classifier.sf"], "it holds a classifier"),
        (["a", "b"], ["--vectors", "vectors.sf", "--dimensions", 3], "cannot be combined"),
        ([], [], "no texts"),
    ],
)
def test_faults_are_one_line(run, write_table, labels, arguments, message):
    write_table("reviews.csv", [["some words", label] for label in labels], header=["text", "label"])
    assert message in run.error(*TRAIN[: 2 if "-o" in arguments else 4], *arguments)
    assert not os.path.exists("new.sf")


@pytest.mark.parametrize(("max_rows", "max_characters"), [(1000, 1e9), (10**9, 10_000)])
def test_the_sample_is_stratified_uniform_and_bounded(max_rows, max_characters):
    sample, most = Sample(max_rows, max_characters, seed=0), 0
    for number, key in enumerate(["a"] * 40_000 + ["b"] * 10_000 + ["rare"] * 3):
        sample.add(f"{number:10}", key)
        most = max(most, sum(map(len, sample._kept.values())))
    texts, keys = sample.rows()
    assert Counter(keys) == pytest.approx({"a": 800, "b": 200, "rare": 3}, rel=0.1) and most < 1200
    assert np.mean([int(text) < 20_000 for text in texts]) == pytest.approx(0.4, abs=0.05)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(text_files, "BATCH_CHARACTERS", 5000)
    os.mkdir("scratch")
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("scratch"))
    yield
    assert set(os.listdir("scratch")) <= {"dask-scratch-space"}


def test_a_long_stream_is_sampled_but_the_vectors_see_it_all(run, rows, write_table, small_batches):
    by_label = sorted(rows, key=lambda row: row[2])
    content = write_table(Path("long.csv"), [*by_label, *[["", "the last word", "", ""]] * 5]).read_text()
    result = run("train", "-", "-o", "new.sf", "--max-samples", 100, "--dimensions", 6, input=content)
    assert "stratified sample of" in result.stderr and "of the 400 labelled" in result.stderr
    model = sf.load("new.sf")
    assert 90 <= model.n_samples_ <= 100 and model.held_out_accuracy_ == 1 and "last" in model.vectors_
    assert model.predict(PAIR).tolist() == ["positive", "negative"]


def test_a_sampled_stream_of_half_stars(run, rows, write_table):
    write_table("reviews.csv", [[*row[:2], 4.5 if row[3] > 3 else 1, ""] for row in rows])
    assert run.json(*TRAIN, "--max-samples", 100, "--dimensions", 4)["held_out_accuracy"] == 1


def test_a_stopped_run_resumes_to_the_same_model(run, monkeypatch):
    from sentifast.vectors.checkpoint import Checkpoint

    arguments, save, saves = (*TRAIN, "--vectors-only", "--dimensions", 6, "--checkpoint"), Checkpoint.save, []

    def fill_the_disk(*state):
        saves.append(save(*state))
        if len(saves) == 2:
            raise OSError(28, "No space left on device")

    unbroken = run.json(*arguments, "first")["losses"]
    monkeypatch.setattr(Checkpoint, "save", fill_the_disk)
    assert "No space left" in run.error(*arguments, "second")
    assert run.json(*arguments, "second")["losses"] == unbroken
    assert len(saves) == len(unbroken)


def test_warm_start_and_given_vectors(run):
    before = sf.load("vectors.sf").vectors_
    run(*TRAIN, "--vectors", "vectors.sf")
    np.testing.assert_array_equal(sf.load("new.sf").vectors_.vectors, before.vectors)
    assert run.json(*TRAIN, "--label", "stars", "--threshold", 4, "--warm-start", "vectors.sf")["fitted_on"] == 400
    after = sf.load("new.sf").vectors_
    assert after.index_to_key == before.index_to_key and not np.array_equal(after.vectors, before.vectors)


def test_a_cluster_gives_the_local_result(run, small_batches):
    distributed = pytest.importorskip("distributed")
    arguments = (*TRAIN, "--vectors-only", "--dimensions", 6)
    local = run.json(*arguments)["losses"]
    options = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp", "local_directory": "dask"}
    with distributed.LocalCluster(n_workers=0, threads_per_worker=1, processes=False, **options) as cluster:
        on_cluster = ("--scheduler", cluster.scheduler_address)
        assert "has no workers" in run.error(*arguments, *on_cluster)
        cluster.scale(2)
        cluster.wait_for_workers(2)
        assert run.json(*arguments, *on_cluster)["losses"] == pytest.approx(local, rel=1e-5)
        assert run.json(*TRAIN, "--dimensions", 6, *on_cluster)["held_out_accuracy"] == 1
