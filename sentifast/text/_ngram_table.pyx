"""Find known n-grams in documents. _ngrams.pyx says how they are numbered, and what a `grams` array is."""

import numpy as np

from cython.parallel cimport prange
from libc.stdint cimport int64_t
from libc.stdlib cimport free
from libc.string cimport memset

from sentifast.text._base cimport lowest_bit, prefetch, table_memory

from sentifast.runtime import row_slices
from sentifast.text._count import useful_threads


cdef extern from "match.h" nogil:
    int32_t match_four "sf_match_four"(
        const int32_t* firsts, const int32_t* seconds, const int32_t* values, int32_t first, int32_t second
    )


cdef enum:
    GRAMS_PER_BUCKET = 2  # so that the first four places nearly always hold them all
    BLOCK = 64  # tokens that are looked up together, with a bit for each
    AHEAD = 24  # places requested from memory before the first is written
    SLICE = 1 << 22  # tokens between two looks for Ctrl-C


cdef inline Bucket* home(Links links, int32_t prefix, int32_t word) noexcept nogil:
    cdef uint64_t mixed = <uint32_t>prefix * 0x9E3779B97F4A7C15ULL + <uint32_t>word * 0xD6E8FEB86659FD93ULL
    return links.buckets + ((mixed >> 32) * links.size >> 32)


cdef inline Bucket* following(Links links, Bucket* bucket) noexcept nogil:
    return bucket + 1 if bucket + 1 < links.buckets + links.size else links.buckets


cdef int32_t search(Links links, Bucket* bucket, int32_t prefix, int32_t word) noexcept nogil:
    """The n-gram's id, or 0."""
    cdef int32_t gram = 0
    cdef int i
    while True:
        for i in range(BUCKET):
            gram |= bucket.grams[i] & -<int32_t>((bucket.prefixes[i] == prefix) & (bucket.words[i] == word))
        if gram or bucket.arrivals <= BUCKET:
            return gram
        bucket = following(links, bucket)


cdef inline int32_t find_gram(Links links, Bucket* bucket, int32_t prefix, int32_t word) noexcept nogil:
    """The same as `search`, with one branch that is seldom taken."""
    cdef int32_t gram = match_four(bucket.prefixes, bucket.words, bucket.grams, prefix, word)
    return gram if gram | (bucket.arrivals <= 4) else search(links, bucket, prefix, word)


cdef inline uint64_t find_column(
    Links links, const int32_t* words, int32_t* column, Py_ssize_t width, uint64_t candidates
) noexcept nogil:
    """Look up the n-grams of one length that end at the marked tokens of a block. Returns a bit for each one found."""
    cdef Bucket* homes[BLOCK]
    cdef const int32_t* prefixes = column - width - 1
    cdef uint64_t rest = candidates, found = 0
    cdef Py_ssize_t token
    cdef int32_t gram
    while rest:  # all buckets are requested before any is read, so that their cache misses overlap
        token = lowest_bit(rest)
        rest &= rest - 1
        homes[token] = home(links, prefixes[token * width], words[token])
        prefetch(homes[token])
    while candidates:
        token = lowest_bit(candidates)
        candidates &= candidates - 1
        gram = find_gram(links, homes[token], prefixes[token * width], words[token])
        column[token * width] = gram - (gram == 0)
        found |= <uint64_t>(gram != 0) << token
    return found


cdef void find_grams(Links links, const int32_t* ids, Py_ssize_t n_tokens, int width, int32_t* grams) noexcept nogil:
    """Fill the `grams` of one document. Ids that are no words of the table become -1."""
    cdef Py_ssize_t start = 0, token, size, column
    cdef bint is_word
    cdef uint64_t found, found_before
    cdef int32_t* block
    memset(grams, 0xFF, n_tokens * width * sizeof(int32_t))
    while start < n_tokens:
        block, size, found = grams + start * width, min(n_tokens - start, <Py_ssize_t>BLOCK), 0
        for token in range(size - 1, -1, -1):
            is_word = <uint32_t>ids[start + token] < links.n_words
            block[token * width] = ids[start + token] | (is_word - 1)
            found = 2 * found + is_word
        for column in range(1, width):
            # An n-gram is known only if both of the next shorter ones within it are.
            found_before = 2 * found + (start > 0 and block[column - 1 - width] >= 0)
            found = find_column(links, ids + start, block + column, width, found & found_before)
        start += size


cdef class NgramTable:
    """A hash table from prefixes[i] and last_words[i] to the id n_words + i."""

    def __cinit__(self, const int32_t[::1] prefixes, const int32_t[::1] last_words, int32_t n_words):
        cdef Py_ssize_t n_grams = min(prefixes.shape[0], last_words.shape[0]), size = n_grams // GRAMS_PER_BUCKET + 1, i
        self.memory = <uint8_t*>table_memory((size + 1) * sizeof(Bucket))
        if self.memory == NULL:
            raise MemoryError
        cdef Links links = Links(<Bucket*>(self.memory + -<size_t>self.memory % sizeof(Bucket)), size, n_words)
        cdef Bucket* bucket
        with nogil:
            for i in range(n_grams):
                if i + AHEAD < n_grams:
                    prefetch(home(links, prefixes[i + AHEAD], last_words[i + AHEAD]))
                bucket = home(links, prefixes[i], last_words[i])
                if find_gram(links, bucket, prefixes[i], last_words[i]):
                    raise ValueError("an n-gram is listed twice")
                while bucket.arrivals >= BUCKET:
                    bucket.arrivals = BUCKET + 1
                    bucket = following(links, bucket)
                bucket.prefixes[bucket.arrivals], bucket.words[bucket.arrivals] = prefixes[i], last_words[i]
                bucket.grams[bucket.arrivals] = n_words + i
                bucket.arrivals += 1
        self.links = links

    def __dealloc__(self):
        free(self.memory)

    def find(self, const int32_t[::1] ids, offsets, int width, int n_threads):
        """The `grams` of documents."""
        result = np.empty((ids.shape[0], width), np.int32)
        cdef int32_t[:, ::1] grams = result
        cdef const int64_t[::1] ends = offsets
        cdef Py_ssize_t first, last, row
        n_threads = useful_threads(n_threads, ids.shape[0], 0)
        for first, last in row_slices(offsets, SLICE * <int64_t>n_threads):
            for row in prange(first, last, nogil=True, schedule="guided", num_threads=n_threads):
                if ends[row + 1] > ends[row]:
                    find_grams(self.links, &ids[ends[row]], ends[row + 1] - ends[row], width, &grams[ends[row], 0])
        return result
