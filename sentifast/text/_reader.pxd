from libc.stdint cimport int32_t, uint8_t

from sentifast.text._base cimport Buffer
from sentifast.text._phrases cimport Phrases
from sentifast.text._respell cimport Speller
from sentifast.text._roles cimport FUNCTION, MARK, NEGATED, Token
from sentifast.text._rules cimport Rules
from sentifast.text._scan cimport Scanner
from sentifast.text._source cimport Source


cdef struct Document:  # one thread's scratch, and its result; all zeros is a fresh one
    Py_ssize_t size
    int32_t* ids  # in the vocabulary, or -1
    uint8_t* flags  # NEGATED, MARK and FUNCTION
    float* weights
    bint counts_words  # set this to get the next
    Py_ssize_t n_words  # as written, lone marks aside
    Buffer results
    Buffer tokens  # a Token for each id
    Scanner scanner


cdef class Reader:
    cdef Speller speller
    cdef Phrases phrases
    cdef Rules rules
    cdef const int32_t* stand_ins  # for each word beyond the vocabulary, the id to report
    cdef object stand_in_array
    cdef readonly bint punctuation

    cpdef Source source(self, documents, tokenizer=*, n_threads=*)
    cdef int read_row(self, Source source, Py_ssize_t row, Document* document) noexcept nogil

cdef void close_document(Document* document) noexcept nogil
