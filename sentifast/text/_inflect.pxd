from libc.stdint cimport uint8_t

from sentifast.text._table cimport Span


cdef enum:
    MAX_ENDING = 16  # bytes
    MAX_INFLECTED = 48
    BASE_ROOM = 80  # for a base form, and what a table reads past it

cdef struct Rule:
    uint8_t[MAX_ENDING] ending
    uint8_t[MAX_ENDING] replaced
    int ending_length
    int replaced_length
    uint8_t last_byte  # of the ending
    int spelling  # what the rule asks of the base form's last letters


cdef class Inflections:
    cdef Rule* rules
    cdef int size
    cdef uint8_t[256][256] ends_a_rule  # by a word's last byte and the one before
    cdef int[256] first_rule, end_rule  # by a word's last byte, the range that holds its rules
    cdef list parts
    cdef add_rule(self, bytes ending, bytes replaced, str part, int spelling)
    cdef int next_base(self, Span word, int* rule, uint8_t* base) noexcept nogil


cdef inline bint may_be_inflected(Inflections inflections, Span word) noexcept nogil:
    """A quick test that most other words fail."""
    return word.length > 1 and inflections.ends_a_rule[word.start[word.length - 1]][word.start[word.length - 2]]
