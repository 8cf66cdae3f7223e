from libc.stdint cimport int64_t

from sentifast.text._base cimport Buffer


cdef enum:
    MARGIN = 16  # spaces before normalised text
    PADDING = 96  # spaces after it

cdef enum:
    # The widths of texts that are counted in bytes.
    ASCII = 0
    UTF8 = -1  # not yet checked

cdef struct Text:  # a view of a str or of an Arrow string, which its owner must keep alive
    const void* data
    Py_ssize_t length
    int width  # bytes for each character, or one of the above

cdef struct Place:  # a range of characters in the original text
    int64_t start
    int64_t end

cdef struct Normalizer:  # all zeros is a fresh one; its buffers serve text after text
    Buffer wide  # the text's code points
    Buffer clean  # the result: `length` bytes, between MARGIN and PADDING spaces
    Py_ssize_t length
    bint tracks  # whether to fill the next two
    Buffer origins  # int64: where each of `wide` was before entities were decoded
    Buffer places  # the Place of each byte of `clean`; unused if `in_place`
    bint in_place  # each byte of the result stands where its character stood

cdef Text text_of(object string) noexcept
cdef int normalize(Normalizer* normalizer, Text text) noexcept nogil
cdef void close_normalizer(Normalizer* normalizer) noexcept nogil
cdef bint must_retry(int status) except -1
