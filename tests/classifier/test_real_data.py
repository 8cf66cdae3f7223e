import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from bench.data import products, subjectivity
from sentifast import SentimentClassifier


@pytest.mark.parametrize("load", [products, subjectivity])
def test_ahead_of_tf_idf(data, load):
    texts, labels = load()[:2]
    train, test, y_train, y_test = train_test_split(texts, labels, test_size=0.4, random_state=0)
    peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC(class_weight="balanced"))
    details = SentimentClassifier().fit(train, y_train).predict_details(test)
    accuracy = np.mean(details.labels == y_test)
    assert accuracy > peer.fit(train, y_train).score(test, y_test)
    assert details.confidence.mean() == pytest.approx(accuracy, abs=0.025)
