"""Read and locate the tokens of many documents, in parallel, into arrays."""

import numpy as np

from cython.parallel cimport parallel, prange
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memset

from sentifast.text._base cimport OUT_OF_MEMORY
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


cdef struct Output:
    int64_t* offsets
    int32_t* ids  # NULL while the documents are only measured
    uint8_t* flags
    float* weights
    int32_t* origins


cdef int read_into(Reader reader, Source source, Py_ssize_t row, Document* document, Output out) noexcept nogil:
    if document == NULL:
        return OUT_OF_MEMORY
    cdef int status = reader.read_row(source, row, document)
    cdef Py_ssize_t size = document.size, start, i
    cdef const Token* tokens = <const Token*>document.tokens.data
    if out.ids == NULL:
        out.offsets[row + 1] = size
    elif size:
        start = out.offsets[row]
        size = min(size, out.offsets[row + 1] - start)  # should another thread have changed the input
        memcpy(out.ids + start, document.ids, size * sizeof(int32_t))
        memcpy(out.flags + start, document.flags, size * sizeof(uint8_t))
        memcpy(out.weights + start, document.weights, size * sizeof(float))
        mark_clauses(tokens, size, out.flags + start)
        for i in range(size):
            out.origins[start + i] = tokens[i].origin
    return status


cdef read_rows(Reader reader, Source source, Output out, int n_threads):
    cdef Py_ssize_t first, last, row
    cdef Document* document = NULL
    cdef int status
    for first, last in row_slices(source.offsets):
        while True:
            status = 0
            with nogil, parallel(num_threads=n_threads):
                document = <Document*>calloc(1, sizeof(Document))
                for row in prange(first, last, schedule="guided"):
                    status |= read_into(reader, source, row, document, out)
                if document:
                    close_document(document)
                free(document)
            if not source.must_retry(status):
                break


def read_all(Reader reader not None, Source source not None, int n_threads):
    """The documents' `offsets`, and the `ids`, `flags`, `weights` and `origins` of their tokens.

    The documents are read twice, first to measure them, which is quicker than growing and joining the results.
    """
    n_threads = useful_threads(n_threads, source.cost // 4, 0)
    offsets = np.zeros(source.size + 1, np.int64)
    cdef int64_t[::1] ends = offsets
    read_rows(reader, source, Output(&ends[0], NULL, NULL, NULL, NULL), n_threads)
    offsets.cumsum(out=offsets)
    types = {"ids": np.int32, "flags": np.uint8, "weights": np.float32, "origins": np.int32}
    arrays = {name: np.empty(ends[source.size], dtype) for name, dtype in types.items()}
    cdef int32_t[::1] ids = arrays["ids"], origins = arrays["origins"]
    cdef uint8_t[::1] flags = arrays["flags"]
    cdef float[::1] weights = arrays["weights"]
    if ends[source.size]:
        read_rows(reader, source, Output(&ends[0], &ids[0], &flags[0], &weights[0], &origins[0]), n_threads)
    return {"offsets": offsets, **arrays}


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
