"""The fitted numbers of `from_lexicon`. `python -m bench.tune.pseudo_labels` refits them."""

from typing import NamedTuple


class ByLength(NamedTuple):
    """A number for the shortest texts and for the longest. In between it follows `longness`."""

    short: float
    long: float

    def at(self, longness: float) -> float:
        return self.short + longness * (self.long - self.short)


class Judge(NamedTuple):
    """How a first opinion of the texts behaves on labelled corpora."""

    negatives_called_negative: ByLength
    positives_called_negative: ByLength
    slope: ByLength  # true log-odds for each standard deviation of the finished classifier's


class Ranking(NamedTuple):
    """How naive Bayes corrects the first opinion."""

    trust: float  # the first opinion's weight beside naive Bayes, in a corpus of a million tokens
    plain_word_weight: float  # a word counts this much, plus the size of its polarity
    ratio_power: float  # above 1, telling terms count more than their log-ratio
    rounds: int


LEXICON_ALONE = Judge(ByLength(0.598, 0.29), ByLength(0.12, 0.118), ByLength(1.16, 2.65))
WITH_PRIOR = Judge(ByLength(0.743, 1.028), ByLength(0.137, 0.458), ByLength(2.63, 1.7))
RANKING = Ranking(trust=0.25, plain_word_weight=0.3, ratio_power=1.5, rounds=2)
LEXICON_WEIGHT = (
    0.2  # in the first opinion, beside 1 for the prior. A general lexicon adds nothing, but a domain's must count
)
PRIOR_TRUST = 0.5  # in place of `Ranking.trust`, where there is a prior
