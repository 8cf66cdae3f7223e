"""From the lessons to the ready model."""

import numpy as np
from scipy import sparse

from bench.tune.english import lessons, reviews, student, terms, texts, word_lists
from bench.tune.english.lessons import Lesson
from sentifast.analysis.sides import LABELS, NEGATIVE, POSITIVE
from sentifast.classifier.inference import LinearModel, TermIndex
from sentifast.english.model import ReadyModel
from sentifast.targets import Fingerprints
from sentifast.text import encode

# How much a text of each lesson matters.
WEIGHTS = {
    "dynasent_yelp": 2.0,
    "product_sentences": 1.0,
    "cebab": 0.7,
    "goemotions": 1.0,
    "wordnet_examples": 0.7,
    "review_sentences": 1.0,
    "framed_terms": 0.8,
    "written_sentences": 5.0,
    "facts": 1.0,
    "reviews": 0.5,
}
LEAST_KNOWN_SHARE = 0.5


def fit(index: TermIndex, described: student.Terms, by_name: dict[str, Lesson]) -> ReadyModel:
    rows = sparse.vstack([terms.rows_of(index, lesson.texts) for lesson in by_name.values()], "csr")
    targets = np.vstack([lesson.targets for lesson in by_name.values()])
    weights = np.concatenate([np.full(len(lesson.texts), WEIGHTS[name]) for name, lesson in by_name.items()])
    fitted = student.fit(rows, targets, weights, described)
    model = LinearModel(
        index,
        *fitted,
        unknown_logits=np.zeros(len(LABELS)),
        length_floor=student.LENGTH_FLOOR,
        least_known_share=LEAST_KNOWN_SHARE,
    )
    return ReadyModel(model.narrowed(), np.array(LABELS), POSITIVE, NEGATIVE)


def build() -> ReadyModel:
    by_name = lessons.short_lessons()
    index = terms.choose_index([text for lesson in by_name.values() for text in lesson.texts], texts.reviews())
    described = terms.describe(index)
    by_name["reviews"] = reviews.self_labelled(fit(index, described, by_name))
    model = fit(index, described, by_name)
    # With these, nothing scores the model, or a classifier that starts from it, on texts whose labels it has read.
    labelled = [text for name in (*lessons.TRUST, "cebab") for text in by_name[name].texts]
    model.fingerprints = Fingerprints.of(encode(labelled))
    model.word_lists = word_lists.word_lists(model)
    return model
