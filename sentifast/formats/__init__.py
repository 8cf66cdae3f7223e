"""Other programs' formats. These functions know no model."""

from sentifast.formats.word2vec import read_word2vec as read_word2vec
from sentifast.formats.word2vec import write_word2vec as write_word2vec
from sentifast.formats.word_lists import read_edges as read_edges
from sentifast.formats.word_lists import read_lexicon as read_lexicon
from sentifast.formats.word_lists import read_seeds as read_seeds
from sentifast.formats.word_lists import write_lexicon as write_lexicon
