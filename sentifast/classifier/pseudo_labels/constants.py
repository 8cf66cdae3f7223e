"""The fitted numbers of `from_lexicon`. `python -m bench.tune.pseudo_labels` refits them."""

from typing import NamedTuple


class ByLength(NamedTuple):
    """A number for the shortest texts and for the longest. In between it follows `longness`."""

    short: float
    long: float

    def at(self, longness: float) -> float:
        return self.short + longness * (self.long - self.short)


class Errors(NamedTuple):
    """The shares of each class that a count calls negative, on labelled corpora."""

    negatives: ByLength
    positives: ByLength


class Ranking(NamedTuple):
    """How naive Bayes corrects the first opinion."""

    trust: float  # the first opinion's weight beside naive Bayes, in a corpus of a million tokens
    plain_word_weight: float  # a word counts this much, plus the size of its polarity
    ratio_power: float  # above 1, telling terms count more than their log-ratio
    rounds: int


ERRORS = {
    "lexicon": Errors(ByLength(0.589, 0.214), ByLength(0.113, 0.102)),
    "seeds": Errors(ByLength(0.721, 0.455), ByLength(0.061, 0.418)),
    "prior": Errors(ByLength(0.768, 0.997), ByLength(0.116, 0.294)),
}
SEEDS_WEIGHT = ByLength(0.312, 1.286)  # in the share of positive texts, against the lexicon's

# The true log-odds for each standard deviation of the finished classifier's, without and with a prior.
SLOPE_ALONE = ByLength(1.15, 2.72)
SLOPE_WITH_PRIOR = ByLength(2.85, 1.93)

RANKING = Ranking(trust=0.25, plain_word_weight=0.3, ratio_power=1.5, rounds=2)
LEXICON_WEIGHT = (
    0.2  # in the first opinion, beside 1 for the prior. A general lexicon adds nothing, but a domain's must count
)
PRIOR_TRUST = 0.5  # in place of `Ranking.trust`, where there is a prior
