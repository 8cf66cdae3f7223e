"""Sentiment analysis on multicore CPUs: a ready English model, classifiers, word vectors and polarity lexicons.

Most names load on first use, because importing scikit-learn takes over a second.
"""

from sentifast.english import english  # at once, so that this name is the function and not its package
from sentifast.runtime import show_config  # this loads OpenMP before any kernel can
from sentifast.version import __version__ as __version__
lazy from sentifast import datasets, kernels, plot
lazy from sentifast.analysis.aspects import aspects
lazy from sentifast.analysis.report import report
lazy from sentifast.analysis.sentiment import analyze
lazy from sentifast.classifier import SentimentClassifier
lazy from sentifast.induction import induce_lexicon
lazy from sentifast.lexicon import LexicalGraph, Lexicon, SpinModel
lazy from sentifast.loading import load, load_predictor
lazy from sentifast.text import Language, TokenCounter
lazy from sentifast.vectors import SentimentVectors, WordVectors

__all__ = [
    "Language",
    "LexicalGraph",
    "Lexicon",
    "SentimentClassifier",
    "SentimentVectors",
    "SpinModel",
    "TokenCounter",
    "WordVectors",
    "analyze",
    "aspects",
    "datasets",
    "english",
    "induce_lexicon",
    "kernels",
    "load",
    "load_predictor",
    "plot",
    "report",
    "show_config",
]


def __dir__() -> list[str]:
    return __all__
