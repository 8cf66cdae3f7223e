"""Named arrays and JSON, to and from one file, with no pickle. docs/file-format.md describes it."""

import io
import json
import math
import os
import sys
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, ClassVar, NamedTuple, Self

import numpy as np
lazy from scipy.sparse import csr_array

from sentifast.runtime import StrPath, atomic_write
from sentifast.version import __version__

FORMAT = 2
PathOrFile = StrPath | IO[bytes]

_HEADER = "sentifast.json"
_STATE = "state.json"
_TAG = "$"
_FIRST_NAME_OFFSET = 30  # where ZIP puts the name of its first member
_CHUNK_BYTES = 1 << 18  # stays in the cache between its checksum and its copy
_RAW_KINDS = "biufcSUMm"  # dtypes that hold no pointers
_PLAIN_TYPES = {str, int, bool, type(None)}
_COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
# What parsers and a model's `_from_state` raise on contents that were not written by `write`.
DAMAGE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)


class Saved(NamedTuple):
    kind: str
    state: dict[str, Any]
    format: int  # the file's own, which tells a loader what to migrate


class Saveable:
    """Gives `save` to a class that can turn itself into a state and back. `sentifast.load` reads the file."""

    _kind: ClassVar[str]

    def _state(self) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def _from_state(cls, state: dict[str, Any], tokenizer: Callable[[str], Any] | None = None) -> Self:
        raise NotImplementedError

    def save(self, path: PathOrFile) -> None:
        """Write to a path or an open binary file, for `sentifast.load`. If that fails, an older file stays whole."""
        write(path, self._kind, self._state())


def require_same_tokenizer(fitted_with_own: bool, tokenizer: Callable[[str], Any] | None) -> None:
    """A file holds no function, and other tokens than those of training would give wrong results in silence."""
    if fitted_with_own and tokenizer is None:
        raise ValueError("this model was fitted with your own tokenizer; pass it again as tokenizer=")
    if tokenizer is not None and not fitted_with_own:
        raise ValueError("this model was fitted with the built-in tokenizer, so it takes no tokenizer=")


def name_of(file: PathOrFile) -> str:
    """What to call a path or an open file in a message."""
    name = file if isinstance(file, str | os.PathLike) else getattr(file, "name", None)
    return str(name) if isinstance(name, str | os.PathLike) else "the file"


def _is_open(file: PathOrFile, method: str) -> bool:
    """Whether this is an open binary file rather than a path."""
    if isinstance(file, str | os.PathLike):
        return False
    if isinstance(file, io.TextIOBase):
        raise TypeError(f"{name_of(file)} is open as text; a model needs binary mode, such as '{method[0]}b'")
    if not hasattr(file, method):
        raise TypeError(f"expected a path or an open binary file, such as io.BytesIO, not {type(file).__name__}")
    return True


@contextmanager
def writing(target: Any) -> Iterator[IO[bytes]]:
    """A binary file whose content reaches a path or an open file only once the block ends well."""
    if _is_open(target, "write"):
        buffer = io.BytesIO()  # ZIP goes back to each header, which a socket or a compressed file cannot
        yield buffer
        target.write(buffer.getvalue())
    else:
        with atomic_write(target) as file:
            yield file


def reading(source: Any) -> IO[bytes]:
    """A seekable binary file with the content of a path or an open file. Closing it leaves the latter open."""
    return io.BytesIO(source.read()) if _is_open(source, "read") else open(source, "rb")


def write(target: PathOrFile, kind: str, state: Mapping[str, Any]) -> None:
    """Save nested dicts, lists, tuples and sets of plain values, NumPy arrays and SciPy sparse arrays."""
    arrays: list[np.ndarray] = []
    members = {
        _HEADER: {"format": FORMAT, "kind": kind, "version": __version__},
        _STATE: _encode(state, arrays),
    }
    with writing(target) as file, zipfile.ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal models give equal files.
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(content, separators=(",", ":")))
        for index, array in enumerate(arrays):
            archive.writestr(zipfile.ZipInfo(f"arrays/{index}"), array.ravel().view(np.uint8).data)


def read(source: PathOrFile) -> Saved:
    """What `write` saved. Raises ValueError for a truncated, foreign, damaged or newer file."""
    name = name_of(source)
    with reading(source) as file:
        start = file.read(_FIRST_NAME_OFFSET + len(_HEADER))
        try:
            with zipfile.ZipFile(file) as archive:
                if sum(member.file_size for member in archive.infolist()) > file.seek(0, os.SEEK_END):
                    raise ValueError("its members are larger than the file")
                header = json.loads(_member(archive, _HEADER).read())
                if header["format"] in range(1, FORMAT + 1):
                    state = json.loads(_member(archive, _STATE).read(), object_hook=partial(_decode, archive, set()))
                    return Saved(str(header["kind"]), {**state}, int(header["format"]))
                if not header["format"] > FORMAT:
                    raise ValueError(f"there is no format {header['format']}")
        except (*DAMAGE, zipfile.BadZipFile, EOFError, OSError, RuntimeError) as error:
            if not start.endswith(_HEADER.encode()):
                raise ValueError(f"{name} is not a file saved by sentifast") from error
            raise ValueError(f"{name} is truncated or damaged ({error})") from error
    raise ValueError(
        f"{name} has format {header['format']}, from a newer sentifast ({header.get('version')}); "
        f"version {__version__} reads formats up to {FORMAT}, so upgrade it"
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


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
        raise ValueError(f"{name} is compressed")
    return archive.open(name)


def _content(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    """A member's bytes, read straight into the memory that its array will keep."""
    content = np.empty(archive.getinfo(name).file_size, np.uint8)
    with _member(archive, name) as member:
        for start in range(0, len(content), _CHUNK_BYTES):
            content.data[start : start + _CHUNK_BYTES] = member.read(_CHUNK_BYTES)
    return content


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
            return _array(_content(archive, name), node["dtype"], node["shape"])
        case "csr":
            return _csr(node["data"], node["indices"], node["indptr"], tuple(node["shape"]))
    return _COLLECTIONS[node[_TAG]](node["items"])


def _array(content: np.ndarray, code: str, shape: list[int]) -> np.ndarray:
    if code[0] not in "<|" or code[1] not in _RAW_KINDS or "," in code:
        raise ValueError(f"unknown dtype {code!r}")
    array = np.frombuffer(content, code).reshape(shape)
    if array.dtype.kind == "U" and np.frombuffer(content, "<u4").max(initial=0) > sys.maxunicode:
        raise ValueError("an array of text is not Unicode")
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _csr(data: np.ndarray, indices: np.ndarray, indptr: np.ndarray, shape: tuple[int, ...]) -> Any:
    if indices.dtype.kind != "i" or indptr.dtype.kind != "i" or (indptr[1:] < indptr[:-1]).any():
        raise ValueError("a sparse array's indices are malformed")
    matrix = csr_array((data, indices, indptr), shape=shape)
    matrix.check_format(full_check=True)
    return matrix
