"""Sentiment analysis on multicore CPUs: a ready English model, classifiers, word vectors and polarity lexicons."""

from importlib import import_module
from typing import TYPE_CHECKING

# Imported at once, so that the name `english` is the function and not its package.
from sentifast.english import english as english
from sentifast.runtime import show_config as show_config  # this loads OpenMP before any kernel can
from sentifast.version import __version__ as __version__

# Other names load on first use, because importing scikit-learn takes over a second.
_SUBMODULES = ("datasets", "kernels", "plot")
_HOMES = {
    "Language": "text",
    "LexicalGraph": "lexicon",
    "Lexicon": "lexicon",
    "SentimentClassifier": "classifier",
    "SentimentVectors": "vectors",
    "SpinModel": "lexicon",
    "TokenCounter": "text",
    "WordVectors": "vectors",
    "analyze": "analysis.sentiment",
    "aspects": "analysis.aspects",
    "induce_lexicon": "induction",
    "load": "loading",
    "load_predictor": "loading",
    "report": "analysis.report",
}
__all__ = ["english", "show_config", *_HOMES, *_SUBMODULES]

if TYPE_CHECKING:
    from sentifast import datasets as datasets
    from sentifast import kernels as kernels
    from sentifast import plot as plot
    from sentifast.analysis.aspects import aspects as aspects
    from sentifast.analysis.report import report as report
    from sentifast.analysis.sentiment import analyze as analyze
    from sentifast.classifier import SentimentClassifier as SentimentClassifier
    from sentifast.induction import induce_lexicon as induce_lexicon
    from sentifast.lexicon import LexicalGraph as LexicalGraph
    from sentifast.lexicon import Lexicon as Lexicon
    from sentifast.lexicon import SpinModel as SpinModel
    from sentifast.loading import load as load
    from sentifast.loading import load_predictor as load_predictor
    from sentifast.text import Language as Language
    from sentifast.text import TokenCounter as TokenCounter
    from sentifast.vectors import SentimentVectors as SentimentVectors
    from sentifast.vectors import WordVectors as WordVectors
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"{__name__}.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        # It is kept, since looking it up again would take as long as analysing a sentence.
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
