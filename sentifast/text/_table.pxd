from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from sentifast.text._base cimport Buffer


cdef enum:
    BATCH = 320  # the most spans in one call of find_all
    OVERREAD = 16  # bytes past the end of a span that must be readable

cdef struct Span:  # one token, in UTF-8
    const uint8_t* start
    Py_ssize_t length

cdef struct Slot:
    uint64_t head
    uint32_t tail
    int32_t number  # the word's id + 1, so that 0 marks a free slot

cdef struct Table:  # all zeros is an empty one
    Slot* slots
    int bits  # there are 2 ** bits slots
    int32_t size
    Buffer spellings  # the words end to end
    Buffer offsets  # int64, size + 1 of them

cdef void find_all(const Table* table, const Span* spans, int n_spans, int32_t* ids) noexcept nogil
cdef int32_t find(const Table* table, Span span) noexcept nogil
cdef int32_t add(Table* table, Span span) noexcept nogil
cdef void clear(Table* table) noexcept nogil
cdef Span span_of(object word, Buffer* scratch) except *


cdef inline Span spelling(const Table* table, Py_ssize_t word) noexcept nogil:
    cdef const int64_t* offsets = <const int64_t*>table.offsets.data
    cdef Span span
    span.start = table.spellings.data + offsets[word]
    span.length = offsets[word + 1] - offsets[word]
    return span


cdef inline uint8_t* put_utf8(uint8_t* out, uint32_t code) noexcept nogil:
    cdef int shift = 0 if code < 0x80 else 6 if code < 0x800 else 12 if code < 0x10000 else 18
    out[0] = code if shift == 0 else (0xFF80 >> (shift // 6)) | (code >> shift)
    while shift:
        shift -= 6
        out += 1
        out[0] = 0x80 | ((code >> shift) & 0x3F)
    return out + 1


cdef class WordTable:
    cdef Table table
    cdef str word(self, Py_ssize_t index)
