import numpy as np
import pytest

from sentifast.targets import (
    Fingerprints,
    choose_folds,
    find_copies,
    find_copies_in_parts,
    fingerprints,
    sample_stream,
    stratified_sample,
)
from sentifast.text import encode

CHANGES = {
    "same": str,
    "case": str.upper,
    "sign-off": "{} Thanks!".format,
    "prefix": "Verified purchase: {}".format,
    "both": "Hello, {}. Kind regards, sent from my phone".format,
}


def texts_of(n, lengths, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(f"w{word}" for word in rng.integers(10**5, size=rng.integers(*lengths))) for _ in range(n)]


def copies_of(texts, n_threads=1):
    return find_copies(encode(texts, punctuation=True), n_threads)


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("lengths", [(2, 5), (5, 30), (200, 400)])
def test_copies_join_their_originals_and_no_other_text(change, lengths):
    texts = texts_of(300, lengths)
    copies = copies_of(texts + [CHANGES[change](text) for text in texts], n_threads=3)
    assert copies.groups.tolist() == list(range(300)) * 2 and copies.count == 300
    assert (copies.originals == copies.groups).all() == (change in ("same", "case"))


def test_a_rare_sign_off_or_a_lost_word_still_matches():
    texts, extras = texts_of(300, (15, 60)), texts_of(300, (1, 5), seed=1)
    changed = [
        " ".join([*text.split()[:7], *text.split()[8:], extra]) for text, extra in zip(texts, extras, strict=True)
    ]
    assert np.mean(copies_of(texts + changed).groups[300:] == np.arange(300)) > 0.95


def test_a_shared_disclaimer_makes_no_copies():
    [disclaimer] = texts_of(1, (60, 61), seed=1)
    assert copies_of([f"{disclaimer} {text} {disclaimer}" for text in texts_of(500, (5, 10))]).count == 0


def test_parts_with_their_own_vocabularies_give_the_same_groups():
    texts = texts_of(1500, (3, 20))
    texts += [f"{text}, thanks" for text in texts[::-1]] + ["", "!"]
    parts = [encode(texts[start : start + 700], punctuation=True) for start in range(0, len(texts), 700)]
    np.testing.assert_array_equal(find_copies_in_parts(lambda: parts, len(texts)).groups, copies_of(texts).groups)
    assert copies_of([]).count == 0


def test_a_text_counts_once():
    long = "the kettle boils fast and looks good on the counter"
    texts = ["fine", "Fine!", "fine", "FINE", long, long, long + " thanks", "other", "other"]
    labels, given = np.array([1, 1, 1, 0, 1, 1, 1, 0, 0]), np.array([1, 1, 1, 1, 2, 4, 1, 0, 5])
    assert copies_of(texts).weights(labels, given) == pytest.approx([1, 0, 0, 1 / 3, 1.5, 0, 0.5, 0, 5])


@pytest.mark.parametrize("seed", range(20))
def test_folds_keep_groups_whole_and_every_class_in_training(seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(4, 400)
    labels = np.unique(rng.geometric(0.6, n_rows), return_inverse=True)[1]
    groups = rng.integers(n_rows, size=n_rows)
    folds = choose_folds(labels, rng, groups)
    held_out = np.concatenate([[], *folds])
    assert len(set(held_out)) == len(held_out)
    for fold in folds:
        assert not set(groups[fold]) & set(np.delete(groups, fold))
        assert set(np.delete(labels, fold)) == set(labels)


def test_one_fold_of_large_data_spans_a_sorted_file():
    labels = np.repeat([0, 1], [150_000, 50_000])
    [fold] = choose_folds(labels, np.random.default_rng(0))
    assert np.bincount(fold // 50_000) == pytest.approx([2500] * 4, rel=0.25)


def test_a_stratified_sample_loses_no_class():
    labels = np.repeat([0, 1, 2], [4000, 1000, 3])
    assert np.bincount(labels[stratified_sample(labels, 100, np.random.default_rng(0))]).tolist() == [79, 19, 2]


@pytest.mark.parametrize(("max_rows", "max_characters"), [(1000, 1e9), (10**6, 10_000)])
def test_a_stream_is_sampled_evenly(max_rows, max_characters):
    batches = ([f"{row:10}" for row in range(start, start + 500)] for start in range(0, 50_000, 500))
    texts, n_seen = sample_stream(batches, max_rows, max_characters, np.random.default_rng(0))
    assert (len(texts), n_seen) == (1000, 50_000) and texts == sorted(texts)
    assert np.mean([int(text) < 20_000 for text in texts]) == pytest.approx(0.4, abs=0.05)


def test_fingerprints_tell_the_texts_that_were_seen():
    texts = texts_of(400, (3, 20))
    known = Fingerprints.of(encode(texts[:100])) + Fingerprints.of(encode(texts), np.arange(50, 200))
    seen, unseen = known.check(encode([f"{text.upper()}." for text in texts], punctuation=True))
    assert seen.tolist() == (~unseen).tolist() == [True] * 200 + [False] * 200
    assert Fingerprints().check(encode(texts))[1].all()


def test_a_sample_of_fingerprints_still_gives_the_share(monkeypatch):
    monkeypatch.setattr(fingerprints, "MAX_FINGERPRINTS", 500)
    tokens = encode(texts_of(4000, (3, 6)))
    known = Fingerprints.of(tokens, np.arange(3000))
    seen, unseen = known.check(tokens)
    assert len(known.hashes) == 500 and not seen[3000:].any() and not unseen[:3000].any()
    assert seen.sum() / (seen | unseen).sum() == pytest.approx(0.75, abs=0.05)


def test_fingerprints_stay_as_saved_models_hold_them():
    mask, value = 2**64 - 1, 1

    def scramble(number):
        number = number * 0x9E3779B97F4A7C15 & mask
        return number ^ number >> 32

    for word in ("très", "bon"):
        hashed = 1
        for byte in word.encode():
            hashed = scramble(hashed + byte)
        value = scramble(value + (hashed | 1))
    assert Fingerprints.of(encode(["Très bon !"], punctuation=True)).hashes.tolist() == [value % 2**32]
    assert copies_of(["très bon"]).hashes.tolist() == [value % 2**32]


def test_exact_repeats_change_no_other_group():
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(list("abcdefghijklmnopqrst"), 6)) for _ in range(3000)]
    once, oversampled = copies_of(texts), copies_of(texts + texts[:40] * 200)
    assert oversampled.groups[:3000].tolist() == once.groups.tolist() and oversampled.count == once.count + 8000
