from sentifast.text._base cimport Buffer
from sentifast.text._normalize cimport Normalizer, Place, Text
from sentifast.text._table cimport Span


cdef struct Scanner:  # all zeros is a fresh one; its buffers serve text after text
    Normalizer text
    Buffer bits
    Py_ssize_t block  # the next 64 bytes to scan
    Py_ssize_t resume  # where the last tag, URL or emoticon ended
    bint punctuation
    Place* extents  # if not NULL, next_spans notes here the bytes that each span begun by a sign has used

cdef int open_text(Scanner* scanner, Text text, bint punctuation) noexcept nogil
cdef int next_spans(Scanner* scanner, Span* spans) noexcept nogil
cdef void close_scanner(Scanner* scanner) noexcept nogil
