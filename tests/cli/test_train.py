import os
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sentifast as sf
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
    assert "'superb' has no known side" in run.error(*TRAIN, "--vectors-only", "--dimensions", 4)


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
        ([1, 2, "three"], [], "line 4: the label is 'three', after 1: the labels mix numbers and words"),
        (np.linspace(0, 1, 200), [], "--threshold"),
        (["a", "b"], ["--threshold", 3], "line 2: the rating for the threshold must be a number"),
        (["a", "b"], ["--positive", "c"], "--positive is 'c', but the classes are ['a', 'b']"),
        (["a", "b"], ["--label", "grade"], "its columns are 'text', 'label'"),
        (["a", "b"], ["-o", "reviews.csv"], "also an input"),
        (["a", "b"], ["-o", "nowhere/new.sf"], "no folder 'nowhere'"),
        (["a", "b"], ["--warm-start", "classifier.sf"], "it holds a classifier"),
        (["a", "b"], ["--vectors", "vectors.sf", "--dimensions", 3], "cannot be combined"),
        (["a", "b"], ["--class-prior", 0.3], "needs --lexicon"),
        (["a", "b"], ["--prior", "vectors.sf"], "it holds word vectors"),
        ([1, 5, 7], ["--rating-range", 1, 5], "line 4: the rating 7 is outside --rating-range 1 5"),
        ([], [], "no texts"),
    ],
)
def test_faults_are_one_line(run, write_table, labels, arguments, message):
    write_table("reviews.csv", [["some words", label] for label in labels], header=["text", "label"])
    assert message in run.error(*TRAIN[: 2 if "-o" in arguments else 4], *arguments)
    assert not os.path.exists("new.sf")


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


def test_warm_start_and_given_vectors(run, rows):
    before = sf.load("vectors.sf").vectors_
    run(*TRAIN, "--vectors", "vectors.sf")
    np.testing.assert_array_equal(sf.load("new.sf").vectors_.vectors, before.vectors)
    report = run.json(*TRAIN, "--label", "stars", "--threshold", 4, "--warm-start", "vectors.sf")
    assert report["fitted_on"] == len({row[1] for row in rows})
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


def test_copies_are_counted_and_flatter_no_figure(run, write_table):
    words = np.random.default_rng(0).integers(5000, size=(100, 12))
    rows = [[" ".join(f"w{word}" for word in text), "ab"[number % 2]] for number, text in enumerate(words)]
    write_table("reviews.csv", rows + rows[::2] * 5, ["text", "label"])
    report = run(*TRAIN).stdout
    assert (
        "250 texts are copies" in report and "on 100 texts (always guessing the commonest label gives 50.0%)" in report
    )


@pytest.mark.parametrize("options", [["--vectors-only", "--dimensions", 4], ["--threshold", 4], []])
@pytest.mark.parametrize("stray", [10, -99])
def test_a_stray_rating_names_its_line(run, rows, write_table, small_batches, options, stray):
    arguments = (*TRAIN, "--label", "stars", *options)
    write_table(
        "reviews.csv", [*rows[:150], ["", "", "", ""], ["", "two\nlines", "", 3], ["", "odd", "", stray], *rows[150:]]
    )
    error = run.error(*arguments)
    assert f"reviews.csv, line 155: the rating {stray}" in error and "--rating-range" in error
    assert "The scale is -99 to 10" in run(*arguments, "--rating-range", -99, 10).stdout


def test_ratings_in_words(run, write_table):
    ratings = ["5.0 out of 5 stars", "1 star", "4/5", "2 stars"]
    write_table("reviews.csv", zip(["good", "bad", "fine", "poor"], ratings, strict=True), ["text", "label"])
    report = run.json(*TRAIN)
    assert sf.load("new.sf").classes_.tolist() == [1, 2, 4, 5] and report["rating_range"] == [1, 5]


def test_a_float32_rating_at_the_threshold_is_positive(run):
    stars = pa.array([4.1, 4.0, 4.1], pa.float32())
    pq.write_table(pa.table({"text": ["good", "bad", "nice"], "label": stars}), "r.parquet")
    assert run.json("train", "r.parquet", "--threshold", 4.1, "-o", "new.sf")["labels"] == {
        "negative": 1,
        "positive": 2,
    }


def test_a_plain_file_is_unlabelled_whatever_the_column_is_called(run, rows, write_table):
    write_table("reviews.csv", rows, ["product", "review", "label", "stars"])
    Path("plain.txt").write_text("a superb kettle\nnoisy, but it works well\n")
    assert run.json(*TRAIN, "--text", "review", "--unlabeled", "plain.txt", "--dimensions", 4)["unlabelled"] == 2


def test_a_model_from_a_lexicon_claims_no_accuracy(run):
    report = run.json(*TRAIN, "--lexicon", "lexicon.sf")
    assert report["predicted_shares"] == {"0": 0.5, "1": 0.5} and "held_out_accuracy" not in report
    facts = run.json("info", "new.sf")
    assert (facts["labelled texts"], facts["held-out accuracy"], facts["predicted shares"]) == (0, None, [0.5, 0.5])
    assert run.json("evaluate", "new.sf", "reviews.csv", "--label", "stars")["accuracy"] == 1


def test_a_prior_can_be_named_or_left_out(run, write_table):
    things, sides = ["case", "cable", "screen", "manual", "camera"], {"superb": "pos", "flimsy": "neg"}
    rows = [[f"a {word} {thing}", label] for thing in things for word, label in sides.items()]
    write_table("reviews.csv", rows, ["text", "label"])
    for prior, knows_more in (("none", False), ("lexicon.sf", True), ("english", True)):
        run(*TRAIN, "--prior", prior)
        assert (sf.load("new.sf").predict_details(["awful"]).labels[0] == "neg") == knows_more


def test_a_language_is_kept_by_every_model(run):
    Path("es.toml").write_text('negations = ["nunca"]\npositive_seeds = ["good"]\nnegative_seeds = ["bad"]\n')
    Path("words.tsv").write_text("bueno\t1\nmalo\t-1\n")
    run(*TRAIN, "--language", "es.toml")
    assert sf.load("new.sf").language.negations == ("nunca",)
    for arguments, word in ((["lexicon", "reviews.csv"], "good"), (["import", "words.tsv"], "bueno")):
        run(*arguments, "--language", "es.toml", "-o", "new.sf")
        scores = sf.load("new.sf").score([f"nunca {word}", f"not {word}"])
        assert scores[0] < 0 < scores[1]
    Path("es.json").write_text('{"negation": ["nunca"]}')
    assert "es.json: a language has no 'negation'" in run.error(*TRAIN, "--language", "es.json")
