"""Score texts in one pass: each is tokenised, read, looked up and summed while it is in the processor's cache."""

import numpy as np

cimport cython
from cython.parallel cimport parallel, prange
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from sentifast.classifier.inference._mixing cimport Mixer
from sentifast.classifier.inference._row_sums cimport WordVectors, embed, word_vectors_of
from sentifast.classifier.inference._scores cimport Coverage, Scores, new_scores
from sentifast.classifier.inference._terms cimport EMPHASIS_STEPS, Numbering, TermMaker, keep_last_uses, negate
from sentifast.text._base cimport OUT_OF_MEMORY, Buffer, reserve
from sentifast.text._ngram_table cimport GramColumns, NgramTable, columns_bytes, columns_in
from sentifast.text._reader cimport MARK, Document, Reader, close_document
from sentifast.text._source cimport Source

from sentifast import runtime
from sentifast.text import Tokens, encode
from sentifast.text.documents import as_column


cdef extern from "weights.h" nogil:
    void sf_weight_sums(
        int isa, const char* table, int n_scores, bint half, const int32_t* terms, const uint8_t* emphasis,
        Py_ssize_t n_terms, double* sums,
    )


cdef enum:
    CHARACTERS_PER_THREAD = 1 << 13  # fewer would not repay waking it
    SLICE = 1 << 23  # characters for each thread between two looks for Ctrl-C
    SPARE_ROWS = 32  # after the table of weights, since whole vectors are read from it

cdef struct Workspace:  # one thread's scratch memory; all zeros is a fresh one
    Document document
    Buffer columns
    Buffer row
    uint8_t* seen


cdef void free_workspace(Workspace* workspace) noexcept nogil:
    if workspace:
        close_document(&workspace.document)
        free(workspace.columns.data)
        free(workspace.row.data)
        free(workspace.seen)
        free(workspace)


@cython.final
cdef class Scorer:
    """The compiled part of a LinearModel, which has checked its arrays."""

    cdef Reader reader
    cdef NgramTable phrases
    cdef TermMaker maker
    cdef const uint8_t[::1] table  # a row for each term: its weights and then its scale
    cdef Py_ssize_t row_bytes
    cdef bint half
    cdef int n_scores, isa
    cdef const double[::1] bias, unknown_logits
    cdef double length_floor, least_known_share
    cdef object embedding
    cdef WordVectors words
    cdef const float[:, ::1] vector_weights
    cdef Scorer prior
    cdef Mixer mixer
    cdef Workspace* spare  # kept between small calls, for which allocating it would be most of the work

    def __cinit__(self, model):
        self.reader, self.phrases, self.maker = model.index.reader, model.index.ngrams.table, model.index.maker
        n_terms, self.n_scores = model.weights.shape
        table = np.zeros((n_terms + SPARE_ROWS, self.n_scores + 1), model.weights.dtype)
        table[:n_terms, :self.n_scores], table[:n_terms, self.n_scores] = model.weights, model.scales
        self.table, self.half = table.ravel().view(np.uint8), table.dtype == np.float16
        self.row_bytes, self.isa = table.strides[0], runtime.isa
        self.bias, self.unknown_logits = model.bias, model.unknown_logits
        self.length_floor = model.length_floor * (EMPHASIS_STEPS * EMPHASIS_STEPS)
        self.least_known_share = model.least_known_share
        self.embedding = model.embedding
        if model.embedding is not None:
            self.words = word_vectors_of(model.embedding.row_of_word, model.embedding.vectors)
            self.vector_weights = model.embedding.weights
        if model.prior is not None:
            self.prior, self.mixer = model.prior.model.scorer, Mixer(model.prior)

    def __dealloc__(self):
        free_workspace(self.spare)

    cdef Coverage cover(self, const Document* document) noexcept nogil:
        cdef Py_ssize_t n_words = 0, n_known = 0, token
        cdef bint is_word
        for token in range(document.size):
            is_word = not document.flags[token] & MARK
            n_words += is_word
            n_known += is_word & (document.ids[token] >= 0)
        cdef double share = <double>n_known / max(n_words, 1)
        cdef bint is_known = n_known > 0 and share >= self.least_known_share
        return Coverage(known_share=share, n_tokens=document.size, is_known=is_known, is_scored=True)

    cdef int own_logits(self, Workspace* workspace, double* logits) noexcept nogil:
        """The formula of LinearModel, for the document in `workspace`. Returns flags for must_retry."""
        cdef const Document* document = &workspace.document
        cdef const Numbering* numbering = &self.maker.numbering
        cdef Py_ssize_t n_grams = document.size * numbering.width, column, k
        cdef Py_ssize_t n_bytes = (self.n_scores + 1) * sizeof(double) + self.words.size * sizeof(float)
        if workspace.seen == NULL:
            workspace.seen = <uint8_t*>calloc(numbering.n_terms + 1, 1)
        if not (
            workspace.seen
            and reserve(&workspace.columns, columns_bytes(document.size, numbering.width))
            and reserve(&workspace.row, n_bytes + n_grams * (sizeof(int32_t) + sizeof(uint8_t)))
        ):
            return OUT_OF_MEMORY
        cdef GramColumns columns = columns_in(workspace.columns.data, document.size, numbering.width)
        cdef double* sums = <double*>workspace.row.data
        cdef float* vector = <float*>(sums + self.n_scores + 1)
        cdef int32_t* terms = <int32_t*>(vector + self.words.size)
        cdef uint8_t* emphasis = <uint8_t*>(terms + n_grams)

        self.phrases.fill(columns, document.ids)
        negate(numbering, columns, document.flags)
        cdef Py_ssize_t n_terms = keep_last_uses(
            numbering, columns, document.weights, workspace.seen, terms, emphasis, &self.table[0], self.row_bytes
        )
        sf_weight_sums(self.isa, <const char*>&self.table[0], self.n_scores, self.half, terms, emphasis, n_terms, sums)
        cdef double squared_length = self.length_floor + sums[self.n_scores]
        cdef double factor = 1 / sqrt(squared_length) if squared_length > 0 else 0
        for column in range(self.n_scores):
            logits[column] = sums[column] * factor + self.bias[column]
        if self.words.size:
            embed(self.words, terms, emphasis, n_terms, vector)
            for column in range(self.n_scores):
                for k in range(self.words.size):
                    logits[column] += self.vector_weights[column, k] * vector[k]
        return 0

    cdef int score_row(self, Source source, Py_ssize_t row, Workspace* workspace, Scores scores) noexcept nogil:
        if workspace == NULL:
            return OUT_OF_MEMORY
        cdef int status = self.reader.read_row(source, row, &workspace.document)
        if status:
            return status
        scores.coverage[row] = self.cover(&workspace.document)
        return self.own_logits(workspace, scores.values + row * self.n_scores)

    cdef score_few(self, Source source, const uint8_t* wanted, Scores scores):
        cdef Workspace* workspace = self.spare if self.spare else <Workspace*>calloc(1, sizeof(Workspace))
        cdef Py_ssize_t row
        cdef int status
        self.spare = NULL  # other threads make their own meanwhile
        try:
            while True:
                status = 0
                with nogil:
                    for row in range(source.size):
                        if wanted == NULL or wanted[row]:
                            status |= self.score_row(source, row, workspace, scores)
                if not source.must_retry(status):
                    break
        finally:
            free_workspace(self.spare)
            self.spare = workspace

    cdef score_many(self, Source source, const uint8_t* wanted, Scores scores):
        cdef Workspace* workspace = NULL
        cdef Py_ssize_t first, last, row
        cdef int status
        for first, last in runtime.row_slices(source.offsets, SLICE * <int64_t>scores.n_threads):
            while True:
                status = 0
                with nogil, parallel(num_threads=scores.n_threads):
                    workspace = <Workspace*>calloc(1, sizeof(Workspace))
                    for row in prange(first, last, schedule="guided"):
                        if wanted == NULL or wanted[row]:
                            status |= self.score_row(source, row, workspace, scores)
                    free_workspace(workspace)
                if not source.must_retry(status):
                    break

    cdef Scores score_wanted(self, documents, tokenizer, n_threads, bytearray flags):
        """The scores of the rows that `flags` marks, or of all if it is None."""
        cdef Source source = self.reader.source(documents, tokenizer, n_threads)
        cdef const uint8_t* wanted = NULL
        if flags is not None:
            if len(flags) != source.size:
                raise RuntimeError("the list of texts changed size during the call")
            wanted = flags
        cdef Py_ssize_t worth_waking = source.cost // CHARACTERS_PER_THREAD, row
        cdef Scores scores, borrowed = None
        cdef bytearray needs_prior
        if worth_waking < 2:
            scores = new_scores(source.size, self.n_scores, 1)
            self.score_few(source, wanted, scores)
        else:
            scores = new_scores(source.size, self.n_scores, min(runtime.resolve_threads(n_threads), worth_waking))
            self.score_many(source, wanted, scores)
        if self.prior is not None:
            needs_prior = self.mixer.rows_in_need(scores)
            if needs_prior is not None:
                borrowed = self.prior.score_wanted(documents, tokenizer, n_threads, needs_prior)
            self.mixer.mix(scores, borrowed)
        for row in range(source.size):
            if not scores.coverage[row].is_known:
                memcpy(scores.values + row * self.n_scores, &self.unknown_logits[0], self.n_scores * sizeof(double))
        return scores

    def score(self, documents, n_threads, tokenizer):
        if self.prior is not None:  # it reads the documents again
            if tokenizer is not None:
                documents = encode(documents, tokenizer=tokenizer, punctuation=True, n_threads=n_threads)
            elif type(documents) is not list and not isinstance(documents, Tokens):
                documents = as_column(documents, keep=True)
        return self.score_wanted(documents, tokenizer, n_threads, None)
