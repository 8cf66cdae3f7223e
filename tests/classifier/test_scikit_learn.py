"""The classifier inside scikit-learn's ensembles and model selection."""

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.model_selection import cross_val_predict, cross_validate

from sentifast import SentimentClassifier


@pytest.fixture(scope="module")
def liked(reviews):
    """The positive class sorts first, so scikit-learn numbers it 0."""
    texts, labels = reviews(300)
    return texts, np.where(labels == "good", "liked", "loathed")


def test_pos_label_under_cross_val_predict(liked):
    texts, labels = liked
    probabilities = cross_val_predict(SentimentClassifier("liked"), texts, labels, cv=2, method="predict_proba")
    assert np.mean((probabilities[:, 0] > 0.5) == (labels == "liked")) > 0.75


@pytest.mark.parametrize("ensemble", [VotingClassifier, StackingClassifier])
def test_pos_label_in_an_ensemble(liked, ensemble):
    members = [(f"up to {n}", SentimentClassifier("liked", max_ngram=n)) for n in (1, 2)]
    fitted = ensemble(members).fit(*liked)
    assert fitted.score(*liked) > 0.8
    assert fitted.estimators_[0].predictor_.positive is None  # and not class 1, which is the negative one


def test_a_mistyped_pos_label_is_still_an_error(liked):
    for pos_label, labels in (("likd", liked[1]), (6, np.where(liked[1] == "liked", 5, 1))):
        with pytest.raises(ValueError, match="pos_label"):
            SentimentClassifier(pos_label).fit(liked[0], labels)


def test_class_weight_may_name_a_class_that_these_rows_lack(liked):
    exact, spare = (
        SentimentClassifier(class_weight={"liked": 1, "loathed": 3, **more}).fit(*liked).decision_function(liked[0])
        for more in ({}, {"ignored": 9})
    )
    assert np.array_equal(exact, spare)


def test_a_request_for_sample_weight_survives_cloning(liked):
    texts, labels = liked
    weights = np.where(labels == "liked", 9.0, 1.0)
    with sklearn.config_context(enable_metadata_routing=True):
        classifier = SentimentClassifier().set_fit_request(sample_weight=True).set_score_request(sample_weight=False)
        results = cross_validate(
            clone(classifier), texts, labels, cv=2, params={"sample_weight": weights}, return_estimator=True
        )
    assert all(fitted.predict_proba([""])[0, 0] > 0.85 for fitted in results["estimator"])
