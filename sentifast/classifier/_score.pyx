"""A fitted classifier's scores, from word ids in parallel or straight from a few short texts."""

import numpy as np

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cython.parallel cimport parallel, prange
from libc.math cimport exp, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memset

from sentifast.classifier._rows cimport MARK, Embedding, Negations, collapse, embed, embedding_of, negate
from sentifast.text._base cimport OUT_OF_MEMORY, Buffer, prefetch, reserve
from sentifast.text._ngrams cimport NgramTable, find_grams
from sentifast.text._normalize cimport Text, must_retry, text_of
from sentifast.text._scan cimport Scanner, close_scanner, next_spans, open_text
from sentifast.text._table cimport BATCH, Span, WordTable, find_all

from sentifast.text._count import row_slices, useful_threads


cdef enum:
    FEW_TEXTS = 64  # up to these, threads and a separate pass to tokenise would cost more than they save
    FEW_CHARACTERS = 1 << 15
    SLICE = 1 << 21

cdef struct Scratch:
    Buffer row
    Buffer seen

cdef object empty = np.empty
cdef object FLOAT = np.dtype(np.float64), INDEX = np.dtype(np.int64)


cdef void* address(object array) except? NULL:
    """Quicker than a memoryview, which matters for one short text."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_WRITABLE)
    cdef void* data = view.buf
    PyBuffer_Release(&view)
    return data


cdef class Scorer:
    """Holds the arrays of a LinearModel, which has checked them."""

    cdef WordTable words
    cdef NgramTable table
    cdef int width, n_scores
    cdef bint punctuation
    cdef const uint8_t[::1] roles
    cdef Negations negations
    cdef const float[:, ::1] terms, vector_weights
    cdef const double[::1] bias, prior
    cdef Embedding embedding
    cdef object vectors

    def __cinit__(self, model):
        ngrams = model.index.ngrams
        self.words, self.table, self.width = ngrams.vocabulary.words, ngrams.table, ngrams.max_length
        self.punctuation, self.roles = model.punctuation, model.index.roles
        self.negations = Negations(&self.roles[0], self.roles.shape[0], len(ngrams), model.index.scope)
        self.terms, self.vector_weights = model.terms, model.vector_weights
        self.bias, self.prior = model.bias, model.prior
        self.n_scores = self.bias.shape[0]
        self.vectors = model.row_of_word, model.vectors
        self.embedding = embedding_of(model.row_of_word, model.vectors)

    cdef int score(self, const int32_t* ids, Py_ssize_t n_tokens, Scratch* scratch, double* out) noexcept nogil:
        """Write one document's scores, then its share of known words. Returns the flags for must_retry."""
        cdef Py_ssize_t size = n_tokens * self.width, stride = self.n_scores + 1, n_known = 0, n_marks = 0, i, k
        if not reserve(&scratch.row, 5 * size + 4 * self.embedding.size + 1):
            return OUT_OF_MEMORY
        cdef float* vector = <float*>scratch.row.data
        cdef int32_t* terms = <int32_t*>memset(vector + self.embedding.size, 0xFF, 4 * size)
        cdef uint8_t* emphasis = <uint8_t*>(terms + size)
        for i in range(n_tokens):
            if <uint32_t>ids[i] < <uint32_t>self.roles.shape[0]:
                terms[i * self.width] = ids[i]
                n_known += 1
                n_marks += self.roles[ids[i]] == MARK
        if n_known == n_marks:
            for k in range(self.n_scores):
                out[k] = self.prior[k]
            out[self.n_scores] = 0
            return 0
        find_grams(self.table.links, terms, n_tokens, self.width)
        negate(self.negations, terms, n_tokens, self.width)
        size = collapse(terms, emphasis, n_tokens, self.width, self.terms.shape[0], &scratch.seen)
        if size < 0:
            return OUT_OF_MEMORY

        cdef const float* weights = &self.terms[0, 0]
        cdef double length = 0, first = 0, total
        for i in range(size):
            prefetch(weights + terms[i] * stride)
        embed(self.embedding, terms, emphasis, size, vector)
        for i in range(size):
            first += weights[terms[i] * stride] * emphasis[i]
            length += weights[terms[i] * stride + self.n_scores] * (emphasis[i] * emphasis[i])
        for k in range(self.n_scores):
            total = 0 if k else first
            for i in range(size if k else 0):
                total += weights[terms[i] * stride + k] * emphasis[i]
            total = total / sqrt(length) if length > 0 else 0
            for i in range(self.embedding.size):
                total += self.vector_weights[k, i] * vector[i]
            out[k] = total + self.bias[k]
        out[self.n_scores] = <double>(n_known - n_marks) / (n_tokens - n_marks)
        return 0

    def score_ids(self, const int32_t[::1] ids, offsets, int n_threads):
        """A row for each document: its scores, then its share of known words."""
        cdef const int64_t[::1] ends = offsets
        cdef const int32_t* start = &ids[0] if ids.shape[0] else NULL
        cdef Py_ssize_t first, last, row
        cdef Scratch* scratch = NULL
        cdef int status = 0
        result = np.empty((len(offsets) - 1, self.n_scores + 1))
        cdef double[:, ::1] out = result
        n_threads = useful_threads(n_threads, 4 * ids.shape[0], 0)
        for first, last in row_slices(offsets, SLICE * <int64_t>n_threads):
            with nogil, parallel(num_threads=n_threads):
                scratch = <Scratch*>calloc(1, sizeof(Scratch))
                for row in prange(first, last, schedule="guided"):
                    status |= OUT_OF_MEMORY if scratch == NULL else self.score(
                        start + ends[row], ends[row + 1] - ends[row], scratch, &out[row, 0]
                    )
                if scratch:
                    free(scratch.row.data)
                    free(scratch.seen.data)
                free(scratch)
            must_retry(status)
        return result

    cdef int score_texts(self, const Text* texts, Py_ssize_t n_texts, double* out) noexcept nogil:
        cdef Span[BATCH] spans
        cdef Scanner scanner
        cdef Scratch scratch
        cdef Buffer ids = Buffer(NULL, 0)
        cdef Py_ssize_t row, n_tokens
        cdef int status = 0, n_spans
        memset(&scanner, 0, sizeof(Scanner))
        memset(&scratch, 0, sizeof(Scratch))
        for row in range(n_texts):
            status |= open_text(&scanner, texts[row], self.punctuation)
            if not status and not reserve(&ids, (scanner.text.length + 1) * sizeof(int32_t)):
                status = OUT_OF_MEMORY
            if status:
                continue
            n_tokens, n_spans = 0, next_spans(&scanner, spans)
            while n_spans:
                find_all(&self.words.table, spans, n_spans, <int32_t*>ids.data + n_tokens)
                n_tokens += n_spans
                n_spans = next_spans(&scanner, spans)
            status = self.score(<int32_t*>ids.data, n_tokens, &scratch, out + row * (self.n_scores + 1))
        close_scanner(&scanner)
        free(ids.data)
        free(scratch.row.data)
        free(scratch.seen.data)
        return status

    def score_few(self, documents):
        """The same as score_ids for a short list of short texts, and None for anything else."""
        cdef Text[FEW_TEXTS] texts
        cdef Py_ssize_t n_texts = 0, n_characters = 0
        cdef int status
        if type(documents) is not list or len(documents) > FEW_TEXTS:
            return None
        cdef list held = documents[:FEW_TEXTS]  # another thread may change the caller's list
        for document in held:
            if not isinstance(document, str):
                return None
            texts[n_texts] = text_of(document)
            n_characters += texts[n_texts].length
            n_texts += 1
        if n_characters > FEW_CHARACTERS:
            return None
        result = empty((n_texts, self.n_scores + 1), FLOAT)
        cdef double* out = <double*>address(result)
        while True:
            with nogil:
                status = self.score_texts(texts, n_texts, out)
            if not must_retry(status):
                return result

    def best_classes(self, scores):
        """The likeliest class of each row of a result. A lone score is that of the second class against the first."""
        cdef Py_ssize_t n_rows = len(scores), row, k
        cdef const double* values = <const double*>address(scores)
        result = empty(n_rows, INDEX)
        cdef int64_t* best = <int64_t*>address(result)
        for row in range(n_rows):
            best[row] = self.n_scores == 1 and values[0] > 0
            for k in range(1, self.n_scores):
                if values[k] > values[best[row]]:
                    best[row] = k
            values += self.n_scores + 1
        return result

    def probabilities(self, scores):
        """The softmax of each row of a result."""
        cdef Py_ssize_t n_rows = len(scores), n_classes = max(self.n_scores, 2), _, k
        cdef const double* values = <const double*>address(scores)
        result = empty((n_rows, n_classes), FLOAT)
        cdef double* out = <double*>address(result)
        cdef double largest, total
        with nogil:
            for _ in range(n_rows):
                out[0] = 0
                for k in range(self.n_scores):
                    out[k + n_classes - self.n_scores] = values[k]
                largest, total = out[0], 0
                for k in range(n_classes):
                    largest = max(largest, out[k])
                for k in range(n_classes):
                    out[k] = exp(out[k] - largest)
                    total += out[k]
                for k in range(n_classes):
                    out[k] /= total
                values += self.n_scores + 1
                out += n_classes
        return result
