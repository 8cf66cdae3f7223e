"""sentifast inside someone else's program: forks, threads, signals and process-wide state."""

import ctypes.util
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

import sentifast as sf
from sentifast import runtime
from sentifast.runtime import blas_threads

needs_two_cores = pytest.mark.skipif(runtime.resolve_threads(None) < 2, reason="one thread")
needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux lists a process's cores and libraries")

SAME_OPENMP = "import ctypes; ctypes.CDLL('libgomp.so.1', ctypes.RTLD_GLOBAL)"  # as PyTorch loads it
# scikit-learn's wheels bring a runtime of their own. Only that file is loaded, since the import takes a second.
OTHER_OPENMP = """
    import ctypes, importlib.metadata
    for file in importlib.metadata.files("scikit-learn"):
        if file.name.startswith("libgomp"):
            ctypes.CDLL(file.locate())
"""

CORPUS = """
import numpy as np, sentifast as sf
random = np.random.default_rng(0)
labels = random.integers(2, size=1500)
texts = [" ".join(f"w{i}" for i in random.integers(400, size=30) + 40 * label) for label in labels]
def work():
    vectors = sf.SentimentVectors(8, max_iter=1, n_threads=2).fit(texts, labels)
    classifier = sf.SentimentClassifier(n_threads=2).fit(texts, labels)
    graph = sf.LexicalGraph.from_vectors(vectors.vectors_)
    spins = sf.SpinModel(n_threads=2).fit(graph, positive=["w430"], negative=["w3"]).spins_
    return vectors.loss_curve_, classifier.decision_function(texts).tolist(), spins.tolist()
"""


def run(*parts, **environment):
    """Run Python in a process of its own, where a hang or a changed setting cannot reach the other tests."""
    script = "\n".join(map(textwrap.dedent, parts))
    command, options = [sys.executable, "-c", script], {"capture_output": True, "text": True, "timeout": 180}
    result = subprocess.run(command, env={**os.environ, **environment}, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def test_a_forked_child_fits_after_its_parent():
    script = """
        import multiprocessing
        expected = work()
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(work).get(60) == expected == work())
    """
    assert run(CORPUS, script) == "True"


def test_pytorch_in_the_same_process():
    pytest.importorskip("torch")
    multiply = "import torch; assert (torch.ones(400, 400) @ torch.ones(400, 400)).min() == 400"
    assert run(multiply, CORPUS, "first = work()", multiply, "print(first == work())") == "True"


def test_the_process_is_left_as_it_was():
    before = """
        import logging, os, signal, threading, warnings
        import numpy as np, scipy.sparse.linalg, sklearn.svm, threadpoolctl
        def state():
            tiny = np.full(64, 1e-40, np.float32)
            pools = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
            log = logging.root.level, list(logging.root.handlers)
            floating_point = (tiny * np.float32(0.5)).tobytes(), np.geterr()
            handler = signal.getsignal(signal.SIGINT)
            return dict(os.environ), log, floating_point, pools, handler, np.random.get_state()[1][0]
        before = state()
    """
    assert run(before, CORPUS, "work(); print(state() == before, threading.active_count())") == "True 1"


def test_kernels_load_without_scikit_learn():
    assert run("import sys, sentifast as sf; sf.kernels, sf.WordVectors; print('sklearn' in sys.modules)") == "False"


def test_python_threads_share_one_model():
    namespace = {}
    exec(CORPUS, namespace)
    texts, labels = namespace["texts"], namespace["labels"]
    vectors, classifier = sf.SentimentVectors(8).fit(texts, labels), sf.SentimentClassifier().fit(texts, labels)
    calls = [vectors.transform, vectors.infer_theta, classifier.predict_proba]
    calls.append(lambda X: sf.SentimentVectors(8, max_iter=2).fit_transform(X))
    pools, expected = threadpool_info(), [call(texts) for call in calls]
    with ThreadPoolExecutor(6) as pool:
        for found, wanted in zip(pool.map(lambda call: call(texts), calls * 4), expected * 4, strict=True):
            assert_array_equal(found, wanted)
    assert threadpool_info() == pools


@pytest.mark.parametrize("first_to_leave", [0, 1])
def test_blas_stays_limited_until_the_last_thread_leaves(first_to_leave):
    def limits():
        return {pool["num_threads"] for pool in threadpool_info() if pool.get("threading_layer") == "pthreads"}

    before, holds = limits(), [blas_threads(1), blas_threads(1)]
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        threads = [one, other]
        for thread, hold in zip(threads, holds, strict=True):
            thread.submit(hold.__enter__).result()
        for leaving in (first_to_leave, 1 - first_to_leave):
            assert limits() == {1}
            threads[leaving].submit(holds[leaving].__exit__, None, None, None).result()
        assert limits() == before
        with threadpool_limits(3, "blas"):  # the host can still make its own setting
            assert limits() == {3}


# Each runs for many seconds unless it is stopped.
LONG_CALLS = {
    "log_normalizer": "sf.kernels.log_normalizer(R, b, theta)",
    "semantic_gradients": "sf.kernels.semantic_gradients(X, R, b, theta)",
    "newton_theta": "sf.kernels.newton_theta(X, R, b, 1.0)",
    "mean_field": "sf.kernels.mean_field(ring, np.eye(1, 200_000)[0], 1.0, tol=0, max_iter=10**9)",
    "TokenCounter": "sf.TokenCounter().fit_transform(['word ' * 20_000] * 10**5)",
    "SentimentVectors": "sf.SentimentVectors(tol=0).fit(X)",
    "predict": "classifier.predict(['w1 w2 ' * 20_000] * 10**5)",
}


def test_ctrl_c_stops_each_long_call_and_the_next_one_works():
    """The signal comes from a Python thread, which can only run if the call has let go of the GIL.

    The clock is the process's CPU time, so a busy machine does not count against the call.
    """
    script = f"""
        import os, signal, threading, time, scipy.sparse as sp
        signal.signal(signal.SIGINT, signal.default_int_handler)
        expected, classifier = work(), sf.SentimentClassifier().fit(texts, labels)
        R, b, theta = (random.standard_normal(shape, np.float32) for shape in [(60_000, 50), 60_000, (200_000, 50)])
        X = sp.csr_array((np.ones(10**6), random.integers(60_000, size=10**6), np.arange(0, 10**6 + 1, 5)))
        ring = sp.diags_array([0.5, 0.5], offsets=[-1, 1], shape=(200_000, 200_000)).tocsr()
        def interrupt():
            sent.append(time.process_time())
            os.kill(os.getpid(), signal.SIGINT)
        for name, call in {LONG_CALLS!r}.items():
            sent, timer = [], threading.Timer(0.4, interrupt)
            try:
                timer.start()
                exec(compile(call, name, "exec"))
            except KeyboardInterrupt:
                if time.process_time() - sent[0] < 2:  # a second on each of two threads
                    print(name)
            timer.cancel()
        print(work() == expected)
    """
    assert run(CORPUS, script, OMP_NUM_THREADS="2").split() == [*LONG_CALLS, "True"]


@needs_two_cores
def test_thread_counts_follow_threadpoolctl_and_joblib():
    with threadpool_limits(1):
        assert (runtime.resolve_threads(None), runtime.resolve_threads(-1)) == (1, joblib.cpu_count())
    assert runtime.resolve_threads(None) > 1
    jobs = [joblib.delayed(runtime.resolve_threads)(None)] * 2
    with joblib.parallel_config("loky", inner_max_num_threads=1):
        assert joblib.Parallel(2)(jobs) == [1, 1]


@needs_two_cores
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no affinity on this system")
def test_thread_counts_follow_affinity():
    cores = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, {min(cores)})
        assert runtime.resolve_threads(None) == runtime.resolve_threads(-1) == 1
    finally:
        os.sched_setaffinity(0, cores)


@needs_two_cores
@needs_linux
@pytest.mark.parametrize("variable", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
@pytest.mark.parametrize("before", ["", OTHER_OPENMP], ids=["alone", "after another runtime"])
def test_bound_threads_get_every_core(variable, before):
    script = """
        own_cores = os.sched_getaffinity(0)
        from sentifast import runtime
        in_workers = runtime.map_in_threads(os.sched_getaffinity, [(0,), (0,)], 2)
        print(runtime.resolve_threads(-1), in_workers == [cores, cores], os.sched_getaffinity(0) == own_cores)
    """
    found = run("import os; cores = os.sched_getaffinity(0)", before, script, **variable)
    assert found == f"{runtime.resolve_threads(-1)} True True"


@needs_two_cores
@needs_linux
@pytest.mark.parametrize("before", ["", SAME_OPENMP], ids=["alone", "loaded first"])
def test_idle_threads_leave_their_cores_to_other_processes(before, monkeypatch):
    """Left to itself, OpenMP's worker would spin through most of each pause, also in a forked child."""
    monkeypatch.delenv("OMP_WAIT_POLICY", raising=False)
    script = """
        import os, time
        environment = dict(os.environ)
        import numpy as np, sentifast as sf
        R, b, theta = np.ones((600, 8)), np.ones(600), np.ones((96, 8))
        def workers_rest():
            sf.kernels.log_normalizer(R, b, theta, n_threads=2)
            start = time.process_time() - time.thread_time()
            for _ in range(100):
                sf.kernels.log_normalizer(R, b, theta, n_threads=2)
                time.sleep(0.002)
            return time.process_time() - time.thread_time() - start < 0.05
        print(workers_rest(), dict(os.environ) == environment, flush=True)
        if not os.fork():
            print(workers_rest(), flush=True)
            os._exit(0)
        os.wait()
    """
    assert run(before, script, OPENBLAS_NUM_THREADS="1").split() == ["True"] * 3


@pytest.mark.skipif(not ctypes.util.find_library("omp"), reason="LLVM's OpenMP is not installed")
def test_a_fork_under_llvms_openmp_keeps_the_parents_limit():
    script = """
        import os, threadpoolctl
        from sentifast.runtime import openmp
        with threadpoolctl.threadpool_limits(1):
            if not os.fork():
                os._exit(0)
            os.wait()
            print(openmp.platform.max_threads(), os.path.basename(openmp.platform.openmp_library()))
    """
    assert run(script, LD_PRELOAD=ctypes.util.find_library("omp"), OMP_NUM_THREADS="4").startswith("1 libomp")


def test_the_runtime_imports_no_other_package():
    script = """
        import sys
        before = set(sys.modules)
        import sentifast
        sentifast.runtime.resolve_threads(None)
        print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
    """
    assert {name for name in run(script).split() if "cython" not in name} == {"sentifast"}


def test_the_instruction_set_can_be_chosen():
    assert "instruction set: baseline" in run("import sentifast; sentifast.show_config()", SENTIFAST_ISA="baseline")
    with pytest.raises(AssertionError, match="SENTIFAST_ISA is 'mmx'"):
        run("import sentifast.kernels", SENTIFAST_ISA="mmx")


def test_a_missing_extension_says_how_to_build_it():
    with pytest.raises(AssertionError, match=r"ImportError: .*pip install"):
        run("import sys; sys.modules['sentifast.runtime._platform'] = None; import sentifast.kernels")


def test_texts_in_a_set_are_never_paired_with_labels():
    texts, labels = ["good fine", "bad poor"], [1, 0]
    vectors, classifier = sf.SentimentVectors(), sf.SentimentClassifier().fit(texts, labels)
    calls = [vectors.fit, vectors.fit_transform, vectors.sketch, classifier.fit, classifier.score]
    for call in [*calls, lambda X, y: sf.induce_lexicon(X, ratings=y), lambda X, y: vectors.fit_stream([(X, y)])]:
        with pytest.raises(TypeError, match="no order"):
            call(set(texts), labels)
