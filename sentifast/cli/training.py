"""Fit a model on a command's files: all at once if they are small, or else the vectors first, on the stream."""

import random
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import sentifast
from sentifast.cli import models
from sentifast.cli.inputs import Examples, Source
from sentifast.cli.labels import Key, Labels, Sides
from sentifast.cli.output import note, on_terminal
from sentifast.cli.sample import Sample

BATCH_ROWS = 16_384  # one shard of the vectors' training
HELD_OUT_SHARE, MAX_HELD_OUT = 0.1, 10_000


@dataclass
class Training:
    """The options of `sentifast train`, and the fits that they describe."""

    source: Source
    label: str | None
    unlabeled: tuple[str, ...]
    positive: str | None
    negative: str | None
    threshold: float | None
    vectors_only: bool
    dimensions: int | None
    max_words: int | None
    vectors: str | None
    max_samples: int
    max_megabytes: float
    scheduler: str | None
    shared_folder: str | None
    checkpoint: str | None
    warm_start: str | None
    seed: int
    threads: int | None

    def __post_init__(self) -> None:
        self.labels = Labels(self.threshold, any_ratings=self.vectors_only and not (self.positive or self.negative))
        self.sides = Sides(self.positive, self.negative)
        self.ratings: dict[Any, float | None] = {}  # what the vectors took each label for

    def _stream(self) -> Iterator[Examples]:
        yield from self.source.examples(self.label, self.labels, BATCH_ROWS)
        if self.unlabeled:
            yield from replace(self.source, files=self.unlabeled).examples(None, self.labels, BATCH_ROWS)

    def _new_sample(self) -> Sample:
        return Sample(self.max_samples, 1e6 * self.max_megabytes, self.seed)

    def _new_vectors(self) -> Any:
        settings: dict[str, Any] = {"n_threads": self.threads, "checkpoint": self.checkpoint, "verbose": on_terminal()}
        if self.warm_start:
            return models.load(self.warm_start, "vectors")[1].set_params(warm_start=True, **settings)
        sizes = {"n_components": self.dimensions, "max_features": self.max_words}
        settings |= {name: size for name, size in sizes.items() if size}
        return sentifast.SentimentVectors(random_state=self.seed, **settings)

    def _new_classifier(self, vectors: Any) -> Any:
        names = self.labels.names()
        if len(names) < 2:
            found = f"only {next(iter(names.values()))!r}" if names else "no label"
            raise ValueError(f"a classifier needs two classes, but the column {self.label!r} has {found}")
        positive, negative = self.sides.labels(names)
        return sentifast.SentimentClassifier(
            positive,
            neg_label=negative,
            vectors=vectors,
            max_samples=None,
            n_threads=self.threads,
            random_state=self.seed,
        )

    def fit_vectors(self, stream: Iterator[Examples] | None = None) -> Any:
        model = self._new_vectors()
        pairs = self._rated(stream or self._stream())
        if self.scheduler:
            from sentifast.cli.cluster import fit_on_cluster

            fit_on_cluster(model, pairs, self.scheduler, self.shared_folder)
        else:
            model.fit_stream(pairs)
        return model.set_params(verbose=False, warm_start=False)

    def _rated(self, stream: Iterator[Examples]) -> Iterator[tuple[list[str], list[Any]]]:
        """Labels become ratings if it is known which are positive, and stay categories if not."""
        ratings: dict[Key | None, float] | None = None
        other = 0.5 if self.sides.named else None
        for batch in stream:
            if ratings is None and self.labels.first is not None:  # a stream must be judged by its first labels
                ratings = {} if self.threshold is not None else self.sides.ratings(self.labels.names())
            values: list[Any] = batch.ratings
            if ratings:
                values = [None if key is None else ratings.get(key, other) for key in values]
            yield batch.texts, values
        self.sides.labels(names := self.labels.names())  # a wrong --positive is reported before the fit
        if ratings:
            self.ratings = {name: ratings.get(key, other) for key, name in names.items()}
        if late := [str(name) for name, rating in self.ratings.items() if rating is None]:
            note(
                f"Note: the vectors take {', '.join(late)} as unrated; name the two ends with --positive and --negative"
            )

    def fit_from_lexicon(self, path: str) -> Any:
        lexicon, sample = models.load(path, "lexicon")[1], self._new_sample()
        for batch in self._stream():
            for text in batch.texts:
                sample.add(text, None)
        texts = self._drawn(sample, "texts")[0]
        return sentifast.SentimentClassifier.from_lexicon(
            lexicon, texts, n_threads=self.threads, random_state=self.seed
        )

    def fit_classifier(self) -> Any:
        stream, head, rows, characters = self._stream(), deque[Examples](), 0, 0
        given = models.word_vectors(self.vectors) if self.vectors else None
        if not (self.scheduler or self.warm_start):
            for batch in stream:
                head.append(batch)
                rows, characters = rows + len(batch.texts), characters + sum(map(len, batch.texts))
                if rows > self.max_samples or characters > 1e6 * self.max_megabytes:
                    break
            else:
                return self._fit_in_memory(head, given)
        return self._fit_in_stages(chain((head.popleft() for _ in range(len(head))), stream), given)

    def _fit_in_memory(self, batches: deque[Examples], vectors: Any) -> Any:
        if vectors is None:
            vectors = self._new_vectors() if self.dimensions or self.max_words or self.checkpoint else "auto"
        classifier, names = self._new_classifier(vectors), self.labels.names()
        rows = [row for batch in batches for row in zip(batch.texts, batch.classes, batch.ratings, strict=True)]
        texts, classes, ratings = zip(*(row for row in rows if row[1] is not None), strict=True)
        return classifier.fit(
            texts,
            [names[key] for key in classes],
            ratings=None if self.threshold is None else ratings,
            unlabeled=[text for text, key, _ in rows if key is None] or None,
        )

    def _fit_in_stages(self, stream: Iterator[Examples], vectors: Any) -> Any:
        """The classifier cannot hide labels from vectors that are already trained, so the held-out rows are ours."""
        sample, held_out = (
            self._new_sample(),
            Sample(MAX_HELD_OUT, HELD_OUT_SHARE * 1e6 * self.max_megabytes, self.seed),
        )
        draw = random.Random(self.seed + 1).random

        def sampled() -> Iterator[Examples]:
            for batch in stream:
                for row, (text, key) in enumerate(zip(batch.texts, batch.classes, strict=True)):
                    if key is None:
                        continue
                    if sample.seen[key] >= 2 and draw() < HELD_OUT_SHARE:
                        held_out.add(text, key)
                        batch.ratings[row] = None
                    else:
                        sample.add(text, key)
                yield batch
            self._new_classifier(None)  # reports faulty labels before the fit

        if vectors is None:
            vectors = self.fit_vectors(sampled()).vectors_
        else:
            deque(sampled(), maxlen=0)
        classifier, names = self._new_classifier(vectors), self.labels.names()
        texts, keys = self._drawn(sample, "labelled texts", held_out.seen.total())
        labels = [names[key] for key in keys]
        classifier.fit(texts, labels)
        test_texts, test_keys = held_out.rows()
        if test_texts:
            test_labels = [names[key] for key in test_keys]
            accuracy = float((classifier.predict(test_texts) == test_labels).mean())
            if len(texts) == sample.seen.total():  # every label counts when there are few
                classifier.fit(texts + test_texts, labels + test_labels)
            classifier.held_out_accuracy_, classifier.n_held_out_ = accuracy, len(test_texts)
        return classifier

    def _drawn(self, sample: Sample, what: str, others: int = 0) -> tuple[list[str], list[Any]]:
        texts, keys = sample.rows()
        if len(texts) < sample.seen.total():
            note(
                f"Note: the linear model is fitted on a stratified sample of {len(texts):,} of the "
                f"{sample.seen.total() + others:,} {what}; the limits are --max-samples {self.max_samples} "
                f"and --max-megabytes {self.max_megabytes:g}"
            )
        return texts, keys
