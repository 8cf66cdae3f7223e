"""Signed graphs of words, from WordNet, a corpus, word vectors or a list of links."""

from sentifast.lexicon.graph.lexical_graph import LexicalGraph
from sentifast.lexicon.graph.networks import LINK_WEIGHTS

__all__ = ["LINK_WEIGHTS", "LexicalGraph"]
