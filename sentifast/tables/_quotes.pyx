"""Check the double quotes of a block of CSV, which Arrow's parser takes as they come."""

from libc.string cimport memchr

cdef enum:
    QUOTE = 34
    SPACE = 32


cdef inline bint ends_cell(char byte, char separator) noexcept nogil:
    return byte == separator or byte == b"\n" or byte == b"\r"


cdef inline Py_ssize_t next_quote(const char* text, Py_ssize_t start, Py_ssize_t size) noexcept nogil:
    """Its position, or `size` if there is none."""
    cdef const char* found = <const char*>memchr(text + start, QUOTE, size - start)
    return size if found == NULL else found - text


def first_faulty_cell(bytes content not None, Py_ssize_t start, char separator):
    """Where the first quoted cell from `start` on that does not end well begins, and whether it is only unclosed.

    A quoted cell doubles the quotes within it, and at most spaces follow its closing quote. A quote inside a cell that
    does not begin with one is text. If every cell is sound, the position is the length of the content.
    """
    cdef const char* text = content
    cdef Py_ssize_t size = len(content), opening, at = min(max(start, 0), size)
    cdef bint is_open = False
    with nogil:
        while True:
            opening = next_quote(text, at, size)
            if opening == size:
                break
            at = opening + 1
            if opening > 0 and not ends_cell(text[opening - 1], separator):
                continue
            at = next_quote(text, at, size)
            while at + 1 < size and text[at + 1] == QUOTE:
                at = next_quote(text, at + 2, size)
            if at == size:
                is_open = True
                break
            at += 1
            while at < size and text[at] == SPACE and separator != SPACE:
                at += 1
            if at < size and not ends_cell(text[at], separator):
                break
    return opening, is_open
