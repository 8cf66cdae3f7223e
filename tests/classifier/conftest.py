import numpy as np
import pytest

from sentifast import SentimentClassifier

MOODS = {
    "good": ["great", "lovely", "superb", "not bad"],
    "poor": ["awful", "dull", "bad", "not great"],
    "so-so": ["average", "passable", "middling", "fair enough"],
}


def make_reviews(n, classes=("good", "poor"), shares=None, seed=0):
    """Filler words and three opinions, each of which is another class's one time in five."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(classes, n, p=shares)
    texts = []
    for label in labels:
        words = [f"w{number % 300}" for number in rng.zipf(1.2, rng.integers(3, 20))]
        for _ in range(3):
            mood = label if rng.random() < 0.8 else rng.choice([other for other in classes if other != label])
            words.insert(rng.integers(len(words)), MOODS[mood][rng.integers(4)])
        texts.append(" ".join(words) + ".")
    return texts, labels


@pytest.fixture(scope="session")
def reviews():
    return make_reviews


@pytest.fixture(scope="session", params=[("good", "poor"), tuple(MOODS)], ids=["two classes", "three classes"])
def fitted(request):
    """A classifier with vectors, and texts and labels that it has not seen."""
    classifier = SentimentClassifier(pos_label="good", neg_label="poor").fit(*make_reviews(4000, request.param))
    assert classifier.vectors_ is not None
    return classifier, *make_reviews(2000, request.param, seed=1)
