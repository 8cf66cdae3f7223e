from libc.stdint cimport int32_t, uint8_t

from sentifast.text._base cimport Buffer
from sentifast.text._phrases cimport Phrases
from sentifast.text._respell cimport Speller
from sentifast.text._roles cimport Token
from sentifast.text._scan cimport Scanner
from sentifast.text._source cimport Source
from sentifast.text._table cimport WordTable


cpdef enum:  # a token's flags
    NEGATED = 1
    MARK = 2  # a lone punctuation mark
    FUNCTION = 4  # a negation or degree word, which has no polarity of its own
    NEW_CLAUSE = 8  # the first token of a clause
    NEW_SENTENCE = 16

cdef struct Document:  # one thread's scratch, and its result; all zeros is a fresh one
    Py_ssize_t size
    int32_t* ids  # in the vocabulary, or -1
    uint8_t* flags
    float* weights
    int32_t* origins  # the number of the written token that each comes from
    Py_ssize_t n_words  # as written, lone marks aside
    Buffer results
    Buffer tokens
    Scanner scanner

cdef struct Position:  # what the tokens so far mean for the next
    int reach  # tokens that the last negation still governs
    float degree  # of the degree words that wait for their word
    float clause_weight
    uint8_t starts  # NEW_CLAUSE and NEW_SENTENCE, for the next word
    bint after_but
    Py_ssize_t clause_start
    Py_ssize_t part_start  # of the sentence, or of what follows its last "but"


cdef class Reader:
    cdef Speller speller
    cdef Phrases phrases
    cdef const int32_t* stand_ins  # for each word beyond the vocabulary, the id to report
    cdef object stand_in_array
    cdef int negation_reach
    cdef float before_but, after_but, although_weight
    cdef WordTable participle_endings
    cdef readonly bint punctuation

    cpdef Source source(self, documents, tokenizer=*, n_threads=*)
    cdef int read_row(self, Source source, Py_ssize_t row, Document* document) noexcept nogil
    cdef int spell_text(self, Source source, Py_ssize_t row, Document* document) noexcept nogil
    cdef int spell_ids(self, Source source, Py_ssize_t row, Document* document) noexcept nogil
    cdef int read_tokens(self, Document* document) noexcept nogil
    cdef Py_ssize_t rewrite(self, Token* tokens, Py_ssize_t start, Py_ssize_t* end) noexcept nogil
    cdef bint is_adjective(self, Token token) noexcept nogil
    cdef int32_t interpret(self, const Token* token, Position* position, Document* document) noexcept nogil

cdef void close_document(Document* document) noexcept nogil
