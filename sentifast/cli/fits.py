"""The library calls that the options of `sentifast train` stand for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

import sentifast
from sentifast.cli import models
from sentifast.cli.labelled import MAX_CLASSES, LabelledTexts
from sentifast.cli.output import note, on_terminal
from sentifast.targets import LabelReader, RatingReader, orient, sample_stream
lazy from sentifast.cli.cluster import on_cluster

MAX_LEXICON_SAMPLE = 500_000  # texts; `from_lexicon` holds them in memory


@dataclass(frozen=True)
class Fits:
    texts: LabelledTexts
    positive: str | None
    negative: str | None
    threshold: float | None
    language: Any
    prior: str | None
    class_prior: float | None
    vectors: str | None
    dimensions: int | None
    max_words: int | None
    softmax: str | None
    max_samples: int | None
    max_megabytes: float
    scheduler: str | None
    shared_folder: str | None
    checkpoint: str | None
    warm_start: str | None
    seed: int
    threads: int | None

    def classifier(self) -> tuple[Any, LabelReader]:
        labels = LabelReader(tidy=True, threshold=self.threshold, max_classes=MAX_CLASSES)
        vectors = models.word_vectors(self.vectors) if self.vectors else "auto"
        if any((self.dimensions, self.max_words, self.softmax, self.checkpoint, self.warm_start, self.scheduler)):
            vectors = self._new_vectors()
        settings = {"vectors": vectors, "max_samples": self.max_samples, **self._classifier_settings()}
        model = sentifast.SentimentClassifier(self.positive, neg_label=self.negative, **settings)

        def pairs() -> Iterator[tuple[Any, Any]]:
            yield from self.texts.pairs(labels.read)
            if len(names := labels.names()) < 2:
                found = f"only {names[0]!r}" if names else "no label"
                raise ValueError(f"a classifier needs two classes, but the column {self.texts.label!r} has {found}")
            self._check_sides(labels)

        return model.fit_stream(pairs()), labels

    def word_vectors(self) -> tuple[Any, RatingReader]:
        ratings, model = RatingReader(self.positive, self.negative, MAX_CLASSES), self._new_vectors()
        if self.texts.rating_range and not (self.positive or self.negative):
            model.set_params(rating_range=self.texts.rating_range)

        def pairs() -> Iterator[tuple[Any, Any]]:
            yield from self.texts.pairs(ratings.read)
            self._check_sides(ratings.labels)

        return model.fit_stream(pairs()).set_params(verbose=False, warm_start=False), ratings

    def from_lexicon(self, path: str) -> tuple[Any, float]:
        """The classifier, and the share of the texts that it calls positive."""
        lexicon = models.load(path, "lexicon")[1]
        batches = (texts.to_pylist() for texts, _ in self.texts.pairs())
        max_rows, rng = self.max_samples or MAX_LEXICON_SAMPLE, np.random.default_rng(self.seed)
        sample, n_texts = sample_stream(batches, max_rows, 1e6 * self.max_megabytes, rng)
        if len(sample) < n_texts:
            limits = f"--max-samples {max_rows} and --max-megabytes {self.max_megabytes:g}"
            note(f"Note: it is fitted on a sample of {len(sample):,} of the {n_texts:,} texts; the limits are {limits}")
        model = sentifast.SentimentClassifier.from_lexicon(
            lexicon, sample, self.class_prior, **self._classifier_settings()
        )
        return model, float(model.predict(sample).mean())

    def _classifier_settings(self) -> dict[str, Any]:
        prior = models.prior(self.prior or "auto", "classifier", "lexicon")
        return {"language": self.language, "prior": prior, "n_threads": self.threads, "random_state": self.seed}

    def _check_sides(self, labels: LabelReader) -> None:
        """A wrong --positive is reported under that name, and before the fit."""
        if self.positive or self.negative:
            orient(labels.classes().values, self.positive, self.negative, ("--positive", "--negative"))

    def _new_vectors(self) -> Any:
        chosen = {"n_components": self.dimensions, "max_features": self.max_words, "softmax": self.softmax}
        settings: dict[str, Any] = {name: value for name, value in chosen.items() if value}
        settings |= {"n_threads": self.threads, "checkpoint": self.checkpoint, "verbose": on_terminal()}
        if self.warm_start:
            model = models.load(self.warm_start, "vectors")[1].set_params(warm_start=True, **settings)
        else:
            model = sentifast.SentimentVectors(random_state=self.seed, **settings)
        if self.scheduler:
            return on_cluster(model, self.scheduler, self.shared_folder)
        return model
