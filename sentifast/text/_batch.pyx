"""Read and locate the tokens of many documents, in parallel, into arrays."""

import numpy as np

from cython.parallel cimport parallel, prange
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from sentifast.text._base cimport OUT_OF_MEMORY, Buffer, reserve
from sentifast.text._normalize cimport MARGIN, Place, Text
from sentifast.text._reader cimport Document, Reader, close_document
from sentifast.text._roles cimport Token
from sentifast.text._rules cimport mark_clauses
from sentifast.text._scan cimport Scanner, close_scanner, next_spans, open_text
from sentifast.text._source cimport Source
from sentifast.text._table cimport BATCH, Span
from sentifast.text._texts cimport Texts

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef enum:
    PARTS_PER_THREAD = 4
    PART_COST = 1 << 18  # characters; a part's results then stay in the cache until they are copied out

cdef enum:
    IDS, FLAGS, WEIGHTS, ORIGINS, N_COLUMNS

COLUMNS = {"ids": np.int32, "flags": np.uint8, "weights": np.float32, "origins": np.int32}
cdef Py_ssize_t[N_COLUMNS] WIDTHS = [sizeof(int32_t), sizeof(uint8_t), sizeof(float), sizeof(int32_t)]

cdef struct Part:  # a run of rows that one thread reads
    Py_ssize_t first
    Py_ssize_t last
    Py_ssize_t size  # its tokens
    Py_ssize_t start  # where they go in the result
    Buffer[N_COLUMNS] columns
    Document document


cdef int read_part(Reader reader, Source source, Part* part, bint details, int64_t* sizes) noexcept nogil:
    cdef Document* document = &part.document
    cdef const Token* tokens
    cdef const void* values[N_COLUMNS]
    cdef Py_ssize_t row, width, i
    cdef int status = 0, column
    part.size = 0
    for row in range(part.first, part.last):
        status |= reader.read_row(source, row, document)
        sizes[row] = document.size
        if document.size == 0:
            continue
        for column in range(<int>N_COLUMNS):
            if not reserve(&part.columns[column], (part.size + document.size) * WIDTHS[column]):
                return OUT_OF_MEMORY
        if details:
            tokens = <const Token*>document.tokens.data
            mark_clauses(tokens, document.size, document.flags)
            for i in range(document.size):
                (<int32_t*>part.columns[<int>ORIGINS].data)[part.size + i] = tokens[i].origin
        values[<int>IDS], values[<int>FLAGS], values[<int>WEIGHTS] = document.ids, document.flags, document.weights
        for column in range(<int>ORIGINS):
            width = WIDTHS[column]
            memcpy(part.columns[column].data + part.size * width, values[column], document.size * width)
        part.size += document.size
    return status


cdef class Gatherer:
    """Threads read parts into their own buffers, since their sizes are not known ahead, and then copy them out."""

    cdef Part* parts
    cdef int n_parts, n_threads
    cdef Py_ssize_t size
    cdef list arrays

    def __cinit__(self, int n_threads, int n_columns, Py_ssize_t capacity):
        self.parts = <Part*>calloc(n_threads * PARTS_PER_THREAD, sizeof(Part))
        if self.parts == NULL:
            raise MemoryError
        self.n_threads, self.n_parts = n_threads, n_threads * PARTS_PER_THREAD if n_threads > 1 else 1
        self.arrays = [np.empty(capacity + 1, dtype) for dtype in list(COLUMNS.values())[:n_columns]]

    def __dealloc__(self):
        cdef int i, column
        for i in range(self.n_parts):
            close_document(&self.parts[i].document)
            for column in range(<int>N_COLUMNS):
                free(self.parts[i].columns[column].data)
        free(self.parts)

    cdef read(self, Reader reader, Source source, Py_ssize_t first, Py_ssize_t last, int64_t* sizes):
        cdef bint details = len(self.arrays) > ORIGINS
        cdef int status, i
        for i in range(self.n_parts):
            self.parts[i].first = first + (last - first) * i // self.n_parts
            self.parts[i].last = first + (last - first) * (i + 1) // self.n_parts
        while True:
            status = 0
            for i in prange(self.n_parts, nogil=True, schedule="dynamic", num_threads=self.n_threads):
                status |= read_part(reader, source, self.parts + i, details, sizes)
            if not source.must_retry(status):
                break

    cdef copy_out(self):
        cdef uint8_t* out[N_COLUMNS]
        cdef uint8_t[::1] view
        cdef Part* part
        cdef int n_columns = len(self.arrays), i, column
        for i in range(self.n_parts):
            self.parts[i].start = self.size
            self.size += self.parts[i].size
        for column in range(n_columns):
            if self.size >= len(self.arrays[column]):
                self.arrays[column] = np.resize(self.arrays[column], 2 * self.size)
            view = self.arrays[column].view(np.uint8)
            out[column] = &view[0]
        for i in prange(self.n_parts, nogil=True, schedule="static", num_threads=self.n_threads):
            part = self.parts + i
            for column in range(n_columns if part.size else 0):
                memcpy(out[column] + part.start * WIDTHS[column], part.columns[column].data, part.size * WIDTHS[column])


def read_all(Reader reader not None, Source source not None, Py_ssize_t n_tokens, bint details, int n_threads):
    """The documents' `offsets`, and the `ids`, `flags` and `weights` of their tokens, of which `n_tokens` are written.

    With `details`, the flags mark clauses too, and there are `origins`.
    """
    n_threads = useful_threads(n_threads, n_tokens, 0)
    # Reading adds a few tokens. Pages that are never written cost nothing.
    cdef Gatherer gatherer = Gatherer(n_threads, N_COLUMNS if details else ORIGINS, n_tokens + n_tokens // 4)
    offsets = np.zeros(source.size + 1, np.int64)
    cdef int64_t[::1] ends = offsets
    for first, last in row_slices(source.offsets, PART_COST * <int64_t>gatherer.n_parts):
        gatherer.read(reader, source, first, last, &ends[0] + 1)
        gatherer.copy_out()
    arrays = {name: array[:gatherer.size] for name, array in zip(COLUMNS, gatherer.arrays)}
    return {"offsets": offsets.cumsum(), **arrays}


cdef int locate(Scanner* scanner, Text text, bint punctuation, Place* found, Py_ssize_t n_tokens) noexcept nogil:
    cdef Span[BATCH] spans
    cdef Place[BATCH] extents
    cdef Place place
    cdef const Place* places
    cdef int status, n_spans, i
    if scanner == NULL:
        return OUT_OF_MEMORY
    scanner.text.tracks, scanner.extents = True, extents
    status = open_text(scanner, text, punctuation)
    while status == 0 and n_tokens:
        memset(extents, 0, min(<Py_ssize_t>BATCH, n_tokens) * sizeof(Place))
        n_spans = min(<Py_ssize_t>next_spans(scanner, spans), n_tokens)
        if n_spans == 0:
            break
        for i in range(n_spans):
            place = extents[i]
            if place.end == 0:  # a plain word, which is its own span
                place.start = spans[i].start - scanner.text.clean.data - MARGIN
                place.end = place.start + spans[i].length
            if not scanner.text.in_place:
                places = <const Place*>scanner.text.places.data + MARGIN
                place = Place(places[place.start].start, places[place.end - 1].end)
            found[i] = place
        found += n_spans
        n_tokens -= n_spans
    return status


def locate_all(Texts texts not None, const int64_t[::1] offsets, bint punctuation, int n_threads):
    """A row for each token, with its start and end in its text. `offsets` are those of the texts' `Tokens`."""
    result = np.zeros((offsets[texts.size] + 1, 2), np.int64)
    cdef int64_t[:, ::1] view = result
    cdef Place* places = <Place*>&view[0, 0]
    cdef Py_ssize_t first, last, row
    cdef Scanner* scanner = NULL
    cdef int status
    n_threads = useful_threads(n_threads, offsets[texts.size], 0)
    for first, last in row_slices(texts.offsets):
        status = 0
        with nogil, parallel(num_threads=n_threads):
            scanner = <Scanner*>calloc(1, sizeof(Scanner))
            for row in prange(first, last, schedule="guided"):
                status |= locate(
                    scanner, texts.views[row], punctuation, places + offsets[row], offsets[row + 1] - offsets[row]
                )
            if scanner:
                close_scanner(scanner)
            free(scanner)
        texts.must_retry(status)  # tokenising them has already met every character
    return result[:offsets[texts.size]]
