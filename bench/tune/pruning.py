"""What dropping a classifier's weaker phrases costs, on a fifth of the training texts: `python -m bench.tune.pruning`.

Accuracy on a few thousand texts moves by 0.2 points by chance, so choose KEPT_SHARE by the log-loss.
"""

from unittest.mock import patch

import numpy as np

import sentifast as sf
from bench.common import print_table
from bench.prediction import tasks
from sentifast.classifier.inference import LinearModel, model

SHARES = (0.5, 0.25)
RUN = 100  # neighbouring texts review the same thing, so they are held out together


def quality(probabilities: np.ndarray, truth: np.ndarray) -> str:
    loss = -np.log(probabilities[np.arange(len(truth)), truth]).mean()
    return f"{100 * np.mean(probabilities.argmax(axis=1) == truth):.2f} / {loss:.4f}"


def main() -> None:
    rows = []
    for task in tasks():
        texts, labels = np.array(task.train_texts, object), task.train_labels
        is_held_out = np.arange(len(texts)) // RUN % 5 == 0
        with patch.object(LinearModel, "compacted", lambda self: self):
            whole = sf.SentimentClassifier().fit(texts[~is_held_out], labels[~is_held_out]).predictor_
        with patch.object(model, "MANY_PHRASE_WEIGHTS", 0):
            models = [whole.model, whole.model.narrowed(), *map(whole.model.compacted, SHARES)]
        truth = whole.classes.searchsorted(labels[is_held_out])
        rows.append([task.name, *(quality(one.score(texts[is_held_out]).probabilities(), truth) for one in models)])
    header = ["task", "float32", "float16", *(f"{share:.0%} of phrases" for share in SHARES)]
    print_table("Accuracy / log-loss", header, rows)


if __name__ == "__main__":
    main()
