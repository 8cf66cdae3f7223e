"""Refit the numbers in sentifast/lexicon/fitted.py: `python -m bench.tune.lexicon [wordnet] [corpus_links] [fields]`.

`wordnet` and `corpus_links` fit the weights of links to the words of tuning_lexicon.tsv, none of which the General
Inquirer lists. They take Gauss-Newton steps from the present values, and end with an ablation of each weight.
`fields` chooses on those words and on training texts. Each part rewrites its numbers in that file.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import sentifast as sf
from bench.common import print_table, run_sections
from bench.data import gold_lexicon, imdb, products
from bench.lexicon import corpus, wordnet_path
from sentifast.induction import CorpusEvidence
from sentifast.lexicon import NEGATIVE_SEEDS, POSITIVE_SEEDS, fitted
from sentifast.lexicon.graph.networks import WordnetLinks
from sentifast.lexicon.graph.wndb import read_wndb
from sentifast.lexicon.spin import couplings
from sentifast.text import ENGLISH, encode

Weights = Mapping[str, float]
Margins = Callable[[Weights], np.ndarray]  # from weights to how rightly each tuning word is scored, on each graph

SHARPNESS = 4.0  # of the smoothed count of errors, where a margin of 1 is about the median tuning word's
PULL = 0.5  # the errors that a weight must save to move by a factor of e
N_GRAPHS = 2  # that each fit is scored on; the loss is their mean
N_ROUNDS = 2  # each measures the slopes anew, which is nearly all of the cost
STEPS_PER_ROUND = 8
PROBE = 0.1  # the change of a log weight that measures its slope
MAX_STEP = 0.2
FIELDS = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
NOISE = {"share of new words right": 0.01, "AUC": 0.003}  # about one standard error


def margins_on(graph: sf.LexicalGraph, gold: Mapping[str, int]) -> np.ndarray:
    """Above 0 for a tuning word of the right sign. A very sure word counts little more than a sure one."""
    model = sf.SpinModel(n_threads=1).fit(graph, POSITIVE_SEEDS, NEGATIVE_SEEDS)
    spins = model.spins_ * couplings.normalizers(graph.adjacency, model.regularization)
    numbers = dict(zip(graph.words, range(len(graph)), strict=True))
    signed = np.array([sign * spins[numbers[word]] if word in numbers else 0 for word, sign in gold.items()])
    return np.arcsinh(signed / np.median(np.abs(signed[signed != 0])))


def loss(margins: np.ndarray) -> float:
    """A smooth count of errors. It is bounded, because some tuning words have a sense that WordNet lacks."""
    return float(expit(-SHARPNESS * margins).sum() / N_GRAPHS)


def best_step(margins: np.ndarray, slopes: np.ndarray, drift: np.ndarray, limit: float) -> np.ndarray:
    """The best change of the log weights, which lie `drift` from their start, if the margins were linear in them."""

    def objective(step: np.ndarray) -> tuple[float, np.ndarray]:
        errors = expit(-SHARPNESS * (margins + slopes @ step))
        gradient = -SHARPNESS * (errors * (1 - errors)) @ slopes / N_GRAPHS
        return errors.sum() / N_GRAPHS + PULL * ((drift + step) ** 2).sum(), gradient + 2 * PULL * (drift + step)

    return minimize(objective, np.zeros(len(drift)), jac=True, bounds=[(-limit, limit)] * len(drift)).x


def refit(margins_of: Margins, present: Weights, others: Mapping[str, Margins]) -> dict[str, float]:
    """Fit the weights. Then ablate each, and score the `others` as ablations too."""
    names, start = list(present), np.log(list(present.values()))

    def weights_at(logs: np.ndarray) -> dict[str, float]:
        return dict(zip(names, np.exp(logs).tolist(), strict=True))

    logs, margins = start, margins_of(weights_at(start))
    print(f"loss {loss(margins):.1f} at the start")
    for _ in range(N_ROUNDS):
        probes = (margins_of(weights_at(logs + PROBE * unit)) for unit in np.eye(len(names)))
        slopes = np.column_stack([(probe - margins) / PROBE for probe in probes])
        limit = MAX_STEP
        for _ in range(STEPS_PER_ROUND):
            step = best_step(margins, slopes, logs - start, limit)
            trial = margins_of(weights_at(logs + step))
            slopes += np.outer(trial - margins - slopes @ step, step) / (step @ step or 1)  # Broyden's correction
            if loss(trial) < loss(margins):
                logs, margins = logs + step, trial
            else:
                limit /= 2
        print(f"loss {loss(margins):.1f}, {np.mean(margins[margins != 0] > 0):.2%} right", flush=True)

    weights, rows = weights_at(logs), []
    ablated = {name: margins_of(weights | {name: 0.0}) for name in names}
    for name, worse in (ablated | {name: other(weights) for name, other in others.items()}).items():
        words_lost = ((margins > 0).sum() - (worse > 0).sum()) / N_GRAPHS
        rows.append([name, weights.get(name, ""), words_lost, loss(worse) - loss(margins)])
    print_table("Without each", ["weight", "value", "words lost", "loss added"], rows)
    return weights


def rewrite(values: Weights, after: str = "") -> None:
    """Set each name where it first stands in fitted.py after the text `after`."""
    path = Path(fitted.__file__)
    source = path.read_text("utf-8")
    head, tail = source[: source.index(after)], source[source.index(after) :]
    for name, value in values.items():
        rounded = float(f"{value:.2g}")
        tail = re.sub(rf"^( *{name}(?:: float)? = )[\d.]+", rf"\g<1>{rounded}", tail, count=1, flags=re.MULTILINE)
    path.write_text(head + tail, "utf-8")


def wordnet() -> None:
    """On WordNet with IMDB's conjunctions, and on WordNet alone."""
    gold, database, tokens = gold_lexicon("tuning_lexicon"), read_wndb(wordnet_path()), corpus()
    glosses = encode(database.definitions + database.examples, punctuation=True)
    find_links = partial(WordnetLinks, database, glosses, tokens, as_published=False, n_threads=None)

    def margins_of(found: WordnetLinks, weights: Weights) -> np.ndarray:
        alone = {**weights, "and_": 0, "but": 0, "comma": 0}
        matrices = (found.adjacency(fitted.WordnetWeights(**each)) for each in (weights, alone))
        return np.concatenate([margins_on(sf.LexicalGraph._of(found.lemmas.words, each), gold) for each in matrices])

    lists = {
        f"the list of {name}": partial(margins_of, find_links(ENGLISH.replace(**{name: ()})))
        for name in ("privatives", "gloss_negations")
    }
    present = asdict(fitted.WordnetWeights())
    del present["antonym"]  # the unit of the others
    rewrite(refit(partial(margins_of, find_links(ENGLISH)), present, lists), after="class LinkKinds")


def corpus_links() -> None:
    """On 75,000 reviews and on 15,000, with no prior."""
    gold, tokens = gold_lexicon("tuning_lexicon"), corpus()
    corpora = [CorpusEvidence(part, None, ENGLISH) for part in (tokens, tokens.take(slice(None, None, 5)))]

    def margins_of(weights: Weights) -> np.ndarray:
        return np.concatenate([margins_on(each.graph(fitted.CorpusWeights(**weights)), gold) for each in corpora])

    rewrite(refit(margins_of, asdict(fitted.CorpusWeights()), {}), after="class CorpusWeights")


def fields() -> None:
    """Induce from half of the training reviews, and from half of the product sentences."""
    sentences, labels, _ = products()
    opinions = [text for text, label in zip(sentences, labels, strict=True) if label != "none"]
    gold, train, halves = gold_lexicon("tuning_lexicon"), imdb().train, []
    for texts, truth in ((train.texts, train.labels), (opinions, labels[labels != "none"] == "positive")):
        evidence = CorpusEvidence(encode(texts[::2], punctuation=True), truth[::2].astype(float), ENGLISH)
        halves.append((evidence, evidence.polarities_in(sf.english().lexicon), texts[1::2], truth[1::2]))

    def induced(evidence: CorpusEvidence, prior: Weights | None, rating_field: float) -> sf.Lexicon:
        graph = evidence.graph(fitted.CorpusWeights(), prior)
        seeds = ([word for word in side if word in graph.words] for side in (POSITIVE_SEEDS, NEGATIVE_SEEDS))
        return sf.SpinModel().fit(graph, *seeds, field=evidence.field(rating_field), prior=prior).lexicon_

    def new_words_right(prior_field: float) -> Iterator[float]:
        """On the tuning words, which are taken out of the prior."""
        for evidence, known, _, _ in halves:
            with patch.object(fitted, "PRIOR_FIELD", prior_field):
                lexicon = induced(evidence, {word: known[word] for word in known.keys() - gold.keys()}, 0)
            yield np.mean([lexicon[word] * sign > 0 for word, sign in gold.items() if word in lexicon])

    def other_half_ranked(rating_field: float, use_prior: bool) -> Iterator[float]:
        for evidence, known, texts, truth in halves:
            yield roc_auc_score(truth, induced(evidence, known if use_prior else None, rating_field).score(texts))

    def choose(name: str, measure: str, scores_at: Callable[[float], Iterator[float]]) -> None:
        """The weakest field that is about as good as the best, since a stronger one drowns the seeds."""
        scores = {value: float(np.mean(list(scores_at(value)))) for value in FIELDS}
        print_table(name, ["value", measure], scores.items())
        setattr(fitted, name, min(value for value in FIELDS if scores[value] >= max(scores.values()) - NOISE[measure]))
        rewrite({name: getattr(fitted, name)})

    choose("PRIOR_FIELD", "share of new words right", new_words_right)
    choose("RATING_FIELD", "AUC", partial(other_half_ranked, use_prior=False))
    choose("RATING_FIELD_WITH_PRIOR", "AUC", partial(other_half_ranked, use_prior=True))


if __name__ == "__main__":
    run_sections(wordnet, corpus_links, fields)
