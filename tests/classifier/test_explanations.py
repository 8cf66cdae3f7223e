import html
import re

import numpy as np
import pytest

from sentifast import SentimentClassifier


def test_terms_add_up_to_the_decision(fitted):
    classifier, texts, _ = fitted
    for text in [*texts[:20], "", "unknown.", "great great great not great"]:
        logs = np.log(classifier.predict_proba([text])[0])
        for position, label in enumerate(classifier.classes_):
            explanation = classifier.explain(text, label)
            expected = logs[position] - np.delete(logs, position).mean()
            assert explanation.toward == label
            assert explanation.baseline + sum(w for _, w in explanation.terms) == pytest.approx(expected, abs=1e-4)
            assert explanation.baseline + sum(w for *_, w in explanation.spans) == pytest.approx(expected, abs=1e-4)
            assert explanation.score == pytest.approx(expected, abs=1e-4)


def test_phrases_are_named_and_placed(fitted):
    explanation = fitted[0].explain("<a href='dull'>NOT</a>  gr&#101;at,unknown (Dull)", "good")
    assert dict(explanation.terms)["not great"] < 0
    assert [explanation.text[start:end] for start, end, _ in explanation.spans] == ["NOT", "gr&#101;at", "Dull"]
    from_tokens = fitted[0].explain(["w1", "dull"])
    assert [from_tokens.text[start:end] for start, end, _ in from_tokens.spans] == ["w1", "dull"]


def test_users_text_stays_text():
    text = "<script>alert(1)</script> great & \x1b[2J dull"
    explanation = SentimentClassifier().fit(["great", "dull"], ["<i>", "<u>"]).explain(text)
    page = explanation._repr_html_()
    assert set(re.findall(r"</?(\w+)", page)) == {"p", "b", "span"}
    assert html.unescape(re.sub("<[^>]*>", "", page)).endswith(text)
    assert "\x1b[2J" not in explanation.to_ansi()
    assert re.search(r"\x1b\[[\d;]+mgreat\x1b\[0m", explanation.to_ansi())


def test_labels_and_terms_stay_text_in_a_terminal():
    texts, labels = [["\x1b[2Jgreat"], ["dull"]], ["\x1b]0;up\x07", "down"]
    shown = repr(SentimentClassifier(prior=None).fit(texts, labels).explain(texts[0]))
    assert "2Jgreat" in shown and "0;up" in shown
    assert not set(shown) & {"\x1b", "\x07"}


def test_top_terms(fitted):
    classifier, texts, _ = fitted
    terms = classifier.top_terms(texts, n=3)
    assert {term.term for term in terms.praise} <= {"great", "lovely", "superb", "not bad", "(not) bad"}
    assert {term.term for term in terms.complaints} <= {"awful", "dull", "bad", "not great", "(not) great"}
    assert [len(terms[label]) for label in classifier.classes_] == [3] * len(classifier.classes_)


def test_top_terms_sum_the_explanations(fitted):
    texts = ["superb w1 superb", "w2 superb", "dull"]
    best = fitted[0].top_terms(texts).praise[0]
    total = sum(dict(fitted[0].explain(text, "good").terms).get("superb", 0) for text in texts)
    assert best == ("superb", pytest.approx(total, rel=1e-5), 2)


@pytest.mark.parametrize(
    ("labels", "settings"),
    [
        (["good", "poor"], {"pos_label": "good"}),
        (["good", "poor"], {"neg_label": "poor"}),
        ([5, 1], {}),
        ([0, 1], {"pos_label": 0}),
    ],
)
def test_orientation(labels, settings):
    classifier = SentimentClassifier(**settings).fit(["great", "dull"], labels)
    terms = classifier.top_terms(["great", "dull"])
    assert (terms.praise[0].term, terms.complaints[0].term) == ("great", "dull")
    assert classifier.explain("dull").score < 0


def test_polarity_is_never_guessed_from_the_order_of_names():
    classifier = SentimentClassifier().fit(["great", "dull"], ["good", "poor"])
    assert classifier.explain("great").toward == "good"
    with pytest.raises(ValueError, match="pos_label"):
        _ = classifier.top_terms(["great"]).praise
