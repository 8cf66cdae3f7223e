from libc.stdint cimport int32_t, uint8_t

from sentifast.text._respell cimport Speller
from sentifast.text._roles cimport ALTHOUGH, BUT, DEGREE, NEGATION, POLAR_INTENSIFIER, Token
from sentifast.text._table cimport WordTable


cdef enum:
    ACTS = NEGATION | DEGREE | POLAR_INTENSIFIER | BUT | ALTHOUGH  # roles that bear on other tokens


cdef class Rules:
    cdef Speller speller
    cdef WordTable participle_endings
    cdef int negation_reach
    cdef float before_but, after_but, although_weight

    cdef bint is_adjective(self, Token token) noexcept nogil
    cdef void intensify(self, Token* token) noexcept nogil
    cdef void negate(self, const Token* token, uint8_t* flags) noexcept nogil
    cdef void grade(self, const Token* token, uint8_t* flags, float* weights) noexcept nogil
    cdef void contrast(self, const Token* token, float* weights, Py_ssize_t n_before) noexcept nogil
    cdef void concede(self, const Token* token, float* weights) noexcept nogil
    cdef void apply(
        self, Token* tokens, const int32_t* acting, Py_ssize_t n_acting, uint8_t* flags, float* weights
    ) noexcept nogil

cdef void mark_clauses(const Token* tokens, Py_ssize_t n_tokens, uint8_t* flags) noexcept nogil
