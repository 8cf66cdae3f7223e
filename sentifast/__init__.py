"""Sentiment word vectors, polarity lexicons and text classifiers on multicore CPUs."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentifast.runtime import show_config as show_config  # this loads OpenMP before any kernel can
from sentifast.version import __version__ as __version__

if TYPE_CHECKING:
    from sentifast import kernels as kernels
    from sentifast.induction import induce_lexicon as induce_lexicon
    from sentifast.lexicon import LexicalGraph as LexicalGraph
    from sentifast.lexicon import Lexicon as Lexicon
    from sentifast.lexicon import SpinModel as SpinModel
    from sentifast.vectors import SentimentVectors as SentimentVectors
    from sentifast.vectors import WordVectors as WordVectors

# Names load on first use, because importing scikit-learn takes over a second.
_SUBMODULES = ("datasets", "kernels", "plot")
_HOMES = {
    "LexicalGraph": "lexicon",
    "Lexicon": "lexicon",
    "SentimentClassifier": "classifier",
    "SentimentVectors": "vectors",
    "SpinModel": "lexicon",
    "TokenCounter": "text",
    "WordVectors": "vectors",
    "induce_lexicon": "induction",
    "load": "loading",
    "show_config": "runtime",
}
__all__ = [*_HOMES, *_SUBMODULES]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
