import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import sentifast as sf

TEXTS = [None, "I love it", "It opens at nine.", "A rude, useless reply", "", "xqzj vvkw"]
LABELS = [None, "positive", "neutral", "negative", None, None]


def test_one_text_and_many_agree():
    many = sf.analyze(TEXTS)
    assert many.label.tolist() == LABELS and many["score"] is many.score
    assert np.isnan(many.score[0]) and np.isnan(many.confidence[0])
    for row, text in enumerate(TEXTS[1:], 1):
        assert sf.analyze(text) == pytest.approx((many.label[row], many.score[row], many.confidence[row]))


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame, pa.table])
def test_a_result_is_a_table_with_a_row_for_each_text(table):
    assert pa.table(table(sf.analyze(TEXTS)))["label"].to_pylist() == LABELS


def test_no_texts_give_empty_columns():
    assert [len(column) for column in sf.analyze([]).values()] == [0, 0, 0]


def test_stars_are_read_as_sides():
    texts, stars = ["grim", "poor", "middling", "fine", "superb"] * 20, [1, 2, 3, 4, 5] * 20
    result = sf.analyze([*texts[:5], "xqzj"], sf.SentimentClassifier(prior=None).fit(texts, stars))
    assert result.label.tolist() == ["negative", "negative", "neutral", "positive", "positive", None]
    assert (np.diff(result.score[:5]) > 0).all() and np.abs(result.score).max() <= 1


def test_a_lexicon_is_a_model():
    result = sf.analyze(["zorpy", "not zorpy", "plain", ""], {"zorpy": 0.8})
    assert result.label.tolist() == ["positive", "negative", "neutral", None]
    assert sf.analyze("zorpy", sf.Lexicon({"zorpy": -1})).label == "negative"


def test_a_model_without_sides_is_refused():
    topics = sf.SentimentClassifier(prior=None).fit(["goal match", "vote bill"] * 5, ["sport", "politics"] * 5)
    with pytest.raises(ValueError, match="pos_label"):
        sf.analyze("goal", topics)
    for model in (sf.SentimentClassifier(), "model.sf"):
        with pytest.raises(TypeError, match="fitted"):
            sf.analyze("goal", model)


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_one_missing_text_passes_through(missing):
    results = pd.Series(["I love it", missing], dtype=object).apply(sf.analyze)
    assert [result.label for result in results] == ["positive", None] and np.isnan(results[1].score)


@pytest.mark.parametrize("texts", [[], [None], ["xqzj"]])
def test_a_batch_with_no_label_still_has_a_column_of_strings(texts):
    assert pa.table(sf.analyze(texts))["label"].type == pa.table(sf.aspects(texts, ["x"]))["label"].type == pa.string()
