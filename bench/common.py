"""Timing and printing for every benchmark."""

import os
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

THREADS = 2


def data_folder() -> Path:
    if "SENTIFAST_DATA" not in os.environ:
        sys.exit("Set SENTIFAST_DATA to the folder of real data; docs/benchmarks.md lists its files.")
    return Path(os.environ["SENTIFAST_DATA"])


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def median_seconds(calls: Mapping[str, Callable[[], object]], repeats: int = 5) -> dict[str, float]:
    """Median time of each call. They take turns, so that drift in the machine's speed falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(repeats):
        for name, call in calls.items():
            times[name].append(seconds(call))
            if times[name][-1] > 0.02:
                time.sleep(0.15)  # lets this call's idle threads stop spinning before the next is timed
    return {name: statistics.median(values) for name, values in times.items()}


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table."""
    print(f"\n## {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    sys.stdout.flush()


def anonymous_megabytes() -> float:
    """Resident memory that no file backs (Linux)."""
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["RssAnon"].split()[0]) * 1024 / 1e6


def peak_memory(call: Callable[[], object]) -> float:
    """The most anonymous memory, in MB, that `call` adds to the process, sampled every 5 ms."""
    samples, finished = [anonymous_megabytes()], threading.Event()

    def watch() -> None:
        while not finished.wait(0.005):
            samples.append(anonymous_megabytes())

    threading.Thread(target=watch).start()
    try:
        call()
    finally:
        finished.set()
    return max(samples) - samples[0]


def run_sections(*sections: Callable[[], None]) -> None:
    """Run the sections named on the command line, or all of them."""
    by_name = {section.__name__: section for section in sections}
    if unknown := set(sys.argv[1:]) - set(by_name):
        sys.exit(f"No section {unknown.pop()!r}; there are: {', '.join(by_name)}")
    for name in sys.argv[1:] or by_name:
        by_name[name]()
