"""Polarity lexicons from a few seed words and a graph of words (Takamura, Inui and Okumura, 2005).

Graphs and the spin model need SciPy, which is slow to import. Scoring with a lexicon does not.
"""

from sentifast.lexicon.lexicon import Lexicon
from sentifast.text import ENGLISH
lazy from sentifast.lexicon.graph import LINK_WEIGHTS, LexicalGraph
lazy from sentifast.lexicon.spin import SpinModel

__all__ = ["LINK_WEIGHTS", "NEGATIVE_SEEDS", "POSITIVE_SEEDS", "LexicalGraph", "Lexicon", "SpinModel"]

POSITIVE_SEEDS, NEGATIVE_SEEDS = ENGLISH.positive_seeds, ENGLISH.negative_seeds
