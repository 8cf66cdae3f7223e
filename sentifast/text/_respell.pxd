from libc.stdint cimport int32_t

from sentifast.text._base cimport Buffer
from sentifast.text._inflect cimport Inflections
from sentifast.text._roles cimport Entry, Token
from sentifast.text._table cimport Span, WordTable


cdef enum:
    MAX_RESPELT = 64  # bytes of a word that is worth respelling, and so the most words that it can yield


cdef class Speller:
    cdef readonly WordTable words  # the vocabulary, then the other words of the language
    cdef readonly int32_t n_known  # the size of the vocabulary
    cdef const Entry* entries
    cdef const int32_t* entry_of_word  # it starts at word -1
    cdef const int32_t* pieces  # the words that spellings and idioms yield
    cdef Inflections inflections  # None if unknown words are not traced to their base forms
    cdef bint respells
    cdef int32_t hash_sign
    cdef object arrays

    cdef int32_t base_of(self, Span word) noexcept nogil
    cdef Token look_up(self, Span word) noexcept nogil
    cdef Token shorten(self, Span word) noexcept nogil
    cdef Token simplify_emoji(self, Span word) noexcept nogil
    cdef int split(self, Span word, Token* found) noexcept nogil
    cdef int respell(self, Span word, bint in_hashtag, Token* found) noexcept nogil
    cdef Py_ssize_t add_words(
        self, Buffer* buffer, Py_ssize_t n_tokens, const int32_t* ids, const Span* spans, int n_ids, int32_t origin
    ) noexcept nogil


cdef inline const Entry* entry_of(Speller speller, int32_t word) noexcept nogil:
    return speller.entries + speller.entry_of_word[word]


cdef inline Token token_of(Speller speller, int32_t word, int32_t origin) noexcept nogil:
    return Token(word, origin, entry_of(speller, word).roles)
