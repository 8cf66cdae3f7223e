"""Limits, slices, whole files and the mapping over Dask."""

import math
import os
import signal
import subprocess
import sys
import threading
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sentifast import runtime
from sentifast.runtime import cgroups, files, memory, threads
from sentifast.shards import map_texts

VERSION_1 = "5:cpu,cpuacct:/slurm/job/step\n4:memory:/slurm/job/step\n1:name=systemd:/\n"
VERSION_2 = "0::/slurm/job/step\n"
UNLIMITED_2 = {"slurm/job/step/memory.max": "max", "slurm/job/step/cpu.max": "max 100000"}
# The process's groups, the files of the tree, and the memory and cores that they allow.
GROUPS = {
    "none": (VERSION_2, UNLIMITED_2, math.inf, math.inf),
    "container": ("0::/\n", {"memory.max": "1000", "cpu.max": "150000 100000"}, 1000, 2),
    "nested": (
        VERSION_2,
        {**UNLIMITED_2, "slurm/job/memory.max": "1000", "slurm/memory.max": "5000", "slurm/cpu.max": "50000 100000"},
        1000,
        1,
    ),
    "nested, version 1": (
        VERSION_1,
        {
            "memory/slurm/job/memory.limit_in_bytes": "1000",
            "memory/other/memory.limit_in_bytes": "10",
            "cpu/cpu.cfs_quota_us": "-1",
            "cpu/cpu.cfs_period_us": "100000",
            "cpu/slurm/cpu.cfs_quota_us": "300000",
            "cpu/slurm/cpu.cfs_period_us": "100000",
        },
        1000,
        3,
    ),
}


@pytest.mark.parametrize(("memberships", "tree", "n_bytes", "cores"), GROUPS.values(), ids=GROUPS)
def test_the_tightest_group_sets_the_limits(memberships, tree, n_bytes, cores, tmp_path, monkeypatch):
    for name, content in {"memberships": memberships, **tree}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content.strip() + "\n")
    monkeypatch.setattr(cgroups, "MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(cgroups, "ROOT", tmp_path)
    assert (cgroups.memory_quota(), cgroups.cpu_quota()) == (n_bytes, cores)


def test_quotas_bound_memory_and_threads(monkeypatch):
    monkeypatch.setattr(memory, "memory_quota", lambda: 10**9)
    monkeypatch.setattr(memory, "memory_limit", memory.memory_limit.__wrapped__)
    monkeypatch.setattr(threads, "_cpu_quota", lambda: 1)
    assert runtime.resolve_threads(None) == runtime.resolve_threads(-1) == 1
    runtime.require_memory(0.9e9, "This")
    with pytest.raises(MemoryError, match=r"1\.1 GB; the limit .* 1\.0 GB"):
        runtime.require_memory(1.1e9, "This")


@given(st.lists(st.integers(0, 30)), st.integers(1, 50), st.integers(0, 9))
def test_slices_cover_every_row_once_and_are_as_long_as_they_may_be(work, size, start):
    slices = list(runtime.row_slices(np.cumsum([start, *work]), size))
    assert [row for first, last in slices for row in range(first, last)] == list(range(len(work)))
    assert all(sum(work[first:last]) <= size or last == first + 1 for first, last in slices)
    assert all(sum(work[first : last + 1]) > size for (first, last), _ in pairwise(slices))
    even = list(runtime.even_slices(len(work), start + 1, size))
    assert even == list(runtime.row_slices(np.arange(len(work) + 1) * (start + 1), size))


def test_an_error_in_one_thread_stops_the_others_and_is_the_one_raised():
    started = threading.Event()

    def job(fails):
        if fails:
            started.wait(30)
            raise KeyError("the cause")
        for _ in runtime.even_slices(10**12, size=1):
            started.set()

    with pytest.raises(KeyError, match="the cause"):
        runtime.map_in_threads(job, [(False,), (True,)], 2)
    assert runtime.map_in_threads(pow, [(2, 3), (3, 2), (1, 1)], 2) == [8, 9, 1]


def test_sigterm_leaves_the_old_file_and_no_other(tmp_path):
    if (descriptor := files._open_nameless(tmp_path)) is None:
        pytest.skip("this file system has no nameless files")
    os.close(descriptor)
    (path := tmp_path / "out").write_text("old")
    script = f"""if True:
        import os, signal, sentifast.runtime
        with sentifast.runtime.atomic_write({str(path)!r}, "w") as file:
            print("new", file=file, flush=True)
            os.kill(os.getpid(), signal.SIGTERM)
    """
    assert subprocess.run([sys.executable, "-c", script], timeout=60).returncode == -signal.SIGTERM
    assert (os.listdir(tmp_path), path.read_text()) == (["out"], "old")


def test_a_file_system_without_nameless_files(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_open_nameless", lambda folder: None)
    with runtime.atomic_write(tmp_path / "out", "w") as file:
        file.write("whole")
    with pytest.raises(KeyboardInterrupt), runtime.atomic_write(tmp_path / "out", "w"):
        raise KeyboardInterrupt
    assert (os.listdir(tmp_path), (tmp_path / "out").read_text()) == (["out"], "whole")


def lengths(texts):
    return np.array([len(text) for text in texts], int)


def details(texts):
    return {"odd": np.array([len(text) % 2 == 1 or None for text in texts], object), "length": lengths(texts)}


def test_results_line_up_with_a_frame_whose_partitions_dask_merges(tmp_path):
    dd, pd = pytest.importorskip("dask.dataframe"), pytest.importorskip("pandas")
    numbers = np.arange(40)
    table = pd.DataFrame({"text": ["a" * n for n in numbers], **dict.fromkeys("abcdefghi", numbers)}, numbers % 7)
    dd.from_pandas(table, 8, sort=False).to_parquet(tmp_path)
    frame = dd.read_parquet(tmp_path)
    assert frame.text.optimize().npartitions < frame.npartitions
    found = frame.assign(
        vector=map_texts(lengths, frame.text),
        matrix=map_texts(lambda texts: np.c_[lengths(texts), -lengths(texts)], frame.text)[:, 0],
        column=map_texts(details, frame.text).length,
    ).compute()
    for name in ("vector", "matrix", "column"):
        assert_array_equal(found[name], numbers)
    assert_array_equal(map_texts(details, frame.text).compute().index, table.index)
    with pytest.raises(ValueError, match="select the column"):
        map_texts(lengths, frame)


def test_a_bag_gives_arrays_and_columns():
    bag = pytest.importorskip("dask.bag").from_sequence(["a", "bb", "ccc"], npartitions=3)
    assert_array_equal(map_texts(lengths, bag).compute(scheduler="sync"), [1, 2, 3])
    found = map_texts(details, bag).compute(scheduler="sync")
    assert found.to_dict("list") == {"odd": [True, None, True], "length": [1, 2, 3]}
