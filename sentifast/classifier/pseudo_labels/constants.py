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
    ratio_power: float  # above 1, telling terms count more than their log-ratio
    rounds: int


LEXICON_ALONE = Judge(0.61, 0.075, 0.828, 1.932)
WITH_PRIOR = Judge(0.796, 0.183, 2.409, 2.224)
RANKING = Ranking(trust=0.25, plain_word_weight=0.3, ratio_power=1.5, rounds=2)
LEXICON_WEIGHT = (
    0.2  # in the first opinion, beside 1 for the prior. A general lexicon adds nothing, but a domain's must count
)
PRIOR_TRUST = 0.5  # in place of `Ranking.trust`, where there is a prior
