from libc.stdint cimport int32_t, int64_t

from sentifast.text._table cimport WordTable
from sentifast.text._texts cimport Texts


cdef class Source:
    cdef readonly Py_ssize_t size  # rows
    cdef readonly Py_ssize_t cost  # of reading them all, in characters
    cdef Texts texts  # None for documents that are already tokens, which the rest describes
    cdef const int32_t* ids
    cdef const int64_t* ends
    cdef const int32_t* found  # for each of the documents' words, its id for the reader or -1
    cdef const int32_t* folded  # and its id among `spellings`
    cdef Py_ssize_t n_words
    cdef WordTable spellings
    cdef object arrays
    cdef bint must_retry(self, int status) except -1

cdef Source of_texts(Texts texts)
