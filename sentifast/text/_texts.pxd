from sentifast.text._base cimport Buffer
from sentifast.text._normalize cimport Text


cdef enum:
    TEXT_COST = 32  # work is measured in characters, plus this much for each text


cdef class Texts:
    cdef Text* views  # a missing text is an empty one whose data is NULL
    cdef Py_ssize_t size, n_missing
    cdef Py_ssize_t n_characters
    cdef Buffer memory
    cdef object owner  # keeps the characters alive
    cdef Text* add_rows(self, Py_ssize_t n_rows) except NULL
    cdef bint must_retry(self, int status) except -1

cpdef Texts of_strings(list documents)
