"""Fit the members, weigh them on held-out rows, and fold them into one linear model."""

import operator
from dataclasses import dataclass, replace
from functools import reduce
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from sentifast.classifier.calibration import Expectation, HeldOut, Mixing, best_classes, calibrate, logits_of_shares
from sentifast.classifier.examples import NEVER_HELD_OUT, TrainingSet
from sentifast.classifier.inference import LinearModel
from sentifast.classifier.members.bayes import bayes_members
from sentifast.classifier.members.member import Member, TermWeights, unseen_rows
from sentifast.classifier.members.phrases import phrase_member, usable_texts
from sentifast.classifier.members.prior import Mix, PriorMember
from sentifast.classifier.members.subset import LENGTH_FLOOR, LabelledTerms, Subset
from sentifast.classifier.members.sums import PARALLEL_TERMS
from sentifast.classifier.members.svm import svm_members
from sentifast.classifier.members.words import word_member
from sentifast.classifier.priors import PriorModel
from sentifast.classifier.term_shards import Terms, learn_terms
from sentifast.runtime import blas_threads, even_slices, map_in_threads, require_memory
from sentifast.text import Language, Tokens
from sentifast.vectors import WordVectors

BYTES_PER_WEIGHT = 28  # for each term, class and subset, while the members are fitted
PARALLEL_SCORES = 30_000  # of one member; with fewer, calibration's small steps would only contend for Python
BLOCK_WEIGHTS = 1 << 16  # are folded at a time, so that they stay in the processor's cache


@dataclass(frozen=True)
class Settings:
    language: Language
    max_ngram: int
    weighting: str
    cost: float | None  # the SVM's C, or None to follow the texts
    polarities: np.ndarray | None  # of the classes, if they have sides
    class_factors: np.ndarray | None  # that multiply the classes' shares, or None to make those equal
    has_own_vectors: bool  # rather than a WordVectors from elsewhere
    seed: int
    n_threads: int


class Mixture(NamedTuple):
    model: LinearModel
    n_samples: int
    n_held_out: int
    held_out_accuracy: float


def fit_mixture(
    training: TrainingSet, vectors: WordVectors | None, source: PriorModel | None, settings: Settings
) -> Mixture:
    """Every member is fitted to all rows, for the model, and once more without each fold, to learn its worth.

    `source` is the prior.
    """
    terms = learn_terms(
        training,
        usable_texts(training.unlabeled),
        [] if vectors is None else vectors.index_to_key,
        language=settings.language,
        max_ngram=settings.max_ngram,
        n_threads=settings.n_threads,
    )
    labelled = terms.labelled
    n_threads = settings.n_threads if labelled.n_rows * labelled.terms_per_row >= PARALLEL_TERMS else 1
    # With one text for each class none can be held out. They can still judge a prior, against members that score 0.
    has_folds = any((shard.folds != NEVER_HELD_OUT).any() for shard in labelled)
    tokens, labels, weights = _judging_rows(training, labelled, has_folds)
    with blas_threads(1):  # more would change the bits
        prior = None
        if source is not None:
            prior = PriorMember.consult(source, tokens, labels, training.classes, settings.polarities, n_threads)
        members = _members(terms, vectors, prior, settings)
        subsets = _subsets(labelled, members, settings.weighting, n_threads)
        whole, *partial = subsets
        whole_fits, *partial_fits = _fit_members(members, subsets, n_threads)

        scores = [np.zeros((len(labels), len(fit.bias)), np.float32) for fit in whole_fits]
        _score_held_out(partial, partial_fits, scores, n_threads)
        held_out = HeldOut(*_discount_seen(members, scores, tokens, whole), labels, weights)
        mix = _mix(held_out, prior, whole, n_threads)
        honest_mix = _traceable_mix(members, held_out, prior, whole) or mix

        is_balanced = settings.class_factors is None
        shift = -mix.shares if settings.class_factors is None else logits_of_shares(settings.class_factors)
        unknown_logits = mix.shares if is_balanced else logits_of_shares(whole.class_sizes)
        model = LinearModel(
            terms.index,
            weights=_fold_weights(whole_fits, mix.calibration.mixings, len(terms.index), n_threads),
            scales=whole.length_scales,
            bias=mix.calibration.logits([fit.bias for fit in whole_fits]),
            unknown_logits=unknown_logits,
            length_floor=LENGTH_FLOOR,
            prior=mix.prior,
        ).compacted()
    is_blank = np.diff(tokens.offsets)[:, None] == 0
    is_right = best_classes(np.where(is_blank, unknown_logits, honest_mix.logits) + shift) == held_out.labels
    accuracy = float(np.average(is_right, weights=held_out.weights)) if has_folds else float("nan")
    n_held_out = len(tokens) if has_folds else 0
    return Mixture(model.shifted(shift) if shift.any() else model, labelled.n_rows, n_held_out, accuracy)


def _members(terms: Terms, vectors: WordVectors | None, prior: PriorMember | None, settings: Settings) -> list[Member]:
    """The slowest come first, so that the threads finish together."""
    rows = next(iter(terms.labelled)).rows
    members = svm_members(terms.labelled, settings.cost, settings.seed) + bayes_members(terms.index, terms.labelled)
    if vectors is not None:
        members.append(word_member(rows, terms.index, vectors, settings.has_own_vectors, settings.n_threads))
    if terms.unlabeled is not None:
        members.append(phrase_member(rows, terms.unlabeled, settings.seed, settings.n_threads))
    if prior is not None:
        members += prior.folded_members(terms.index, terms.labelled.n_rows)
    return members


def _subsets(labelled: LabelledTerms, members: list[Member], weighting: str, n_threads: int) -> list[Subset]:
    """All rows, and then the rows outside each fold."""
    n_folds = 1 + max(int(shard.folds.max(initial=NEVER_HELD_OUT)) for shard in labelled)
    n_terms = len(labelled.least_rows)
    n_bytes = BYTES_PER_WEIGHT * n_terms * len(labelled.targets) * (n_folds + 1)
    require_memory(n_bytes, f"fitting {n_terms:,} terms for {labelled.n_classes} classes")
    has_vector = np.zeros(n_terms, bool)
    for member in members:
        has_vector[member.vector_terms] = True
    folds = None, *range(n_folds)
    across, within = (n_threads, 1) if n_threads <= len(folds) else (1, n_threads)
    return map_in_threads(Subset, [(labelled, fold, weighting, has_vector, within) for fold in folds], across)


def _fit_members(members: list[Member], subsets: list[Subset], n_threads: int) -> list[list[TermWeights]]:
    """Each subset's fit of each member. A job stays on one thread, so the number of threads changes no bit."""
    groups = [member.share_out(subsets[0].labelled.targets) for member in members]
    jobs = [
        (member, subset, targets)
        for member, member_groups in zip(members, groups, strict=True)
        for subset in subsets
        for targets in member_groups
    ]
    parts = iter(map_in_threads(lambda member, subset, targets: member.fit(subset, targets), jobs, n_threads))
    fits: list[list[TermWeights]] = [[] for _ in subsets]
    for member_groups in groups:
        for subset_fits in fits:
            subset_fits.append(TermWeights.join([next(parts) for _ in member_groups]))
    return fits


def _judging_rows(
    training: TrainingSet, labelled: LabelledTerms, has_folds: bool
) -> tuple[Tokens, np.ndarray, np.ndarray]:
    """The texts, labels and weights of all folds, or else of all rows, in the order of the shards."""
    parts = []
    for examples, shard in zip(training.store.fetch(training.shards), labelled, strict=True):
        rows = np.flatnonzero(shard.folds != NEVER_HELD_OUT) if has_folds else np.arange(len(shard.folds))
        parts.append((examples.tokens.take(rows), shard.labels[rows], shard.weights[rows]))
    tokens, labels, weights = zip(*parts, strict=True)
    return reduce(Tokens.extend, tokens), np.concatenate(labels), np.concatenate(weights)


def _score_held_out(
    subsets: list[Subset], fits: list[list[TermWeights]], scores: list[np.ndarray], n_threads: int
) -> None:
    """Fill in each member's scores for the held-out rows, each from the subset that lacks the row."""
    for subset, subset_fits in zip(subsets, fits, strict=True):
        n_earlier = 0
        for shard, factors in subset:
            held_out = np.flatnonzero(shard.folds != NEVER_HELD_OUT)
            places = np.flatnonzero(shard.folds[held_out] == subset.fold)
            rows = held_out[places]
            for member_scores, fit in zip(scores, subset_fits, strict=True):
                sums = fit.sums(shard.rows, rows, n_threads)
                member_scores[n_earlier + places] = sums * factors[rows, None] + fit.bias
            n_earlier += len(held_out)


def _discount_seen(
    members: list[Member], scores: list[np.ndarray], tokens: Tokens, whole: Subset
) -> tuple[list[np.ndarray], list[Expectation]]:
    """Each member's scores and expectation, with no say on texts whose labels it knows from elsewhere."""
    expectations = []
    for member, member_scores in zip(members, scores, strict=True):
        is_unseen, expectation = unseen_rows(tokens, member.fingerprints), member.expectation(whole)
        if not is_unseen.all():
            member_scores[~is_unseen] = 0
            expectation = replace(expectation, slope=expectation.slope * is_unseen.mean())
        expectations.append(expectation)
    return scores, expectations


def _mix(held_out: HeldOut, prior: PriorMember | None, whole: Subset, n_threads: int) -> Mix:
    """The mixes without and with the prior are calibrated side by side."""
    shares = logits_of_shares(whole.class_sizes)
    jobs: list[tuple[Any, ...]] = [(calibrate, held_out, shares)]
    if prior is not None:
        jobs.append((prior.calibrate, held_out, whole))
    calibrations = map_in_threads(operator.call, jobs, n_threads if held_out.scores[0].size >= PARALLEL_SCORES else 1)
    alone = Mix(calibrations[0], calibrations[0].logits(held_out.scores), shares)
    return alone if prior is None else prior.join(alone, calibrations[1], held_out, whole)


def _traceable_mix(members: list[Member], held_out: HeldOut, prior: PriorMember | None, whole: Subset) -> Mix | None:
    """The mix without whatever might have been made from the held-out labels, or None if there is no such thing."""
    is_kept = [member.is_traceable for member in members]
    kept_prior = prior if prior is not None and prior.source.is_traceable else None
    if all(is_kept) and kept_prior is prior:
        return None
    scores, expectations = list(compress(held_out.scores, is_kept)), list(compress(held_out.expectations, is_kept))
    return _mix(held_out._replace(scores=scores, expectations=expectations), kept_prior, whole, 1)


def _fold_weights(fits: list[TermWeights], mixings: list[Mixing], n_terms: int, n_threads: int) -> np.ndarray:
    """The mix is linear, so it is one weight for each term and target."""
    folded = np.zeros((n_terms, len(fits[0].bias)), np.float32)

    def add(fit: TermWeights, mixing: Mixing, part: slice) -> None:
        terms = part if fit.terms is None else fit.terms[part]
        weights, factor = fit.weights[:, part].T, np.float32(mixing)
        folded[terms] += weights @ factor if factor.ndim else weights * factor

    for fit, mixing in zip(fits, mixings, strict=True):
        blocks = even_slices(fit.weights.shape[1], folded.shape[1], BLOCK_WEIGHTS)
        map_in_threads(add, [(fit, mixing, slice(*block)) for block in blocks], n_threads)
    return folded
