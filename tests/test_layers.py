"""The order of docs/architecture.md: a module imports only from its own layer's package or from earlier layers."""

import graphlib
import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "sentifast"
LAYERS = [
    "version arguments columns missing",
    "runtime",
    "storage shards highlight datasets",
    "kernels",
    "text",
    "targets",
    "tables",
    "formats",
    "vectors lexicon",
    "classifier",
    "english",
    "induction analysis evaluation plot",
    "loading",
    "__init__",
    "cli",
    "__main__",
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names.split()}


def module_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__")


def imports():
    """Each module's imports from the package, those for types and those inside functions too."""
    files = [path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".pyx", ".pxd", ".pyi")]
    found = {module_of(path): set() for path in files}
    for path in files:
        for source, names in re.findall(
            r"^\s*(?:lazy )?from sentifast([\w.]*) c?import (\([^)]*|.*)", path.read_text(), re.M
        ):
            for name in re.findall(r"(\w+)(?: as \w+)?", names.partition("#")[0]):
                submodule = f"{source}.{name}".lstrip(".")
                found[module_of(path)].add(submodule if submodule in found else source.lstrip(".") or "__init__")
    return {module: used - {module} for module, used in found.items()}


def test_no_import_points_to_a_later_layer():
    pairs = {(module.split(".")[0], used.split(".")[0]) for module, all_used in imports().items() for used in all_used}
    assert {(user, used) for user, used in pairs if user != used and RANKS[used] >= RANKS[user]} == set()


def test_there_is_no_cycle():
    assert len(list(graphlib.TopologicalSorter(imports()).static_order())) == len(imports())


def test_inference_imports_nothing_that_trains():
    used = {name for module, names in imports().items() if module.startswith("classifier.inference") for name in names}
    trains = {name for name in used if name.split(".")[0] in ("classifier", "vectors", "kernels")}
    assert {name for name in trains if not name.startswith("classifier.inference")} == set()
