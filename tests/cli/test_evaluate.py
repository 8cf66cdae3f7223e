import pytest
from sklearn.metrics import f1_score

STARS = ("reviews.csv", "--label", "stars")


def test_evaluate_agrees_with_scikit_learn(run, rows, write_table):
    truth = ["Positive" if number < 60 else row[2] for number, row in enumerate(rows)]
    write_table("test.csv", [*zip([row[1] for row in rows], truth, strict=True), ["good", ""]], ["text", "label"])
    scores = run.json("evaluate", "classifier.sf", "test.csv")
    assert (scores["rows"], scores["unlabelled"], scores["accuracy"]) == (400, 1, 370 / 400)
    assert scores["classes"]["positive"]["predicted_as"] == {"negative": 30, "positive": 200}
    expected = f1_score([label.lower() for label in truth], [row[2] for row in rows], average="macro")
    assert scores["macro_f1"] == pytest.approx(expected)
    assert "Accuracy 92.5%" in run("evaluate", "classifier.sf", "test.csv").stdout


def test_the_threshold_is_remembered(run):
    run("train", *STARS, "--threshold", 5, "-o", "new.sf")
    remembered = run.json("evaluate", "new.sf", *STARS)
    assert remembered == run.json("evaluate", "new.sf", *STARS, "--threshold", 5) and remembered["threshold"] == 5
    assert "trained with --threshold 5" in run("evaluate", "new.sf", *STARS, "--threshold", 4).stderr
    for content in ("text,label\nawful,0\nsuperb,1\n", "text,label\nawful,neg\nsuperb,Pos\n"):
        classes = run.json("evaluate", "new.sf", input=content)["classes"]
        assert classes["negative"]["rows"] == classes["positive"]["rows"] == 1


def test_rows_that_were_trained_on_are_noted(run, rows, write_table):
    fresh = [["", f"fresh text {number}", "positive", 5] for number in range(300)]
    write_table("fresh.csv", fresh)
    write_table("mixed.csv", fresh + [[row[0], row[1].upper(), *row[2:]] for row in rows[:100]])
    assert not run("evaluate", "classifier.sf", "fresh.csv").stderr
    assert "trained on 25% of these rows" in run("evaluate", "classifier.sf", "mixed.csv").stderr


@pytest.mark.parametrize("model", ["lexicon.sf", "classifier.sf"])
def test_stars_and_words_are_read_as_sides(run, model):
    content = "text,label\nawful,1\nflimsy,2\nsuperb,3\nnoisy,4\nsuperb,5 stars\n"
    scores = run.json("evaluate", model, input=content)
    assert (scores["rows"], scores["neutral_left_out"], scores["accuracy"]) == (4, 1, 0.75)
    assert "1, 2 negative; 3 neutral; 4, 5 positive" in run("evaluate", model, input=content).stdout
    assert run.json("evaluate", model, "--threshold", 3, input=content)["accuracy"] == 0.8
    assert run.json("evaluate", model, input="text,label\nawful,NEG\nsuperb,pos\n")["accuracy"] == 1


def test_a_text_that_a_lexicon_cannot_score_is_a_miss(run):
    assert run.json("evaluate", "lexicon.sf", input="text,label\nqxj,positive\nsuperb,positive\n")["accuracy"] == 0.5


def test_a_model_of_stars_is_scored_by_class_or_by_side(run):
    run("train", *STARS, "-o", "new.sf")
    assert list(run.json("evaluate", "new.sf", *STARS)["classes"]) == ["1", "2", "4", "5"]
    assert run.json("evaluate", "new.sf", *STARS, "--threshold", 4)["accuracy"] == 1
    assert run.json("evaluate", "new.sf", "reviews.csv")["accuracy"] == 1
    assert "'3' is not among" in run.error("evaluate", "new.sf", input="text,label\ngood,3\n")


@pytest.mark.parametrize(
    ("labels", "message"),
    [("4 5", "give the --threshold"), ("pos happy", "line 3: the label 'happy' is not among"), ("NA", "no row has")],
)
def test_labels_that_cannot_be_scored(run, labels, message):
    content = "text,label\n" + "".join(f"good,{label}\n" for label in labels.split())
    assert message in run.error("evaluate", "classifier.sf", input=content)
