"""View Arrow strings through the C data interface, with no Python object for each.

Offsets, views and dictionary indices are checked here. UTF-8 is checked as each text is read, where it costs nothing.
"""

from cpython.exc cimport PyErr_CheckSignals
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from sentifast.text._normalize cimport UTF8, Text
from sentifast.text._texts cimport Texts


cdef extern from "arrow.h" nogil:
    cdef struct ArrowSchema:
        const char* format
        int64_t n_children
        ArrowSchema** children
        ArrowSchema* dictionary
        void (*release)(ArrowSchema*) noexcept

    cdef struct ArrowArray:
        int64_t length, null_count, offset, n_buffers, n_children
        const void** buffers
        ArrowArray** children
        ArrowArray* dictionary
        void (*release)(ArrowArray*) noexcept nogil

    cdef struct ArrowArrayStream:
        int (*get_schema)(ArrowArrayStream*, ArrowSchema*) noexcept
        int (*get_next)(ArrowArrayStream*, ArrowArray*) noexcept nogil
        const char* (*get_last_error)(ArrowArrayStream*) noexcept


cdef enum:
    # An array's buffers. A string_view has any number from CHARACTERS on, and then one with their sizes.
    VALIDITY = 0
    POSITIONS = 1  # offsets, views or dictionary indices
    CHARACTERS = 2

cdef enum:
    INLINE_VIEW = 12  # bytes that a view holds itself, from `prefix` on

cdef struct View:
    int32_t length
    int32_t prefix
    int32_t buffer
    int32_t start

cdef enum Layout:
    OTHER, NULLS, STRING, LARGE_STRING, STRING_VIEW

cdef struct Column:
    Layout layout  # of its strings, or of its dictionary's
    char index_type  # Arrow's letter for the type of the dictionary's indices, or 0
    bint in_table

LAYOUTS = {b"n": NULLS, b"u": STRING, b"U": LARGE_STRING, b"vu": STRING_VIEW}
cdef Text MISSING = Text(NULL, 0, UTF8), EMPTY = Text(b"", 0, UTF8), DAMAGED = Text(NULL, -1, UTF8)


cdef class Chunk:
    """Owns an array taken from a stream."""

    cdef ArrowArray array

    def __dealloc__(self):
        if self.array.release:
            self.array.release(&self.array)


cdef Column describe(const ArrowSchema* schema) except *:
    cdef Column column = Column(OTHER, 0, schema.format == b"+s")
    if column.in_table:
        if schema.n_children != 1:
            raise ValueError(
                f"expected one column of texts, but got a table of {schema.n_children} columns; select the column"
            )
        schema = schema.children[0]
    if schema.dictionary:
        column.index_type, schema = schema.format[0], schema.dictionary
    column.layout = LAYOUTS.get(schema.format, OTHER)
    return column


cdef inline bint is_null(const ArrowArray* array, int64_t row) noexcept nogil:
    if array.null_count == 0 or array.buffers[VALIDITY] == NULL:
        return False
    row += array.offset
    return not (<const uint8_t*>array.buffers[VALIDITY])[row >> 3] >> (row & 7) & 1


cdef inline int64_t integer_at(const ArrowArray* array, char kind, int64_t row) noexcept nogil:
    """One of an array's offsets or indices. Buffers need not be aligned, so it is copied out."""
    cdef int width = 1 if kind in b"cC" else 2 if kind in b"sS" else 4 if kind in b"iI" else 8
    cdef const char* place = <const char*>array.buffers[POSITIONS] + width * (array.offset + row)
    cdef int16_t small
    cdef int32_t medium
    cdef int64_t large
    if width == 1:
        return <int64_t><int8_t>place[0] if kind == c"c" else <int64_t><uint8_t>place[0]
    if width == 2:
        memcpy(&small, place, 2)
        return <int64_t>small if kind == c"s" else <int64_t><uint16_t>small
    if width == 4:
        memcpy(&medium, place, 4)
        return <int64_t>medium if kind == c"i" else <int64_t><uint32_t>medium
    memcpy(&large, place, 8)
    return large


cdef inline Text between_offsets(const ArrowArray* array, char kind, int64_t row) noexcept nogil:
    cdef int64_t start = integer_at(array, kind, row), end = integer_at(array, kind, row + 1)
    # The interface gives no size for the characters, so the last offset stands for it.
    if not 0 <= start <= end <= integer_at(array, kind, array.length):
        return DAMAGED
    if start == end:
        return EMPTY
    if array.buffers[CHARACTERS] == NULL:
        return DAMAGED
    return Text(<const char*>array.buffers[CHARACTERS] + start, end - start, UTF8)


cdef inline Text behind_view(const ArrowArray* array, int64_t row) noexcept nogil:
    cdef const char* place = <const char*>array.buffers[POSITIONS] + sizeof(View) * (array.offset + row)
    cdef View view
    cdef int64_t size
    memcpy(&view, place, sizeof(View))
    if 0 <= view.length <= INLINE_VIEW:
        return Text(place + sizeof(view.length), view.length, UTF8)
    if view.length < 0 or view.start < 0 or not 0 <= view.buffer < array.n_buffers - CHARACTERS - 1:
        return DAMAGED
    memcpy(&size, <const int64_t*>array.buffers[array.n_buffers - 1] + view.buffer, sizeof(size))
    if <int64_t>view.start + view.length > size:
        return DAMAGED
    return Text(<const char*>array.buffers[CHARACTERS + view.buffer] + view.start, view.length, UTF8)


cdef inline Text text_at(const ArrowArray* array, Column column, int64_t row) noexcept nogil:
    if column.layout == NULLS:
        return MISSING
    if column.index_type:
        if is_null(array, row):
            return MISSING
        row, array = integer_at(array, column.index_type, row), array.dictionary
        if not 0 <= row < array.length:
            return DAMAGED
    if is_null(array, row):
        return MISSING
    if column.layout == STRING_VIEW:
        return behind_view(array, row)
    return between_offsets(array, c"i", row) if column.layout == STRING else between_offsets(array, c"l", row)


cdef bint has_buffers(const ArrowArray* array, int64_t n_buffers) noexcept:
    if array == NULL or array.length < 0 or array.offset < 0 or array.n_buffers < n_buffers:
        return False
    return array.length == 0 or array.buffers[POSITIONS] != NULL


cdef bint is_whole(const ArrowArray* array, Column column) noexcept:
    if column.layout == NULLS:
        return True
    if column.index_type:
        return has_buffers(array, POSITIONS + 1) and has_buffers(array.dictionary, CHARACTERS + 1)
    return has_buffers(array, CHARACTERS + 1)


cdef add_array(Texts texts, const ArrowArray* outer, Column column):
    cdef const ArrowArray* array = outer
    if column.in_table and outer.n_children == 1:
        array = outer.children[0]
    cdef int64_t first = outer.offset if column.in_table else 0, row
    if not (is_whole(array, column) and 0 <= first <= first + outer.length <= array.length):
        raise ValueError("the Arrow column is damaged: its buffers do not fit its type and length")
    cdef Text* views = texts.add_rows(outer.length)
    for row in range(outer.length):
        views[row] = MISSING if column.in_table and is_null(outer, row) else text_at(array, column, first + row)
        if views[row].length < 0:
            row += texts.size - outer.length
            raise ValueError(f"the Arrow column is damaged: the text at row {row} lies outside its buffers")
        texts.n_missing += views[row].data == NULL
        texts.n_characters += views[row].length


cdef check_stream(ArrowArrayStream* stream, int error):
    cdef const char* message = stream.get_last_error(stream) if error else NULL
    if error:
        raise ValueError(f"the Arrow stream failed: {message.decode('utf-8', 'replace') if message else error}")


cdef Texts of_stream(object capsule):
    cdef ArrowArrayStream* stream = <ArrowArrayStream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")
    cdef ArrowSchema schema
    cdef Column column
    cdef Chunk chunk
    cdef int error
    check_stream(stream, stream.get_schema(stream, &schema))
    try:
        column = describe(&schema)
    finally:
        schema.release(&schema)
    if column.layout == OTHER:
        return None
    cdef Texts texts = Texts()
    texts.owner = []
    while True:
        chunk = Chunk()
        with nogil:  # the producer's own threads may need the GIL
            error = stream.get_next(stream, &chunk.array)
        check_stream(stream, error)
        if chunk.array.release == NULL:
            return texts
        texts.owner.append(chunk)
        add_array(texts, &chunk.array, column)
        PyErr_CheckSignals()


def of_arrow(exporter):
    """Views of an Arrow array, stream or table of one column, or None if it does not hold strings."""
    if not hasattr(exporter, "__arrow_c_array__"):
        return of_stream(exporter.__arrow_c_stream__())
    schema, array = exporter.__arrow_c_array__()
    cdef Column column = describe(<ArrowSchema*>PyCapsule_GetPointer(schema, "arrow_schema"))
    if column.layout == OTHER:
        return None
    cdef Texts texts = Texts()
    texts.owner = array
    add_array(texts, <ArrowArray*>PyCapsule_GetPointer(array, "arrow_array"), column)
    return texts
