"""The fitted numbers of `from_lexicon`. `python -m bench.tune.pseudo_labels` refits them."""

from typing import NamedTuple


class Judge(NamedTuple):
    """How a first opinion of the texts behaves on labelled corpora."""

    negatives_called_negative: float
    positives_called_negative: float
    short_slope: float  # true log-odds for each standard deviation of the finished classifier's, on the shortest texts
    long_slope: float  # and on the longest


class Ranking(NamedTuple):
    """How naive Bayes corrects the first opinion."""

    trust: float  # the first opinion's weight beside naive Bayes, in a corpus of a million tokens
    plain_word_weight: float  # a word counts this much, plus the size of its polarity
    topic_power: float  # how hard the words that recur within a text are damped
    smoothing: float  # texts added to each term's counts
    ratio_power: float  # above 1, telling terms count more than their log-ratio
    length_power: float  # a text's sum is divided by its length to this power
    rounds: int
    vector_weight: float  # of the word vectors' view, where there is no prior


LEXICON_ALONE = Judge(0.576, 0.071, 1.3, 2.5)
WITH_PRIOR = Judge(0.8, 0.2, 2.0, 3.0)
RANKING = Ranking(0.25, 0.3, 3.0, 4.0, 1.5, 0.75, 2, 0.4)
LEXICON_WEIGHT = 0.3  # in the first opinion, beside 1 for the prior
PRIOR_TRUST = 1.0  # in place of `Ranking.trust`, where there is a prior
