"""What dropping a classifier's weaker phrases costs, on a fifth of the training texts: `python -m bench.tune.pruning`.

KEPT_SHARE is the least of these shares that costs no task 0.1 points of accuracy.
"""

from unittest.mock import patch

import numpy as np

import sentifast as sf
from bench.common import print_table
from bench.prediction import tasks
from sentifast.classifier.inference import LinearModel, model

SHARES = (0.5, 0.25)
RUN = 100  # neighbouring texts review the same thing, so they are held out together


def main() -> None:
    rows = []
    for task in tasks():
        texts, labels = np.array(task.train_texts, object), task.train_labels
        is_held_out = np.arange(len(texts)) // RUN % 5 == 0
        with patch.object(LinearModel, "compacted", lambda self: self):
            whole = sf.SentimentClassifier().fit(texts[~is_held_out], labels[~is_held_out]).predictor_
        with patch.object(model, "MANY_PHRASE_WEIGHTS", 0):
            models = [whole.model, whole.model.narrowed(), *map(whole.model.compacted, SHARES)]
        predictions = (whole.classes[one.score(texts[is_held_out]).best_classes()] for one in models)
        rows.append([task.name, *(100 * np.mean(predicted == labels[is_held_out]) for predicted in predictions)])
    print_table("Accuracy", ["task", "float32", "float16", *(f"{share:.0%} of phrases" for share in SHARES)], rows)


if __name__ == "__main__":
    main()
