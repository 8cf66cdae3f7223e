"""A model that was fitted elsewhere, as one more member: the ready English model, a classifier or a lexicon.

A prior has its own terms and its own length, so in full it can only be saved beside the other members, and it then
reads each text a second time. With many labels most of its worth lies in the terms that both have. Those are offered
first, as a member that folds into the others.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import expit

from sentifast.classifier.calibration import Calibration, Expectation, HeldOut, calibrate, logits_of_shares
from sentifast.classifier.inference import Prior, Scores, TermIndex
from sentifast.classifier.members.member import Member, TermWeights, unseen_rows
from sentifast.classifier.members.subset import Subset
from sentifast.classifier.priors import Alignment, PriorModel, align, without_marks
from sentifast.text import Tokens

# bench/tune/prior.py refits these.
SLOPE = 0.9
SLOPE_SPREAD = 0.2
CROSS_SPREAD = 0.05
BIAS_SPREAD = 0.15
EVEN_ROWS = 100  # added to each class before its share is believed, since the prior has a balance of its own
OTHERS_SHARE = 0.5  # of the slopes that the other members expect without a prior, once they have many rows
HALF_TRUSTED_ROWS = 200  # from so few, they expect half of that
LEAST_SHARE = 0.3  # for a member that must always have a say, so that even a few labels change the model

COST_PER_ROW = 0.01  # in nats: a prior that gains less does not repay the time that it adds to each prediction
LEAST_LOG_ODDS = -2.0  # that the prior helps, for it to be kept at all
# A handful of rows teach so little that a wrong prior loses little. This credit, in nats, fades between those sizes.
HANDFUL_CREDIT, HANDFUL_ROWS = 3.0, (10, 40)
MAX_CROSS_COEFFICIENTS = 200

LEAST_ROWS_TO_FOLD = 5000
LEAST_AGREEMENT_TO_FOLD = 0.2
FOLDED_SPREAD, FOLDED_CROSS_SPREAD = 3.0, 0.5  # the two models' lengths can be on any scale

# A model of long texts has never seen a short one, and leaves it to a prior that agrees with the labels.
SHORTEST_SHARE = 0.05  # of the training texts, which the prior takes over in part
LEAST_FULL_LENGTH = 25  # tokens
LEAST_AGREEMENT_TO_DEFER = 0.4


class Mix(NamedTuple):
    calibration: Calibration  # of the members that fold into one weight for each term
    logits: np.ndarray  # of the held-out rows
    shares: np.ndarray  # the logits of the classes' shares that the mix assumes
    prior: Prior | None = None


class SharedTerms(Member):
    """A prior's weights for the terms that the classifier has too. No row changes them."""

    def __init__(self, source: PriorModel, alignment: Alignment, index: TermIndex) -> None:
        their_ids = index.ids_in(source.model.index)
        terms = np.flatnonzero(their_ids >= 0)
        weights = source.model.weights[their_ids[terms]].astype(np.float32)
        self.weights = TermWeights(weights.T, np.zeros(source.model.n_scores), terms)
        self.direction, self.fingerprints = alignment.direction, source.fingerprints
        self.is_traceable = source.is_traceable

    def expectation(self, subset: Subset) -> Expectation:
        return _along(self.direction, 0.0, FOLDED_SPREAD, FOLDED_CROSS_SPREAD)

    def fit(self, subset: Subset, targets: range) -> TermWeights:
        return self.weights


@dataclass(frozen=True)
class PriorMember:
    """A prior, and what it makes of the held-out rows."""

    source: PriorModel
    scores: Scores
    is_unseen: np.ndarray
    alignment: Alignment

    @classmethod
    def consult(
        cls,
        source: PriorModel,
        tokens: Tokens,
        labels: np.ndarray,
        classes: np.ndarray,
        polarities: np.ndarray | None,
        n_threads: int,
    ) -> Self | None:
        """None if these held-out texts cannot judge the prior. `polarities` are the classes', if they have sides."""
        if tokens.lacks_marks:
            source = replace(source, model=without_marks(source.model))
        scores = source.model.score(tokens, n_threads)
        if np.count_nonzero(scores.is_known) < source.least_known_texts * len(tokens):
            return None
        alignment = align(source, scores.logits, labels, classes, polarities)
        return cls(source, scores, unseen_rows(tokens, source.fingerprints), alignment)

    def folded_members(self, index: TermIndex, n_rows: int) -> list[Member]:
        is_promising = n_rows >= LEAST_ROWS_TO_FOLD and self.alignment.agreement >= LEAST_AGREEMENT_TO_FOLD
        return [SharedTerms(self.source, self.alignment, index)] if is_promising else []

    def calibrate(self, held_out: HeldOut, whole: Subset) -> Calibration:
        """The mix of all members, with the prior last."""
        n_rows = whole.labelled.n_rows
        others_share = OTHERS_SHARE * n_rows / (n_rows + HALF_TRUSTED_ROWS)
        expectations = [
            one.scaled(max(others_share, LEAST_SHARE) if one.least > 0 else others_share)
            for one in held_out.expectations
        ]
        expectations.append(_along(self.alignment.direction, SLOPE, SLOPE_SPREAD, CROSS_SPREAD))
        joined = held_out._replace(scores=[*held_out.scores, self._unseen_logits()], expectations=expectations)
        return calibrate(joined, _even_shares(whole), BIAS_SPREAD)

    def join(self, alone: Mix, together: Calibration, held_out: HeldOut, whole: Subset) -> Mix:
        """A blend of the mixes without and with this prior, as far as the held-out rows bear out the second."""
        logits, shares = self._unseen_logits(), _even_shares(whole)
        trust = self._trust(gain=alone.calibration.loss - together.loss)

        def blend(without: Any, within: Any) -> Any:
            return (1 - trust) * without + trust * within

        *others, mixing = together.mixings
        calibration = Calibration(
            mixings=list(map(blend, alone.calibration.mixings, others, strict=True)),
            bias=blend(alone.calibration.bias, together.bias),
            loss=blend(alone.calibration.loss, together.loss),
        )
        prior = self._by_length(np.multiply(trust, mixing), next(iter(whole.labelled)).rows.n_tokens)
        if prior is None:
            return alone
        own = calibration.logits(held_out.scores)
        knots = zip(prior.shares(self.scores.n_tokens), prior.own_weights, prior.mixings, strict=True)
        parts = [share[:, None] * (own_weight * own + logits @ matrix) for share, own_weight, matrix in knots]
        return Mix(calibration, np.sum(parts, axis=0), blend(alone.shares, shares), prior)

    def _trust(self, gain: float) -> float:
        """The chance that the prior helps, from what it takes off the held-out loss. It is 0 if that is slight."""
        n_rows = len(self.is_unseen)
        credit = self.alignment.credit + np.interp(n_rows, HANDFUL_ROWS, (HANDFUL_CREDIT, 0))
        log_odds = gain + credit - COST_PER_ROW * n_rows
        return float(expit(log_odds)) if log_odds > LEAST_LOG_ODDS else 0.0

    def _by_length(self, mixing: np.ndarray, training_lengths: np.ndarray) -> Prior | None:
        """The prior's part for a text of each length, where `mixing` is for those like the training texts."""
        full_length = np.quantile(training_lengths, SHORTEST_SHARE)
        if full_length >= LEAST_FULL_LENGTH and self.alignment.agreement >= LEAST_AGREEMENT_TO_DEFER:
            lengths, own_weights, mixings = [0, full_length], [0, 1], [self.alignment.direction, mixing]
        elif mixing.any():
            lengths, own_weights, mixings = [0], [1], [mixing]
        else:
            return None
        biases = np.zeros((len(lengths), mixing.shape[1]))
        return Prior(self.source.model, np.array(lengths), np.array(own_weights), np.array(mixings), biases)

    def _unseen_logits(self) -> np.ndarray:
        return self.scores.logits * self.is_unseen[:, None]


def _even_shares(whole: Subset) -> np.ndarray:
    return logits_of_shares(whole.class_sizes + EVEN_ROWS)


def _along(direction: np.ndarray, slope: float, spread: float, cross_spread: float) -> Expectation:
    may_cross = direction.size <= MAX_CROSS_COEFFICIENTS
    return Expectation(slope, spread, cross_spread=cross_spread if may_cross else 0.0, direction=direction)
