"""Polarity lexicons from a few seed words and a graph of words (Takamura, Inui and Okumura, 2005)."""

from sentifast.lexicon.english import NEGATIVE_SEEDS, POSITIVE_SEEDS
from sentifast.lexicon.graph import LexicalGraph
from sentifast.lexicon.lexicon import Lexicon
from sentifast.lexicon.networks import LINK_WEIGHTS
from sentifast.lexicon.spin_model import SpinModel

__all__ = ["LINK_WEIGHTS", "NEGATIVE_SEEDS", "POSITIVE_SEEDS", "LexicalGraph", "Lexicon", "SpinModel"]
