"""A fitted classifier: its terms, its weights, its predictions and their reasons. Only NumPy is needed."""

from sentifast.classifier.inference._scores import Scores
from sentifast.classifier.inference.explanation import Explanation
from sentifast.classifier.inference.model import Embedding, LinearModel, Prior
from sentifast.classifier.inference.predictions import Predictions
from sentifast.classifier.inference.predictor import Predictor
from sentifast.classifier.inference.term_index import EMPHASIS_UNIT, FLAT_CURVE, VERDICT_CURVE, TermIndex, TermRows
from sentifast.classifier.inference.term_table import TermTable
from sentifast.classifier.inference.top_terms import Term, TopTerms
from sentifast.classifier.inference.unigrams import unigram_model

__all__ = [
    "EMPHASIS_UNIT",
    "FLAT_CURVE",
    "VERDICT_CURVE",
    "Embedding",
    "Explanation",
    "LinearModel",
    "Predictions",
    "Predictor",
    "Prior",
    "Scores",
    "Term",
    "TermIndex",
    "TermRows",
    "TermTable",
    "TopTerms",
    "unigram_model",
]
