"""Find known n-grams in documents. _ngrams.pyx says how they are numbered, and what a `grams` array is."""

import numpy as np

from cython.parallel cimport prange, threadid
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from sentifast.text._base cimport prefetch, table_memory

from sentifast import runtime
from sentifast.text._count import useful_threads


cdef extern from "ngram_table.h" nogil:
    enum:
        SF_PLACES, SF_SEARCH_BLOCK, SF_ABSENT, SF_TRY_LAST_PLACE, SF_TRY_NEXT_BUCKET

    ctypedef struct sf_bucket:
        uint64_t* pairs
        int32_t* grams
        int32_t otherwise

    ctypedef struct sf_links:
        sf_bucket* buckets
        uint32_t size
        int isa

    uint64_t sf_pair(int32_t prefix, int32_t word)
    uint32_t sf_home(uint32_t size, int32_t prefix, int32_t word)
    uint32_t sf_following(sf_links links, uint32_t bucket)
    void sf_find_block(
        sf_links links, const int32_t* prefixes, const int32_t* words, const int32_t* suffixes, Py_ssize_t size,
        int32_t* grams,
    )


cdef enum:
    GRAMS_PER_BUCKET = 2  # so that the first four places nearly always hold them all
    AHEAD = 24  # places requested from memory before the first is written
    SLICE = 1 << 22  # tokens between two looks for Ctrl-C


cdef inline sf_links links_of(NgramTable table) noexcept nogil:
    return sf_links(<sf_bucket*>table.buckets, table.n_buckets, table.isa)


cdef inline bint insert(sf_links links, int32_t prefix, int32_t word, int32_t gram) noexcept nogil:
    """False if the pair is there already."""
    cdef uint32_t number = sf_home(links.size, prefix, word)
    cdef uint64_t pair = sf_pair(prefix, word)
    cdef sf_bucket* bucket
    cdef int place, n_taken, n_equal
    while True:
        bucket, n_taken, n_equal = links.buckets + number, 0, 0
        for place in range(SF_PLACES):
            n_taken += bucket.grams[place] != SF_ABSENT
            n_equal += bucket.pairs[place] == pair
        if n_equal:
            return False
        if n_taken < SF_PLACES:
            bucket.pairs[n_taken], bucket.grams[n_taken] = pair, gram
            bucket.otherwise = SF_TRY_LAST_PLACE if n_taken == SF_PLACES - 1 else SF_ABSENT
            return True
        bucket.otherwise = SF_TRY_NEXT_BUCKET
        number = sf_following(links, number)


cdef class NgramTable:
    """A hash table from prefixes[i] and last_words[i] to the id n_words + i."""

    def __cinit__(self, const int32_t[::1] prefixes, const int32_t[::1] last_words, int32_t n_words):
        cdef Py_ssize_t n_grams = min(prefixes.shape[0], last_words.shape[0]), i
        self.n_buckets, self.n_words, self.isa = n_grams // GRAMS_PER_BUCKET + 1, n_words, runtime.isa
        cdef size_t n_bytes = (self.n_buckets + 2) * sizeof(sf_bucket)  # with the empty one, and room to align them
        self.memory = <uint8_t*>table_memory(n_bytes)
        if self.memory == NULL:
            raise MemoryError
        memset(self.memory, 0xFF, n_bytes)
        self.buckets = self.memory + -<size_t>self.memory % sizeof(sf_bucket)
        cdef sf_links links = links_of(self)
        with nogil:
            for i in range(n_grams):
                if i + AHEAD < n_grams:
                    prefetch(links.buckets + sf_home(links.size, prefixes[i + AHEAD], last_words[i + AHEAD]))
                if not insert(links, prefixes[i], last_words[i], n_words + i):
                    raise ValueError("an n-gram is listed twice")

    def __dealloc__(self):
        free(self.memory)

    cdef void fill(self, GramColumns columns, const int32_t* ids) noexcept nogil:
        """Find the n-grams of one document. Ids that are no words of the table become -1."""
        cdef int32_t* words = columns.grams
        cdef int32_t* shorter
        cdef uint32_t n_words = self.n_words
        cdef Py_ssize_t stride = columns.stride, start, token, column
        memset(words + stride - COLUMN_STEP, 0xFF, COLUMN_STEP * sizeof(int32_t))
        for token in range(columns.n_tokens):
            words[token] = ids[token] if <uint32_t>ids[token] < n_words else -1
        for column in range(1, columns.width):
            shorter, start = words + (column - 1) * stride, 0
            while start < stride:
                sf_find_block(
                    links_of(self), shorter + start - 1, words + start, shorter + start,
                    min(stride - start, <Py_ssize_t>SF_SEARCH_BLOCK), shorter + stride + start,
                )
                start += SF_SEARCH_BLOCK

    def find(self, const int32_t[::1] ids, offsets, int width, int n_threads):
        """The `grams` of documents."""
        result = np.empty((ids.shape[0], width), np.int32)
        cdef int32_t[:, ::1] grams = result
        cdef const int64_t[::1] ends = offsets
        cdef Py_ssize_t longest = np.diff(offsets).max(initial=0), first, last, row, token, column
        n_threads = useful_threads(n_threads, ids.shape[0], longest)
        cdef uint8_t[:, ::1] scratch = np.empty((n_threads, columns_bytes(longest, width)), np.uint8)
        cdef GramColumns columns
        for first, last in runtime.row_slices(offsets, SLICE * <int64_t>n_threads):
            for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
                if ends[row + 1] > ends[row]:
                    columns = columns_in(&scratch[threadid(), 0], ends[row + 1] - ends[row], width)
                    self.fill(columns, &ids[ends[row]])
                    for column in range(width):
                        for token in range(columns.n_tokens):
                            grams[ends[row] + token, column] = columns.grams[column * columns.stride + token]
        return result
