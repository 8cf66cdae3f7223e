"""The kernels under pytest-benchmark: `python -m pytest bench/test_kernel_speed.py`."""

import pytest

from bench.kernels import kernel_call


@pytest.mark.parametrize("backend", ["native", "numpy"])
@pytest.mark.parametrize("name", ["log_normalizer", "semantic_gradients", "newton_theta"])
def test_kernel(benchmark, name, backend):
    benchmark.group = name
    result = benchmark.pedantic(kernel_call(name, backend), rounds=3, warmup_rounds=1)
    assert len(getattr(result, "theta", result)) == 25_000
