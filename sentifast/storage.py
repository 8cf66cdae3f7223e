"""Named arrays and JSON, to and from one file, with no pickle. docs/file-format.md describes it."""

import json
import math
import os
import secrets
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, ClassVar, Self

import numpy as np

from sentifast import __version__

FORMAT = 1
StrPath = str | os.PathLike[str]

_HEADER = "sentifast.json"
_STATE = "state.json"
_TAG = "$"
_RAW_KINDS = "biufcSUMm"  # dtypes that hold no pointers
_PLAIN_TYPES = {str, int, bool, type(None)}
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
# What parsers and a model's `_from_state` raise on contents that were not written by `write`.
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


class Saveable:
    """Gives `save` to a class that can turn itself into a state and back. `sentifast.load` reads the file."""

    _kind: ClassVar[str]

    def _state(self) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Callable[[str], Any] | None = None) -> Self:
        raise NotImplementedError

    def save(self, path: StrPath) -> None:
        """Write one file for `sentifast.load`. If that fails, a file already at `path` stays whole."""
        write(path, self._kind, self._state())


def require_same_tokenizer(fitted_with_own: bool, tokenizer: Callable[[str], Any] | None) -> None:
    """A file holds no function, and other tokens than those of training would give wrong results in silence."""
    if fitted_with_own and tokenizer is None:
        raise ValueError("this model was fitted with your own tokenizer; pass it again as tokenizer=")
    if tokenizer is not None and not fitted_with_own:
        raise ValueError("this model was fitted with the built-in tokenizer, so it takes no tokenizer=")


@contextmanager
def atomic_write(path: StrPath, mode: str = "wb") -> Iterator[IO[Any]]:
    """Open a file that replaces `path` only once the block ends well. Mode "w" writes UTF-8 with newlines as given."""
    options: dict[str, Any] = {} if "b" in mode else {"encoding": "utf-8", "newline": ""}
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe or device must not be replaced
        with open(path, mode, **options) as file:
            yield file
        return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".sentifast-{secrets.token_hex(6)}.tmp")
    try:
        with open(draft, mode.replace("w", "x"), **options) as file:
            if os.path.exists(target):
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from error
        raise
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def write(path: StrPath, kind: str, state: Mapping[str, Any]) -> None:
    """Save nested dicts, lists, tuples and sets of plain values, NumPy arrays and SciPy sparse arrays."""
    arrays: list[np.ndarray] = []
    members = {
        _HEADER: {"format": FORMAT, "kind": kind, "version": __version__},
        _STATE: _encode(state, arrays),
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models give equal files.
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content, separators=(",", ":")))
        for index, array in enumerate(arrays):
            archive.writestr(zipfile.ZipInfo(f"arrays/{index}"), array.ravel().view(np.uint8).data)


def read(path: StrPath) -> tuple[str, dict[str, Any]]:
    """The kind and state that `write` saved. Raises ValueError for a truncated, foreign, damaged or newer file."""
    with open(path, "rb") as file:
        start = file.read(30 + len(_HEADER))  # ZIP puts the first member's name at byte 30
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > os.fstat(file.fileno()).st_size:
                    raise ValueError("its members are larger than the file")
                header = json.loads(_member(archive, _HEADER))
                if header["format"] <= FORMAT:
                    state = json.loads(_member(archive, _STATE), object_hook=partial(_decode, archive, set()))
                    return str(header["kind"]), {**state}
        except (*DAMAGE, zipfile.BadZipFile, EOFError, OSError, RuntimeError) as error:
            if not start.endswith(_HEADER.encode()):
                raise ValueError(f"{path} is not a file saved by sentifast") from error
            raise ValueError(f"{path} is truncated or damaged ({error})") from error
    raise ValueError(
        f"{path} has format {header['format']}, from a newer sentifast ({header.get('version')}); "
        f"version {__version__} reads format {FORMAT}, so upgrade it"
    )


def _encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """`value` as JSON. What JSON lacks becomes an object with a "$" tag, and raw data goes to `arrays`."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {_TAG: "float", "text": str(value)}
    if isinstance(value, bytes):
        return {_TAG: "bytes", "hex": value.hex()}
    if isinstance(value, list):
        return value if set(map(type, value)) <= _PLAIN_TYPES else [_encode(item, arrays) for item in value]
    for tag, collection in _COLLECTIONS.items():
        if isinstance(value, collection):
            return {_TAG: tag, "items": _encode(list(value) if tag == "tuple" else sorted(value, key=repr), arrays)}
    if isinstance(value, np.ndarray):
        if value.dtype.kind not in _RAW_KINDS:
            return {_TAG: "objects", "shape": value.shape, "items": _encode(value.ravel().tolist(), arrays)}
        arrays.append(value.astype(value.dtype.newbyteorder("<"), copy=False))
        return {_TAG: "array", "index": len(arrays) - 1, "dtype": arrays[-1].dtype.str, "shape": value.shape}
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
        matrix = value.tocsr()
        parts = {name: _encode(getattr(matrix, name), arrays) for name in ("data", "indices", "indptr")}
        return {_TAG: "csr", "shape": matrix.shape, **parts}
    if isinstance(value, Mapping):
        if _TAG not in value and all(isinstance(key, str) for key in value):
            return {key: _encode(item, arrays) for key, item in value.items()}
        return {_TAG: "dict", "keys": _encode(list(value), arrays), "items": _encode(list(value.values()), arrays)}
    raise TypeError(f"cannot save {value!r}: a {type(value).__name__} is not a number, text, array or list of them")


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"{name} is compressed")
    return archive.read(name)


def _decode(archive: zipfile.ZipFile, used: set[str], node: dict[str, Any]) -> Any:
    if _TAG not in node:
        return node
    match node[_TAG]:
        case "float":
            return float(node["text"])
        case "bytes":
            return bytes.fromhex(node["hex"])
        case "dict":
            return dict(zip(node["keys"], node["items"], strict=True))
        case "objects":
            return np.fromiter(node["items"], object).reshape(node["shape"])
        case "array":
            if (name := f"arrays/{node['index']}") in used:  # or a small file could ask for any amount of memory
                raise ValueError(f"{name} is used twice")
            used.add(name)
            return _array(_member(archive, name), node["dtype"], node["shape"])
        case "csr":
            return _csr(node["data"], node["indices"], node["indptr"], tuple(node["shape"]))
    return _COLLECTIONS[node[_TAG]](node["items"])


def _array(content: bytes, code: str, shape: list[int]) -> np.ndarray:
    if code[0] not in "<|" or code[1] not in _RAW_KINDS or "," in code:
        raise ValueError(f"unknown dtype {code!r}")
    array = np.frombuffer(content, code).reshape(shape)
    if array.dtype.kind == "U" and np.frombuffer(content, "<u4").max(initial=0) > sys.maxunicode:
        raise ValueError("an array of text is not Unicode")
    return array.astype(array.dtype.newbyteorder("="))


def _csr(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: tuple[int, ...]) -> Any:
    from scipy.sparse import csr_array

    if indices.dtype.kind != "i" or indptr.dtype.kind != "i" or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("a sparse array's indices are malformed")
    matrix = csr_array((data, indices, indptr), shape=shape)
    matrix.check_format(full_check=True)
    return matrix
