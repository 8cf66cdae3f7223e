"""A model that was fitted elsewhere, as one more member: the ready English model, a classifier or a lexicon.

It keeps its own terms and its own length, so it is not folded into the others but saved beside them.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sentifast.classifier.calibration import Calibration, Expectation, HeldOut, calibrate, logits_of_shares
from sentifast.classifier.inference import Prior
from sentifast.classifier.members.member import unseen_rows
from sentifast.classifier.members.subset import Subset
from sentifast.classifier.priors import Alignment, PriorModel, align
from sentifast.text import Tokens

# bench/tune/prior.py refits these.
SLOPE = 0.8
SLOPE_SPREAD = 0.2
CROSS_SPREAD = 0.1
OTHERS_SHARE = 0.4  # of the slopes that the other members expect without a prior
BIAS_SPREAD = 0.25
EVEN_ROWS = 20  # added to each class before its share is believed, since the prior has a balance of its own

COST_PER_ROW = 0.005  # in nats: a prior that gains less does not repay the time that it adds to each prediction
LEAST_UNSEEN_SHARE = 0.5  # of the held-out rows. A prior that was trained on more of them cannot be judged
MAX_CROSS_COEFFICIENTS = 200

# A model of long texts has never seen a short one, and leaves it to a prior that agrees with the labels.
SHORTEST_SHARE = 0.05  # of the training texts, which the prior takes over in part
LEAST_FULL_LENGTH = 25  # tokens
LEAST_AGREEMENT = 0.4  # a correlation


class Mix(NamedTuple):
    calibration: Calibration  # of the members other than the prior
    logits: np.ndarray  # of the held-out rows
    prior: Prior | None = None


@dataclass(frozen=True)
class PriorMember:
    source: PriorModel
    classes: np.ndarray
    polarities: np.ndarray | None  # of the classes, if they have sides

    def join(self, alone: Mix, held_out: HeldOut, tokens: Tokens, whole: Subset, n_threads: int) -> Mix:
        """The mix with this prior in it, as far as the held-out rows, whose texts are `tokens`, bear it out."""
        scores = self.source.model.score(tokens, n_threads)
        if np.count_nonzero(scores.is_known) < self.source.least_known_texts * len(tokens):
            return alone
        alignment = align(self.source, scores.logits, held_out.labels, self.classes, self.polarities)
        is_unseen = unseen_rows(tokens, self.source.fingerprints)
        logits = scores.logits * is_unseen[:, None]

        together = _calibrate_together(held_out, logits, alignment, whole.class_sizes)
        gain = alone.calibration.loss - together.loss + alignment.credit
        is_useful = gain > COST_PER_ROW * len(tokens) and is_unseen.sum() >= LEAST_UNSEEN_SHARE * len(tokens)
        if is_useful:
            *others, mixing = together.mixings
            calibration = together._replace(mixings=others)
        else:
            calibration, mixing = alone.calibration, np.zeros_like(alignment.direction)

        full_length = np.quantile(next(iter(whole.labelled)).rows.n_tokens, SHORTEST_SHARE)
        if full_length >= LEAST_FULL_LENGTH and alignment.agreement >= LEAST_AGREEMENT:
            lengths, own_weights, mixings = [0, full_length], [0, 1], [alignment.direction, mixing]
        elif is_useful:
            lengths, own_weights, mixings = [0], [1], [mixing]
        else:
            return alone
        biases = np.zeros((len(lengths), len(calibration.bias)))
        prior = Prior(self.source.model, np.array(lengths), np.array(own_weights), np.array(mixings), biases)

        own = calibration.logits(held_out.scores)
        by_length = [weight * own + logits @ matrix for weight, matrix in zip(own_weights, mixings, strict=True)]
        return Mix(calibration, (prior.shares(scores.n_tokens)[:, :, None] * by_length).sum(axis=0), prior)


def _calibrate_together(
    held_out: HeldOut, logits: np.ndarray, alignment: Alignment, class_sizes: np.ndarray
) -> Calibration:
    cross_spread = CROSS_SPREAD if alignment.direction.size <= MAX_CROSS_COEFFICIENTS else 0.0
    expectations = [one.scaled(OTHERS_SHARE) for one in held_out.expectations]
    expectations.append(Expectation(SLOPE, SLOPE_SPREAD, cross_spread=cross_spread, direction=alignment.direction))
    joined = held_out._replace(scores=[*held_out.scores, logits], expectations=expectations)
    return calibrate(joined, logits_of_shares(class_sizes + EVEN_ROWS), BIAS_SPREAD)
