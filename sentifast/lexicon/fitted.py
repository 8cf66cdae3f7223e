"""Every number of the lexicons that was fitted to data. `python -m bench.tune.lexicon` refits them.

Each is a size above 0: the kind of link gives the sign. A power p weighs a link by its quantity to the power −p.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LinkKinds:
    """The weight of each kind of link between WordNet's words. That of an antonym is the unit."""

    gloss: float = 6.5
    synonym: float = 0.82
    hypernym: float = 0.6
    antonym: float = 1.0
    similar: float = 1.8
    also: float = 3.5
    usage: float = 2.0
    derivation: float = 1.0
    pertainym: float = 1.4
    inflection: float = 11.0
    suffix: float = 0.7
    negating_affix: float = 0.42
    and_: float = 0.15
    but: float = 0.39
    comma: float = 0.042
    gloss_conjunction: float = 0.29


@dataclass(frozen=True)
class WordnetWeights(LinkKinds):
    """The kinds, and what makes one link of a kind weigh more than another."""

    synset_size_power: float = 0.53  # of the number of words in a sense's synset
    gloss_frequency_power: float = 0.63  # of a word's count in all definitions
    privative: float = 10.0  # on the "lacking" of "lacking grace", which is itself unfavourable
    saturation: float = 0.34  # a pair's summed links w count as w / (1 + saturation × |w|)


@dataclass(frozen=True)
class CorpusWeights:
    """The links between a corpus's own words. A pair that "and" joins weighs 1."""

    but: float = 1.2
    or_: float = 0.86
    comma: float = 0.2
    both_counts_power: float = 0.096  # of the product of the two words' counts
    larger_count_power: float = 0.21  # of the commoner word's count
    inflection: float = 0.83
    suffix: float = 0.86
    negating_suffix: float = 1.2
    negating_prefix: float = 0.43
    neighbors: float = 0.34  # the mean degree of the word vectors' links, where that of the conjunctions is 1


# The outside field on a word, for each standard deviation of its polarity by the ratings.
RATING_FIELD = 0.01
RATING_FIELD_WITH_PRIOR = 0.03
PRIOR_FIELD = 0.1  # for each unit of its log-odds in the prior
