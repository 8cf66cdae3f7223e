"""What the sampled softmax's constants trade: `python -m bench.tune.vectors`.

Each is varied alone, on IMDB's unrated reviews and on training sentences, and judged by the exact objective.
"""

from unittest.mock import patch

import sentifast as sf
from bench import data
from bench.common import print_table, seconds
from bench.vector_quality import ExactObjective
from bench.vectors import corpus, fit
from sentifast.text import Vocabulary, encode
from sentifast.vectors import document_step, sample_plan

TRIALS = {
    (sample_plan, "SIZE_FACTOR"): (0.75, 1.25, 2.5),
    (sample_plan, "SIZE_POWER"): (0.6, 0.8),
    (sample_plan, "SPREAD"): (1.0, 8.0),
    (sample_plan, "ELSEWHERE"): (0.0, 1.0),
    (sample_plan, "PLAIN_LENGTH"): (0.05, 2.0),
    (document_step, "SHORT_LENGTH"): (0.3, 1.5),
}


def vary(name: str, texts: list[str], V: int) -> None:
    tokens, options = encode(texts), {"n_components": 100, "max_features": V}
    exact = fit(tokens, softmax="exact", **options)
    judge, rows = ExactObjective(Vocabulary(exact.vectors_.index_to_key).count(tokens)), []
    exact_gain = judge.baseline - judge.loss(exact)
    for (module, constant), values in TRIALS.items():
        for value in values:
            model = sf.SentimentVectors(softmax="sampled", **options)
            with patch.object(module, constant, value):
                spent = seconds(lambda model=model: model.fit(tokens))
            rows.append([constant, value, spent, f"{(judge.baseline - judge.loss(model)) / exact_gain:.1%}"])
    print_table(name, ["constant", "value", "s", "gain kept"], rows)


if __name__ == "__main__":
    vary("20,000 reviews", data.imdb().unrated[:20_000], 20_000)
    vary("60,000 sentences", corpus("sentences")[:60_000], 12_000)
