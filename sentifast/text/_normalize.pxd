from sentifast.text._base cimport Buffer


cdef enum:
    MARGIN = 16  # spaces before normalised text
    PADDING = 96  # spaces after it

cdef struct Text:  # a view of a str, which its owner must keep alive
    const void* data
    Py_ssize_t length
    int width  # bytes for each character, or 0 for ASCII

cdef Text text_of(object string) noexcept
cdef int normalize(Text text, Buffer* wide, Buffer* clean, Py_ssize_t* length) noexcept nogil
cdef bint must_retry(int status) except -1
