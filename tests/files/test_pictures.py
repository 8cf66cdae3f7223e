import html
import re
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sentifast as sf
from sentifast import highlight


@pytest.fixture
def ax():
    return pytest.importorskip("matplotlib.figure").Figure().subplots()


@given(
    st.text("<>&\"' ab\n", max_size=12), st.lists(st.tuples(st.integers(0, 12), st.integers(0, 12), st.floats(-2, 2)))
)
def test_highlighting_changes_no_text(text, spans):
    spans = [(start, end, weight) for start, end, weight in spans if start < end <= len(text)]
    assert html.unescape(re.sub("<[^>]*>", "", highlight.to_html(text, spans))) == text
    assert re.sub("\x1b[^m]*m", "", highlight.to_ansi(text, spans)) == text


def test_overlapping_weights_add_up():
    page = highlight.to_html("not good", [(4, 8, 1.0), (0, 8, -3.0)])
    assert re.findall('title="(.*?)">(.*?)<', page) == [("-3.000", "not "), ("-2.000", "good")]


def test_loss_curve(ax):
    model = sf.SentimentVectors(2).fit(["a b c", "b c d", "d e a", "a a b"])
    assert sf.plot.loss_curve(model, ax=ax).lines[0].get_ydata().tolist() == list(model.loss_curve_)


def test_magnetization_marks_the_chosen_beta(ax):
    graph = sf.LexicalGraph.from_edges([("good", "fine"), ("fine", "bad", -1), ("bad", "poor")])
    spin = sf.SpinModel().fit(graph, ["good"], ["bad"])
    curve, mark = sf.plot.magnetization(spin, ax=ax).lines
    assert curve.get_ydata().tolist() == spin.trace_.magnetization.tolist() and mark.get_xdata()[0] == spin.beta_


def test_word_map_runs_from_negative_to_positive_with_legible_labels(ax):
    vectors = np.random.default_rng(0).normal(size=(120, 3)) * [3, 2, 1]
    words = sf.WordVectors([f"$w^^{number}$" for number in range(120)], vectors, psi=[0, -1, 0])
    dots = sf.plot.word_map(words, ax=ax).collections[0]
    assert np.corrcoef(dots.get_offsets()[:, 0], dots.get_array())[0, 1] > 0.8
    boxes = [label.get_window_extent() for label in ax.texts]
    assert 10 < len(boxes) < 120 and not any(first.fully_overlaps(second) for first, second in combinations(boxes, 2))
