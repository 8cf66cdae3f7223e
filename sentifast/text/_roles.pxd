# What a language says of each word, in the form that the reader uses. binding.py fills these in.

from libc.stdint cimport int32_t, uint32_t


cdef enum:  # the same bits as Role in binding.py
    NEGATION = 1 << 0
    AFFIRMING = 1 << 1
    BUT = 1 << 2
    ALTHOUGH = 1 << 3
    AND = 1 << 4
    CLAUSE_WORD = 1 << 5
    CLAUSE_MARK = 1 << 6
    SENTENCE_MARK = 1 << 7
    PUNCTUATION = 1 << 8
    PICTURE = 1 << 9  # an emoji or emoticon
    DEGREE = 1 << 10
    POLAR_INTENSIFIER = 1 << 11
    LIGHT = 1 << 12
    STOP_WORD = 1 << 13
    ADJECTIVE = 1 << 14
    RESPELT = 1 << 15  # it has another spelling, or is unknown
    NEGATING_AFFIX = 1 << 16
    INFLECTED = 1 << 17  # of a token: its id is that of its base form

cdef enum:  # a token's flags once it is read; the same bits as Flag in reader.py
    NEGATED = 1
    MARK = 2  # a lone punctuation mark
    FUNCTION = 4  # a negation or degree word, which has no polarity of its own
    NEW_CLAUSE = 8  # the first token of a clause; only mark_clauses sets these two
    NEW_SENTENCE = 16

cdef struct Entry:
    uint32_t roles
    float degree
    int32_t plain  # the degree word that a polar intensifier stands for
    int32_t first_piece  # its other spelling, as a range among the reader's `pieces`
    int32_t n_pieces

cdef struct Token:
    int32_t word  # -1 if unknown
    int32_t origin  # its number among the tokens as they were written
    uint32_t roles
