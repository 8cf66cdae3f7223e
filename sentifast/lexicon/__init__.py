"""Polarity lexicons from a few seed words and a graph of words (Takamura, Inui and Okumura, 2005)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sentifast.lexicon.lexicon import Lexicon
from sentifast.text import ENGLISH

if TYPE_CHECKING:
    from sentifast.lexicon.graph import LINK_WEIGHTS, LexicalGraph
    from sentifast.lexicon.spin import SpinModel

__all__ = ["LINK_WEIGHTS", "NEGATIVE_SEEDS", "POSITIVE_SEEDS", "LexicalGraph", "Lexicon", "SpinModel"]

POSITIVE_SEEDS, NEGATIVE_SEEDS = ENGLISH.positive_seeds, ENGLISH.negative_seeds

# These load on first use: they need SciPy, which is slow to import, and scoring with a lexicon does not.
_HOMES = {"LINK_WEIGHTS": "graph", "LexicalGraph": "graph", "SpinModel": "spin"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
