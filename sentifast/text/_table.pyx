"""A hash table from words to their ids, which count up in the order of arrival.

A word of up to 12 bytes sits in its slot, so finding it touches one cache line. A longer one keeps its hash there,
and is then compared with its spelling.
"""

import os

cimport cython
from cpython.unicode cimport PyUnicode_DATA, PyUnicode_DecodeUTF8, PyUnicode_GET_LENGTH, PyUnicode_KIND, PyUnicode_READ
from libc.stdint cimport INT32_MAX
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from sentifast.text._base cimport load64, mix, prefetch, reserve, table_memory


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)


cdef enum:
    INLINE = 12
    MIN_BITS = 8

cdef uint32_t LONG = 0xFF00  # a tail that no short word has, since its zero bytes come last
# Ids never depend on the seed. It keeps any one input from being slow in every process.
cdef uint64_t SEED = int.from_bytes(os.urandom(8))
cdef uint64_t[INLINE + 1] HEAD_MASKS = [(1 << 8 * min(n, 8)) - 1 for n in list(range(INLINE + 1))]
cdef uint32_t[INLINE + 1] TAIL_MASKS = [(1 << 8 * max(n - 8, 0)) - 1 for n in list(range(INLINE + 1))]


cdef uint64_t long_hash(Span span) noexcept nogil:
    cdef uint64_t value = SEED + span.length
    cdef Py_ssize_t done = 0
    while done + 8 < span.length:
        value = mix(value ^ load64(span.start + done))
        value ^= value >> 29
        done += 8
    return mix(value ^ load64(span.start + span.length - 8))


cdef inline Slot key_of(Span span) noexcept nogil:
    """Bytes are inverted, so that the zeros of padding stand for 0xFF, which UTF-8 never uses."""
    cdef Slot key
    key.number = 0
    if span.length <= INLINE:
        key.head = ~load64(span.start) & HEAD_MASKS[span.length]
        key.tail = <uint32_t>~load64(span.start + 8) & TAIL_MASKS[span.length]
    else:
        key.head = long_hash(span)
        key.tail = LONG
    return key


cdef inline size_t home(const Table* table, Slot key) noexcept nogil:
    return mix((key.head ^ SEED) + key.tail * (SEED | 1)) >> (64 - table.bits)


cdef inline bint spelled(const Table* table, int32_t word, Span span) noexcept nogil:
    cdef Span stored = spelling(table, word)
    return stored.length == span.length and memcmp(stored.start, span.start, span.length) == 0


cdef inline Slot* probe(const Table* table, Slot key, size_t place, const Span* span) noexcept nogil:
    """The word's slot, or the free one where it belongs."""
    cdef Slot* slot
    while True:
        slot = table.slots + place
        if slot.head == key.head and slot.tail == key.tail:  # a free slot matches only the empty word
            if key.tail != LONG or spelled(table, slot.number - 1, span[0]):
                return slot
        if slot.number == 0:
            return slot
        place = (place + 1) & ((<size_t>1 << table.bits) - 1)


cdef void find_all(const Table* table, const Span* spans, int n_spans, int32_t* ids) noexcept nogil:
    """The id of each span, or -1. All slots are requested before any is read, so their cache misses overlap."""
    cdef Slot[BATCH] keys
    cdef size_t[BATCH] places
    cdef int i
    if table.size == 0:
        memset(ids, 0xFF, n_spans * sizeof(int32_t))
        return
    for i in range(n_spans):
        keys[i] = key_of(spans[i])
        places[i] = home(table, keys[i])
        prefetch(table.slots + places[i])
    for i in range(n_spans):
        ids[i] = probe(table, keys[i], places[i], spans + i).number - 1


cdef int32_t find(const Table* table, Span span) noexcept nogil:
    """The id of one span, or -1."""
    if table.size == 0:
        return -1
    cdef Slot key = key_of(span)
    return probe(table, key, home(table, key), &span).number - 1


cdef bint enlarge(Table* table, int64_t n_words) noexcept nogil:
    """Make the slots at least twice as many as these words."""
    cdef Slot* old = table.slots
    cdef size_t n_old = <size_t>1 << table.bits if old else 0, i, place
    cdef int bits = MIN_BITS
    while <int64_t>1 << bits < 2 * n_words:
        bits += 1
    cdef Slot* slots = <Slot*>table_memory(sizeof(Slot) << bits)
    if slots == NULL:
        return False
    table.slots = slots
    table.bits = bits
    for i in range(n_old):
        if old[i].number:
            place = home(table, old[i])
            while slots[place].number:
                place = (place + 1) & ((<size_t>1 << bits) - 1)
            slots[place] = old[i]
    free(old)
    return True


cdef int32_t add(Table* table, Span span) noexcept nogil:
    """The id of a word, which is added if it is new; -1 if there is no room."""
    if 2 * <int64_t>table.size + 2 > <int64_t>1 << table.bits and not enlarge(table, <int64_t>table.size + 1):
        return -1
    cdef Slot key = key_of(span)
    cdef Slot* slot = probe(table, key, home(table, key), &span)
    if slot.number:
        return slot.number - 1
    if table.size == INT32_MAX - 2 or not reserve(&table.offsets, (<int64_t>table.size + 2) * sizeof(int64_t)):
        return -1
    cdef int64_t* offsets = <int64_t*>table.offsets.data
    offsets[0] = 0
    if not reserve(&table.spellings, offsets[table.size] + span.length + OVERREAD):
        return -1
    memcpy(table.spellings.data + offsets[table.size], span.start, span.length)
    offsets[table.size + 1] = offsets[table.size] + span.length
    table.size += 1
    key.number = table.size
    slot[0] = key
    return table.size - 1


cdef void clear(Table* table) noexcept nogil:
    free(table.slots)
    free(table.spellings.data)
    free(table.offsets.data)
    memset(table, 0, sizeof(Table))


cdef bint copy(const Table* table, Table* empty) noexcept nogil:
    if table.size == 0:
        return True
    cdef Py_ssize_t n_bytes = (<const int64_t*>table.offsets.data)[table.size]
    cdef Py_ssize_t offsets_size = (<Py_ssize_t>table.size + 1) * sizeof(int64_t)
    empty.slots = <Slot*>table_memory(sizeof(Slot) << table.bits)
    if not (empty.slots and reserve(&empty.spellings, n_bytes + OVERREAD) and reserve(&empty.offsets, offsets_size)):
        return False
    memcpy(empty.slots, table.slots, sizeof(Slot) << table.bits)
    memcpy(empty.spellings.data, table.spellings.data, n_bytes)
    memcpy(empty.offsets.data, table.offsets.data, offsets_size)
    empty.bits, empty.size = table.bits, table.size
    return True


cdef Span span_of(object word, Buffer* scratch) except *:
    """Spell a str into `scratch`. Python's own encoder would leave a copy on the string, and refuse surrogates."""
    if not isinstance(word, str):
        raise TypeError(f"a token must be a str, not {type(word).__name__}")
    cdef Py_ssize_t length = PyUnicode_GET_LENGTH(word), i
    cdef bint is_ascii = PyUnicode_IS_ASCII(word)
    cdef void* data = PyUnicode_DATA(word)
    cdef int kind = PyUnicode_KIND(word)
    cdef Span span
    if not reserve(scratch, length * (1 if is_ascii else 4) + OVERREAD):
        raise MemoryError
    cdef uint8_t* out = scratch.data
    if is_ascii:
        memcpy(out, data, length)
        out += length
    else:
        for i in range(length):
            out = put_utf8(out, PyUnicode_READ(kind, data, i))
    span.start = scratch.data
    span.length = out - scratch.data
    return span


@cython.collection_type("sequence")
cdef class WordTable:
    """Distinct words by id, as a read-only sequence. A word becomes a str only when it is asked for."""

    def __cinit__(self, words=()):
        cdef Buffer scratch = Buffer(NULL, 0)
        cdef int32_t word_id
        cdef Py_ssize_t position
        if isinstance(words, WordTable):
            if not copy(&(<WordTable>words).table, &self.table):
                raise MemoryError
            return
        if isinstance(words, (list, dict)) and words and not enlarge(&self.table, len(words)):
            raise MemoryError
        try:
            for position, word in enumerate(words):
                word_id = add(&self.table, span_of(word, &scratch))
                if word_id < 0:
                    raise MemoryError
                if word_id != position:
                    raise ValueError(f"the word {word!r} is listed twice, at positions {word_id} and {position}")
        finally:
            free(scratch.data)

    def __dealloc__(self):
        clear(&self.table)

    def __reduce__(self):
        return WordTable, (self[:],)

    def __len__(self):
        return self.table.size

    cdef str word(self, Py_ssize_t index):
        cdef Span span = spelling(&self.table, index)
        return PyUnicode_DecodeUTF8(<const char*>span.start, span.length, "surrogatepass")

    def __getitem__(self, index):
        if isinstance(index, slice):
            return [self.word(i) for i in range(self.table.size)[index]]
        cdef Py_ssize_t position = index
        if not -self.table.size <= position < self.table.size:
            raise IndexError(f"there is no word {position} among {self.table.size}")
        return self.word(position + self.table.size if position < 0 else position)

    def __iter__(self):
        return iter(self[:])

    def __contains__(self, word):
        return isinstance(word, str) and self.find(word) >= 0

    def __eq__(self, other):
        return self[:] == other[:] if isinstance(other, (WordTable, list)) else NotImplemented

    def __repr__(self):
        return f"<{self.table.size:,} words>"

    def find(self, word):
        """The word's id, or -1."""
        cdef Buffer scratch = Buffer(NULL, 0)
        cdef int32_t word_id = find(&self.table, span_of(word, &scratch))
        free(scratch.data)
        return word_id

    def index(self, word):
        if word not in self:
            raise ValueError(f"{word!r} is not among the words")
        return self.find(word)

    def unusual(self):
        """The ids of the words that hold anything but small ASCII letters, digits and apostrophes."""
        cdef Span span
        cdef Py_ssize_t word, i
        found = []
        for word in range(self.table.size):
            span = spelling(&self.table, word)
            for i in range(span.length):
                if not (c"a" <= span.start[i] <= c"z" or c"0" <= span.start[i] <= c"9" or span.start[i] == c"'"):
                    found.append(word)
                    break
        return found

    def find_each(self, WordTable words not None, int32_t[::1] ids):
        """Fill `ids` with the id here, or -1, of each word of another table."""
        cdef Span[BATCH] spans
        cdef Py_ssize_t done = 0
        cdef int n_spans, i
        if ids.shape[0] != words.table.size:
            raise ValueError("ids must have one place for each word")
        with nogil:
            while done < words.table.size:
                n_spans = min(<Py_ssize_t>BATCH, words.table.size - done)
                for i in range(n_spans):
                    spans[i] = spelling(&words.table, done + i)
                find_all(&self.table, spans, n_spans, &ids[done])
                done += n_spans
