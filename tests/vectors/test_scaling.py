import errno
import gzip
import os
import signal
import subprocess
import sys
import tempfile
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sentifast as sf
from sentifast.vectors import rounds

pytestmark = pytest.mark.usefixtures("small_shards")


def estimator(**options):
    return sf.SentimentVectors(6, **{"max_features": 80, "max_iter": 4, "tol": 0, **options})


def assert_same(first, second):
    assert first.vectors_.index_to_key == second.vectors_.index_to_key
    assert first.loss_curve_ == second.loss_curve_
    assert_array_equal(first.vectors_.vectors, second.vectors_.vectors)
    assert_array_equal(first.psi_, second.psi_)


def open_shard_files(folder):
    links = [os.path.realpath(f"/proc/self/fd/{fd}") for fd in os.listdir("/proc/self/fd")]
    return [link for link in links if link.startswith(str(folder))]


def test_streams_and_files_give_the_bits_of_memory(reviews, tmp_path):
    texts, stars = reviews
    expected = estimator().fit(texts, stars)
    (tmp_path / "a.txt").write_text("\r\n".join(texts[:250]), encoding="utf-8-sig")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress("\n".join(texts[250:]).encode()))
    assert_same(estimator().fit(iter(texts), stars), expected)
    assert_same(estimator().fit(iter(texts), iter(stars)), expected)
    assert_same(estimator().fit([tmp_path / "a.txt", tmp_path / "b.txt.gz"], stars), expected)
    assert_same(estimator().fit_stream((texts[i : i + 300], stars[i : i + 300]) for i in (0, 300)), expected)


def test_uneven_batches_that_are_empty_unrated_or_of_one_category(reviews):
    order = np.argsort(reviews[1], kind="stable")
    texts, labels = (
        ["", "", *(reviews[0][row] for row in order)],
        [None] * 2 + [f"{s} stars" for s in reviews[1][order]],
    )
    cuts = [0, 0, 2, 9, 100, 602]
    streamed = estimator().fit_stream((texts[a:b], labels[a:b]) for a, b in pairwise(cuts))
    assert_allclose(streamed.loss_curve_, estimator().fit(texts, labels).loss_curve_, rtol=1e-4)


def test_a_word_that_no_batch_ranks_high_is_still_counted_exactly():
    batches = [([["steady"] * 3 + [f"burst{batch}"] * 5 + [f"rare{batch}"]], None) for batch in range(9)]
    assert estimator(max_features=2, skip_top=0).fit_stream(batches).vectors_.index_to_key == ["steady", "burst0"]


@pytest.mark.parametrize(
    ("row", "text", "rating", "message"), [(420, None, 1, "row 420 is missing"), (333, "ok", np.inf, "row 333 is inf")]
)
def test_errors_in_a_stream_name_the_row_of_the_corpus(reviews, row, text, rating, message):
    texts, stars = list(reviews[0]), list(reviews[1])
    texts[row], stars[row] = text, rating
    with pytest.raises(ValueError, match=message):
        estimator().fit(iter(texts), iter(stars))


@pytest.mark.parametrize("wrap", [list, iter])
@pytest.mark.parametrize("n_ratings", [450, 599, 601])
def test_streams_of_unequal_length(reviews, wrap, n_ratings):
    with pytest.raises(ValueError, match="lengths must match"):
        estimator().fit(iter(reviews[0]), wrap(range(n_ratings)))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_temporary_shards_have_no_name_and_are_closed(reviews, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def texts():
        yield from reviews[0]
        assert open_shard_files(tmp_path)
        assert not list(tmp_path.iterdir())

    estimator().fit(texts())
    assert not open_shard_files(tmp_path)


@pytest.fixture
def full_disk():
    """A function after which no file may grow past a size."""
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    yield lambda size: resource.setrlimit(resource.RLIMIT_FSIZE, (size or limits[0], limits[1]))
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_no_room_for_shards(reviews, full_disk):
    with pytest.raises(OSError, match=r"cannot write shards.*TMPDIR"):
        try:
            full_disk(20_000)
            estimator().fit(iter(reviews[0]))
        finally:
            full_disk(None)


def test_no_room_for_a_checkpoint_leaves_the_last_one_whole(reviews, tmp_path, full_disk):
    estimator(checkpoint=tmp_path, max_iter=2).fit(*reviews)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(OSError, match="cannot write the checkpoint") as caught:
        try:
            full_disk(
                len(before[tmp_path / "state.checkpoint"]) - 500
            )  # room for each shard's θ, but not for the state
            estimator(checkpoint=tmp_path).fit(*reviews)
        finally:
            full_disk(None)
    assert caught.value.errno == errno.EFBIG
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    assert_same(estimator(checkpoint=tmp_path).fit(*reviews), estimator().fit(*reviews))


KILLED_FIT = """
import os, signal, sys
import sentifast as sf
from sentifast import storage
from sentifast.vectors.corpus import batches
batches.SHARD_DOCUMENTS, write, written = 150, storage.write, []
def write_then_die(*arguments):
    written.append(write(*arguments))
    if len(written) == 17:  # halfway through the fourth checkpoint
        os.kill(os.getpid(), signal.SIGKILL)
storage.write = write_then_die
sf.SentimentVectors(6, max_features=80, max_iter=4, tol=0, checkpoint=sys.argv[1]).fit(sys.stdin)
"""


def test_a_killed_fit_resumes_to_the_same_bits(reviews, tmp_path, monkeypatch):
    folder, environment = tmp_path / "checkpoint", {**os.environ, "TMPDIR": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", KILLED_FIT, folder], input="\n".join(reviews[0]).encode(), env=environment
    )
    assert run.returncode == -signal.SIGKILL
    assert list(tmp_path.iterdir()) == [folder]
    unbroken, steps, word_step = estimator().fit(reviews[0]), [], rounds.WordStep
    monkeypatch.setattr(rounds, "WordStep", lambda *arguments: steps.append(1) or word_step(*arguments))
    assert_same(estimator(checkpoint=folder).fit(iter(reviews[0])), unbroken)
    assert len(steps) == 2
    assert len(list(folder.iterdir())) == 5


def test_a_checkpoint_of_another_fit_is_refused(reviews, tmp_path):
    estimator(checkpoint=tmp_path).fit(*reviews)
    for texts, stars in ((reviews[0], reviews[1][::-1]), (reviews[0][1::-1] + reviews[0][2:], reviews[1])):
        with pytest.raises(ValueError, match="other documents, ratings"):
            estimator(checkpoint=tmp_path).fit(texts, stars)
    with pytest.raises(ValueError, match="other random_state"):
        estimator(checkpoint=tmp_path, random_state=np.int64(1)).fit(*reviews)
    estimator(checkpoint=tmp_path / "pairs").fit(["a b", "c d"])
    with pytest.raises(ValueError, match="other documents"):  # the same lengths and word totals
        estimator(checkpoint=tmp_path / "pairs").fit(["a c", "b d"])
    with pytest.raises(ValueError, match="other doc_reg"):
        estimator(checkpoint=tmp_path, doc_reg=1).fit(*reviews)


def test_a_warm_start_learns_from_new_documents_and_keeps_the_rest(reviews, more_reviews, tmp_path):
    sf.SentimentVectors(6).fit(*reviews).save(tmp_path / "model")
    old, model = sf.load(tmp_path / "model").vectors_, sf.load(tmp_path / "model").set_params(warm_start=True)
    # In the new documents one topic is absent, and one word has turned from filler into praise.
    pairs = [
        (text + " filler30" * 2 * int(s > 3), s) for text, s in zip(*more_reviews, strict=True) if "topic0" not in text
    ]
    new = model.fit(*zip(*pairs, strict=True)).vectors_
    assert new.index_to_key == old.index_to_key
    assert (np.diff(model.loss_curve_) < 0).all()
    assert new.polarity("filler30") > max(0.2, old.polarity("filler30") + 0.2)
    assert np.linalg.norm(new["topic0word1"] - old["topic0word1"]) < 0.1 * np.linalg.norm(old["topic0word1"])
    assert model.fit(more_reviews[0][:3]).vectors_.polarity("bad0") == pytest.approx(new.polarity("bad0"), abs=0.02)
    with pytest.raises(ValueError, match="outside the rating_range"):
        model.fit(["good0", "bad0"], [10, 1])


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(
            **options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False}
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def frame(reviews, client):
    import dask.dataframe

    return dask.dataframe.from_pandas(pd.DataFrame({"text": reviews[0], "stars": reviews[1]}), npartitions=4)


def test_dask_collections_give_the_bits_of_memory(reviews, frame):
    expected = estimator().fit(*reviews)
    assert_same(estimator().fit(frame, "stars"), expected)
    assert_same(estimator().fit(frame.text, frame.stars), expected)
    assert_same(estimator().fit(frame.text.to_bag(), frame.stars.to_bag()), expected)
    assert_array_equal(expected.transform(frame.text).compute(), expected.transform(reviews[0]))
    assert_array_equal(estimator().fit_transform(frame, "stars").compute(), expected.transform(reviews[0]))
    assert_allclose(expected.infer_theta(frame.text.to_bag()).compute(), expected.infer_theta(reviews[0]), atol=1e-5)


def test_samples_and_phrases_give_the_same_bits_in_every_store(reviews, frame):
    options = {"softmax": "sampled", "ngram_range": (1, 2), "max_features": 400, "max_iter": 2}
    expected = estimator(**options).fit(*reviews)
    assert expected.loss_curve_ != estimator(**{**options, "softmax": "exact"}).fit(*reviews).loss_curve_
    assert_same(estimator(**options).fit(iter(reviews[0]), reviews[1]), expected)
    assert_same(estimator(**options).fit(frame, "stars"), expected)


def test_aspects_in_a_dask_array(reviews, frame):
    import dask.array

    aspects = np.column_stack([reviews[1], reviews[1][::-1]])
    y = dask.array.from_array(aspects, chunks=(150, 1))
    assert_same(estimator(max_iter=0).fit(frame.text, y), estimator(max_iter=0).fit(reviews[0], aspects))


def test_dask_errors_name_their_cause(frame):
    with pytest.raises(ValueError, match="one column of texts"):
        estimator().fit(frame)
    with pytest.raises(ValueError, match="matrix of counts"):
        estimator().fit(frame[["stars"]].to_dask_array())
    with pytest.raises(ValueError, match="y names 'rating'"):
        estimator().fit(frame, "rating")
    with pytest.raises(ValueError, match="same partitions"):
        estimator().fit(frame.text, list(range(600)))
    with pytest.raises(ValueError, match=r"partition \d: the text at row \d+ is missing"):
        estimator().fit(frame.text.where(frame.stars > 1))


def test_a_mistyped_rating_on_dask_is_named_by_its_row(frame):
    with pytest.raises(ValueError, match="-99 at row 432 "):
        estimator().fit(frame.text, frame.stars.map_partitions(lambda stars: stars.where(stars.index != 432, -99)))


def test_dask_resumes_from_a_checkpoint(reviews, frame, tmp_path):
    estimator(checkpoint=tmp_path, max_iter=2).fit(frame, "stars")
    assert_same(estimator(checkpoint=tmp_path).fit(frame, "stars"), estimator().fit(*reviews))


def test_a_worker_killed_mid_fit_changes_nothing(reviews, frame, client, monkeypatch):
    expected, steps, word_step = estimator().fit(*reviews), [], rounds.WordStep

    def kill_in_third_round(*arguments):
        steps.append(1)
        if len(steps) == 3:
            held = client.has_what()
            os.kill(client.run(os.getpid)[max(held, key=lambda worker: len(held[worker]))], signal.SIGKILL)
        return word_step(*arguments)

    monkeypatch.setattr(rounds, "WordStep", kill_in_third_round)
    assert_same(estimator().fit(frame, "stars"), expected)
    assert len(steps) == 4
