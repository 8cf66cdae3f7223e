"""Packages that only some files need."""

from importlib import import_module
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"this needs {error.name}: run `pip install '.[{extra}]'` in sentifast's source folder"
        ) from error
