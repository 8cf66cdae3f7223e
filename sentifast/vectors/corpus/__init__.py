"""From what users pass to `fit` to shards of counts: read in batches, choose the terms, count them."""

from sentifast.vectors.corpus.counting import Corpus, Shard, Totals, build_corpus
from sentifast.vectors.corpus.reading import read_corpus, read_pairs
from sentifast.vectors.corpus.terms import Terms
from sentifast.vectors.corpus.vocabulary import choose_terms

__all__ = ["Corpus", "Shard", "Terms", "Totals", "build_corpus", "choose_terms", "read_corpus", "read_pairs"]
