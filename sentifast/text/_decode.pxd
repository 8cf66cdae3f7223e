from libc.stdint cimport int64_t, uint8_t, uint32_t


cdef inline uint8_t fold_ascii(uint8_t c) noexcept nogil:
    return c + (32 if <uint8_t>(c - c"A") < 26 else 0) - (c"`" - c"'" if c == c"`" else 0)


cdef inline uint32_t digit_value(uint32_t c) noexcept nogil:
    """0 to 35 for ASCII digits and letters, else 36."""
    return c - c"0" if c"0" <= c <= c"9" else (c | 32) - c"a" + 10 if c"a" <= (c | 32) <= c"z" else 36


cdef Py_ssize_t widen(const void* text, Py_ssize_t length, int width, uint32_t* wide) noexcept nogil
cdef Py_ssize_t decode_utf8(const uint8_t* text, Py_ssize_t length, uint32_t* wide) noexcept nogil
cdef bint may_have_entity(const uint8_t* text, Py_ssize_t length) noexcept nogil
cdef Py_ssize_t decode_entities(uint32_t* text, Py_ssize_t length, int64_t* origins) noexcept nogil
