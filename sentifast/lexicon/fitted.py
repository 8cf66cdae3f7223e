"""Every number of the lexicons that was fitted to data. `python -m bench.tune.lexicon` refits them.

Each is a size above 0: the kind of link gives the sign. A power p weighs a link by its quantity to the power −p.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class LinkKinds:
    """The weight of each kind of link between WordNet's words. Only their ratios matter."""

    gloss: float = 3.1
    synonym: float = 0.9
    hypernym: float = 0.33
    antonym: float = 1.0
    similar: float = 1.3
    also: float = 1.0
    usage: float = 1.0
    derivation: float = 0.75
    pertainym: float = 1.5
    inflection: float = 3.0
    suffix: float = 1.0
    negating_affix: float = 0.6
    and_: float = 0.12
    but: float = 0.33
    comma: float = 0.045
    gloss_conjunction: float = 0.17


@dataclass(frozen=True)
class WordnetWeights(LinkKinds):
    """The kinds, and what makes one link of a kind weigh more than another."""

    sense_rank_power: float = 0.53  # of a sense's place among its word's senses
    synset_size_power: float = 0.42  # of the number of its synonyms
    antonym_spread: float = 0.4  # the share of a link between two senses that also joins their synonyms
    derivation_spread: float = 0.6
    negating_suffix_factor: float = 2.7  # "-less" against "un-"
    gloss_frequency_power: float = 0.43  # of a word's count in all definitions
    gloss_length_power: float = 0.9  # of the number of words in the definition
    gloss_noun_factor: float = 0.56  # on a word of a definition that is always a noun
    privative: float = 4.4  # on the "lacking" of "lacking grace", which is itself unfavourable
    same_part_power: float = 0.78  # of 1 over the chance that two joined words are of one part of speech


@dataclass(frozen=True)
class CorpusWeights:
    """The links between a corpus's own words. A pair that "and" joins weighs 1."""

    but: float = 1.1
    or_: float = 0.66
    comma: float = 0.15
    both_counts_power: float = 0.12
    larger_count_power: float = 0.28
    inflection: float = 0.7
    suffix: float = 0.77
    negating_suffix: float = 0.98
    negating_prefix: float = 0.49
    neighbors: float = 0.35


RATING_FIELD = 0.01
PRIOR_FIELD = 0.3
RATING_FIELD_WITH_PRIOR = 0.05
