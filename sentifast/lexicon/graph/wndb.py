"""Read WordNet's database files, as `man 5 wndb` describes them, from a folder or an archive."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from itertools import repeat
from pathlib import Path, PurePosixPath

import numpy as np

from sentifast.lexicon.graph.wordnet import PART_NUMBERS, Wordnet
from sentifast.runtime import StrPath

MAX_FILE_BYTES = 500_000_000  # Princeton's largest file has 15 MB
MAX_OFFSET = 2**60

_ARCHIVE_ERRORS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)
_PARTS = ("noun", "verb", "adj", "adv")
_POINTER_FIELDS = 4  # a symbol, the target's offset and part of speech, and two lemma numbers
_FILES = [name for part in _PARTS for name in (f"data.{part}", f"index.{part}", f"{part}.exc")]
_POINTERS = {
    "@": "hypernym",
    "&": "similar",
    "^": "also",
    ";u": "usage",
    "!": "antonym",
    "+": "derivation",
    "\\": "pertainym",
    "<": "pertainym",
}


def read_wndb(path: StrPath) -> Wordnet:
    """The four data files must be there. The index files order the senses, and the .exc files list irregular forms."""
    source = Path(path).expanduser()
    source.stat()  # a missing file is not a damaged one
    try:
        files = _read_files(source)
    except PermissionError:
        raise
    except (*_ARCHIVE_ERRORS, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is not a WordNet folder or archive, or it is damaged: {error}") from error
    if missing := [name for part in _PARTS if (name := f"data.{part}") not in files]:
        raise ValueError(f"{path} is not a WordNet database: it has no {', '.join(missing)}")
    try:
        return _parse(files)
    except ValueError as error:
        raise ValueError(f"{path} is not a sound WordNet database: {error}") from error


def _read_files(path: Path) -> dict[str, str]:
    files: dict[str, str] = {}

    def is_wanted(name: str, size: int) -> bool:
        if name not in _FILES:
            return False
        if name in files:
            raise ValueError(f"{path} holds more than one {name}; give the folder of one WordNet")
        if size > MAX_FILE_BYTES:
            raise ValueError(f"{name} in {path} has {size:,} bytes; a WordNet file's limit is {MAX_FILE_BYTES:,}")
        return True

    if path.is_dir():
        for depth in range(3):  # Princeton's packages keep the files in WordNet-3.0/dict
            for file in (file for name in _FILES for file in path.glob("*/" * depth + name)):
                if is_wanted(file.name, file.stat().st_size):
                    files[file.name] = file.read_text("utf-8-sig")
            if files:
                break
    elif path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if is_wanted(name := PurePosixPath(entry.filename).name, entry.file_size):
                    files[name] = archive.read(entry).decode("utf-8-sig")
    else:
        with tarfile.open(path, "r:*") as tar:
            for member in tar:
                name = PurePosixPath(member.name).name
                if member.isfile() and is_wanted(name, member.size) and (content := tar.extractfile(member)):
                    files[name] = content.read().decode("utf-8-sig")
            tar.fileobj.read(1 << 20)  # the checksum comes after the padding
    return files


def _records(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines, without blank ones and the licence, which is indented."""
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line[:1].strip())


def _sense_ranks(index: str, name: str) -> dict[str, list[str]]:
    """The synsets of each lemma that has several, commonest first."""
    order = {}
    for number, line in _records(index):
        fields = line.split(None, 3)
        if len(fields) < 4 or not fields[2].isdecimal():
            raise ValueError(f"line {number} of {name} is not an index entry")
        if fields[2] != "1":
            order[fields[0]] = fields[3].split()[-int(fields[2]) :]
    return order


def _synset(line: str) -> tuple[str, list[str], list[str], str]:
    """The offset, the lemmas, the fields of the pointers and the gloss on one line of a data file."""
    head, bar, gloss = line.partition("|")
    offset, _file_number, _part, n_lemmas, *fields = head.split()
    count_at = 2 * int(n_lemmas, 16)  # each lemma has a number after it, and then comes the number of pointers
    end = count_at + 1 + _POINTER_FIELDS * int(fields[count_at])
    if not (bar and 0 < count_at < end <= len(fields) and 0 <= int(offset) < MAX_OFFSET):
        raise ValueError
    return offset, fields[:count_at:2], fields[count_at + 1 : end], gloss


def _key(offset: str, part: int) -> int:
    """An offset names a synset only within the file of its part of speech."""
    return int(offset) * len(_PARTS) + part


def _parse(files: dict[str, str]) -> Wordnet:
    lemmas: list[str] = []
    pointers: list[str] = []
    keys, definitions, examples, n_senses, n_pointers, ranks = [], [], [], [], [], []
    for part, name in enumerate(_PARTS):
        order = _sense_ranks(files.get(f"index.{name}", ""), f"index.{name}")
        for number, line in _records(files[f"data.{name}"]):
            try:
                offset, own_lemmas, own_pointers, gloss = _synset(line)
            except ValueError, IndexError:
                raise ValueError(f"line {number} of data.{name} is not a synset") from None
            for lemma in own_lemmas:
                if lemma[-1] == ")":  # an adjective's position, as in "galore(ip)"
                    lemma = lemma.partition("(")[0]
                lemmas.append(lemma)
                offsets = order.get(lemma.lower(), ())
                ranks.append(offsets.index(offset) if offset in offsets else 0)
            pointers += own_pointers
            keys.append(_key(offset, part))
            n_senses.append(len(own_lemmas))
            n_pointers.append(len(own_pointers) // _POINTER_FIELDS)
            definition, _, quoted = gloss.partition('"')
            definitions.append(definition)
            examples.append(quoted)
    if not keys:
        raise ValueError("its data files hold no synset")
    synsets = np.arange(len(keys))
    synset_relations, sense_relations = _relations(pointers, synsets.repeat(n_pointers), keys, np.array(n_senses))
    exceptions = (line.split() for name in reversed(_PARTS) for _, line in _records(files.get(f"{name}.exc", "")))
    return Wordnet(
        lemmas=lemmas,
        synsets=synsets.repeat(n_senses),
        ranks=np.array(ranks),
        parts=np.array(keys) % len(_PARTS),
        definitions=definitions,
        examples=list(filter(None, examples)),
        synset_relations=synset_relations,
        sense_relations=sense_relations,
        irregular={forms[0]: forms[1] for forms in exceptions if len(forms) > 1},
        is_english=None,
    )


def _relations(
    pointers: list[str], sources: np.ndarray, keys: list[int], n_senses: np.ndarray
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """The links between synsets and between senses. `sources` has the synset of each pointer."""
    symbols, offsets, parts, lemma_numbers = (pointers[field::_POINTER_FIELDS] for field in range(_POINTER_FIELDS))
    kinds = list(dict.fromkeys(_POINTERS.values()))
    codes = {symbol: kinds.index(kind) for symbol, kind in _POINTERS.items()}
    kind = np.fromiter(map(codes.get, symbols, repeat(-1)), int, len(sources))
    used = np.flatnonzero(kind >= 0).tolist()
    numbers = {key: number for number, key in enumerate(keys)}
    try:
        targets = [numbers[_key(offsets[at], PART_NUMBERS[parts[at]])] for at in used]
        both_lemmas = np.array([int(lemma_numbers[at], 16) for at in used], int)
    except KeyError, ValueError, OverflowError:
        raise ValueError("a pointer leads to no synset; are the files whole, and of one version?") from None
    kind, synsets = kind[kind >= 0], np.column_stack([sources[kind >= 0], np.array(targets, int)])
    # Two hexadecimal digits number the source's lemma from 1, and two the target's. Zeros link the whole synsets.
    is_lexical, places = both_lemmas != 0, np.column_stack(divmod(both_lemmas, 0x100)) - 1
    if ((places < 0) | (places >= n_senses[synsets]))[is_lexical].any():
        raise ValueError("a pointer names a lemma that its synset does not have")
    senses = (np.cumsum(n_senses) - n_senses)[synsets] + places
    return (
        {name: synsets[(kind == code) & ~is_lexical] for code, name in enumerate(kinds)},
        {name: senses[(kind == code) & is_lexical] for code, name in enumerate(kinds)},
    )
