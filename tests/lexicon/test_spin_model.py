import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp, xlogy
from sklearn.base import clone

import sentifast as sf

Graph, SpinModel = sf.LexicalGraph, sf.SpinModel


def planted(n_positive, n_negative, degree=12, noise=0.15, opposites=0.03, seed=0, prefix=""):
    """Words p0, p1 … and n0, n1 …; a `noise` share of the links wrongly join the two sides as alike."""
    random = np.random.default_rng(seed)
    sides = [[f"{prefix}{name}{at}" for at in range(n)] for name, n in (("p", n_positive), ("n", n_negative))]
    edges = []
    for side, other in (sides, sides[::-1]):
        for at, word in enumerate(side):
            edges.append((word, side[at - 1], 1))
            for draw in random.random(degree // 2):
                choices = other if draw < noise + opposites else side
                edges.append((word, choices[random.integers(len(choices))], -1 if draw < opposites else 1))
    return Graph.from_edges(edges), *sides


def accuracy(model, positive, negative):
    """On the worse side, so that a collapse scores 0."""
    lexicon = model.lexicon_
    return min(np.mean([lexicon[word] > 0 for word in positive]), np.mean([lexicon[word] < 0 for word in negative]))


def test_the_papers_model_is_exact(backend):
    graph, positive, negative = planted(6, 5, degree=4)
    graph = Graph(graph.words, graph.adjacency.sign())
    A, alpha, beta = graph.adjacency.toarray().astype(float), 0.7, 0.6
    degrees = np.count_nonzero(A, axis=1)
    W = A / np.sqrt(np.outer(degrees, degrees))
    a = np.array([(word in positive[:2]) - (word in negative[:2]) for word in graph.words], float)
    x = a
    for _ in range(200):
        x = np.tanh(beta * W @ x + 2 * alpha * a)
    q = np.stack([1 + x, 1 - x]) / 2
    energy = -beta / 2 * x @ W @ x + 2 * alpha * (1 - a * x)[a != 0].sum() + xlogy(q, q).sum()

    model = SpinModel.paper(beta, alpha=alpha, backend=backend).fit(graph, positive[:2], negative[:2])
    np.testing.assert_allclose(model.spins_, x, atol=1e-5)
    assert model.free_energy_ == pytest.approx(energy, abs=1e-5)
    assert model.magnetization_ == pytest.approx(x.mean(), abs=1e-5)
    assert model.leave_one_out_error_ == np.mean((a * (W @ x) < 0)[a != 0])
    assert model.critical_beta_ == pytest.approx(1 / np.linalg.eigvalsh(W)[-1], rel=1e-4)
    states = np.array(list(itertools.product([-1, 1], repeat=11)))
    energies = -beta / 2 * np.einsum("si,ij,sj->s", states, W, states) + alpha * ((states - a) ** 2)[:, a != 0].sum(1)
    assert 0 < model.free_energy_ + logsumexp(-energies) < 0.3


def test_the_papers_rules_pick_from_the_trace():
    graph, positive, negative = planted(100, 100, noise=0.3)
    model = SpinModel.paper(max_magnetization=0.05).fit(graph, positive[:3], negative[:2])
    trace = model.trace_
    np.testing.assert_allclose(trace.beta, np.arange(1, 21) / 10)
    assert 0.1 < model.beta_ == trace.beta[np.abs(trace.magnetization) < 0.05].max() < 1.3
    assert abs(trace.magnetization[-1]) > 0.8
    assert model.free_energy_ == pytest.approx(trace.free_energy[trace.beta == model.beta_][0])
    model = SpinModel.paper("leave_one_out", betas=[3, 0.5, 4]).fit(graph, positive[:30], negative[:10])
    assert model.beta_ == 0.5
    assert model.leave_one_out_error_ == model.trace_.leave_one_out_error.min() < model.trace_.leave_one_out_error[0]


def test_the_given_number_of_modes_is_removed():
    graph, positive, negative = planted(40, 40)
    model = SpinModel(n_modes=2, regularization=0).fit(graph, positive[:2], negative[:2])
    scale = abs(graph.adjacency).sum(axis=1) ** -0.5
    values = np.linalg.eigvalsh(graph.adjacency.toarray() * np.outer(scale, scale))[::-1]
    np.testing.assert_allclose([*model.removed_eigenvalues_, 1 / model.critical_beta_], values[:3], rtol=1e-3)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("n_seeds", [(1, 1), (10, 1), (1, 10), (40, 40)])
@pytest.mark.parametrize(("noise", "opposites"), [(0.15, 0.03), (0.02, 0), (0, 0.1)])
@pytest.mark.parametrize("sizes", [(200, 200), (1200, 400), (15, 15)])
def test_the_default_never_collapses(sizes, noise, opposites, n_seeds, seed):
    graph, positive, negative = planted(*sizes, noise=noise, opposites=opposites, seed=seed)
    model = SpinModel().fit(graph, positive[: n_seeds[0]], negative[: n_seeds[1]])
    assert model.beta_ < model.critical_beta_
    assert accuracy(model, positive, negative) > 0.85


def test_a_leading_mode_that_is_the_polarity_stays():
    graph, positive, negative = planted(50, 50, noise=0, opposites=0.1)
    assert SpinModel().fit(graph, positive[:1], negative[:1]).removed_eigenvalues_.size == 0


@pytest.mark.parametrize("bridge", [1, -1, 0])
@pytest.mark.parametrize("n_positive", [5, 7])
def test_ten_words(bridge, n_positive):
    positive, negative = list("abcdefghij"[:n_positive]), list("abcdefghij"[n_positive:])
    edges = [*itertools.combinations(positive, 2), *itertools.combinations(negative, 2), (positive[-1], "j", bridge)]
    for n_seeds in (1, 4):
        model = SpinModel().fit(Graph.from_edges(edges), positive[:n_seeds], negative[:1])
        assert accuracy(model, positive, negative) == 1


def test_each_component_is_solved_on_its_own():
    large, positive, negative = planted(200, 200)
    small, other_positive, other_negative = planted(40, 40, degree=40, prefix="other")
    graph = large | small | Graph.from_edges([("kind", "gentle"), ("gentle", "harsh", -1), ("table", "chair")])
    model = SpinModel().fit(graph, [positive[0], *other_positive[:10], "kind"], [negative[0], other_negative[0]])
    assert min(accuracy(model, positive, negative), accuracy(model, other_positive, other_negative)) > 0.95
    assert model.lexicon_["gentle"] > 0 > model.lexicon_["harsh"]
    assert model.lexicon_.unreached == ["table", "chair"]
    assert model.lexicon_["table"] == 0


def test_a_stranded_seed_does_not_collapse_the_rest():
    graph, positive, negative = planted(200, 200)
    model = SpinModel().fit(graph | Graph.from_edges([("island", "isle")]), positive[:3], ["island"])
    assert accuracy(model, positive, negative) > 0.9


def test_seeds_without_links():
    model = SpinModel().fit(Graph(["good", "bad", "table"], sparse.csr_array((3, 3))), ["good"], ["bad"])
    assert dict(model.lexicon_) == {"good": 1, "bad": -1, "table": 0}


def test_a_long_chain_is_reached_to_its_end():
    words = [f"w{at}" for at in range(40)]
    graph = Graph.from_edges([*itertools.pairwise(words), ("w0", "bad", -1)])
    assert accuracy(SpinModel().fit(graph, ["w0"], ["bad"]), words, ["bad"]) == 1


def test_flipping_the_seeds_flips_the_result_and_threads_change_nothing():
    graph, positive, negative = planted(1500, 1500)
    model = SpinModel(n_threads=1).fit(graph, positive[:4], negative[:2])
    np.testing.assert_array_equal(model.spins_, -SpinModel(n_threads=3).fit(graph, negative[:2], positive[:4]).spins_)
    twin = SpinModel(backend="numpy").fit(graph, positive[:4], negative[:2])
    np.testing.assert_allclose(twin.spins_, model.spins_, atol=1e-4)


def test_weights_and_neutral_words():
    graph = Graph.from_edges([("good", "okay"), ("okay", "bad"), ("good", "film"), ("film", "reel"), ("bad", "poor")])
    assert SpinModel(0.5, n_modes=0).fit(graph, {"good": 3}, {"bad": 1}).lexicon_["okay"] > 0
    assert SpinModel(0.5, n_modes=0).fit(graph, ["good"], {"bad": 3}).lexicon_["okay"] < 0
    lexicon = SpinModel().fit(graph, ["good"], ["bad"], neutral=["Film"]).lexicon_
    assert (lexicon["film"], lexicon["reel"], lexicon.unreached) == (0, 0, ["reel"])
    assert graph.n_links == 5


def test_a_field_can_stand_in_for_seeds():
    graph, positive, negative = planted(100, 100)
    field = dict.fromkeys(positive[:10], 0.1) | dict.fromkeys([*negative[:10], "absent"], -0.1)
    assert accuracy(SpinModel().fit(graph, field=field), positive, negative) > 0.95


def test_seeds_match_in_any_case_and_missing_ones_are_named():
    graph = Graph.from_edges([("good", "Nice"), ("good", "bad", -1)])
    with pytest.warns(UserWarning, match="'superb'"):
        model = SpinModel().fit(graph, ("GOOD", "superb"), np.array([" Bad"]))
    assert model.missing_seeds_ == ["superb"]
    assert model.lexicon_["nice"] > 0


@pytest.mark.parametrize(
    ("settings", "seeds", "message"),
    [
        ({}, (["good"], ["Good", "bad"]), "both the positive and the negative list: 'good'"),
        ({}, (["good"], ["bad"], ["bad"]), "negative and the neutral"),
        ({}, (["good"], ["awful"]), "no negative seed is in the graph: it lacks 'awful'"),
        ({}, ([], ["bad"]), "no positive seed"),
        ({}, ("good", ["bad"]), "single string"),
        ({}, ({"good": -1}, ["bad"]), "weight"),
        ({"beta": "best"}, (["good"], ["bad"]), "beta"),
        ({"beta": np.nan}, (["good"], ["bad"]), "beta"),
        ({"alpha": 0}, (["good"], ["bad"]), "alpha"),
        ({"n_modes": -1}, (["good"], ["bad"]), "n_modes"),
        ({"betas": []}, (["good"], ["bad"]), "betas"),
    ],
)
def test_bad_input_is_named(settings, seeds, message):
    with pytest.raises(ValueError, match=message):
        SpinModel(**settings).fit(Graph.from_edges([("good", "bad", -1)]), *seeds)


def test_use_before_fit_is_named():
    for name in ("lexicon_", "trace_"):
        with pytest.raises(AttributeError, match="not fitted"):
            getattr(SpinModel(), name)


def test_a_fitted_model_is_pickled_and_shared_between_threads():
    graph, positive, negative = planted(50, 50)
    model = SpinModel().fit(graph, positive[:4], negative[:4])
    copy = pickle.loads(pickle.dumps(model))

    def everything(fitted):
        return fitted.lexicon_.table()["stability"].tolist(), fitted.trace_.free_energy.tolist()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(everything, [model] * 4)) == [everything(copy)] * 4


def test_a_clone_has_the_settings_and_no_fit():
    model = sf.SpinModel.paper(0.5, alpha=3).fit(sf.LexicalGraph.from_edges([("good", "bad", -1)]), ["good"], ["bad"])
    assert repr(clone(model)) == repr(model) and not hasattr(clone(model), "spins_")


def test_settings_are_read_and_changed_as_in_scikit_learn():
    model = SpinModel(0.5, alpha=3)
    assert model.set_params(n_modes=1) is model
    assert repr(SpinModel(**model.get_params())) == repr(SpinModel(0.5, alpha=3, n_modes=1))
    with pytest.raises(ValueError, match="no parameter 'gamma'"):
        model.set_params(gamma=1)


def test_a_prior_is_moved_only_by_links_that_predict_it():
    graph, positive, negative = planted(300, 300)
    prior = dict.fromkeys(positive[::2], 0.8) | dict.fromkeys(negative[::2], -0.8)
    model = SpinModel().fit(graph, prior=prior)
    assert accuracy(model, positive[1::2], negative[1::2]) > 0.95
    assert np.mean([model.lexicon_[word] for word in positive[1::2]]) > 0.2

    shuffled = Graph(np.random.default_rng(0).permutation(graph.words), graph.adjacency)
    lexicon = SpinModel().fit(shuffled, [negative[0]], neutral=[positive[0]], prior=prior).lexicon_
    assert (lexicon[negative[0]], lexicon[positive[0]]) == (1, 0)
    assert max(abs(lexicon[word] - prior.get(word, 0)) for word in positive[1:] + negative[1:]) < 0.25
    with pytest.raises(ValueError, match=r"\[-1, 1\]"):
        SpinModel().fit(graph, prior={positive[0]: 4})
