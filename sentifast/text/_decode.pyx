"""From a text's bytes to its code points, with HTML entities decoded as `html.unescape` decodes them."""

from html.entities import html5

from libc.stdint cimport int32_t, uint16_t, uint64_t
from libc.stdlib cimport malloc
from libc.string cimport memchr

from sentifast.text._base cimport load64
from sentifast.text._table cimport OVERREAD, Span, Table, WordTable, find


cdef enum:
    MAX_ENTITY = 32
    MAX_BARE_ENTITY = 6  # the longest name that needs no semicolon
    MAX_CODE = 0x10FFFF
    FIRST_SURROGATE = 0xD800
    LAST_SURROGATE = 0xDFFF
    REPLACEMENT = 0xFFFD

cdef struct Entity:  # no, one or two code points; 0 is none
    uint32_t first
    uint32_t second

cdef uint64_t HIGH_BITS = 0x8080808080808080
cdef uint32_t[5] LEAST_CODE = [0, 0, 0x80, 0x800, 0x10000]  # by bytes; below it, a shorter form exists

cdef WordTable ENTITY_NAMES = WordTable(html5)
cdef const Table* entity_names = &ENTITY_NAMES.table
cdef Entity* entities = <Entity*>malloc(len(html5) * sizeof(Entity))
if entities == NULL:
    raise MemoryError
for number, value in enumerate(html5.values()):
    entities[number] = Entity(ord(value[0]), ord(value[1:] or "\0"))


cdef Py_ssize_t widen(const void* text, Py_ssize_t length, int width, uint32_t* wide) noexcept nogil:
    """Copy the characters of a str, and return their number."""
    cdef Py_ssize_t i
    if width == 4:
        for i in range(length):
            wide[i] = (<const uint32_t*>text)[i]
    elif width == 2:
        for i in range(length):
            wide[i] = (<const uint16_t*>text)[i]
    else:
        for i in range(length):
            wide[i] = (<const uint8_t*>text)[i]
    return length


cdef inline Py_ssize_t ascii_length(const uint8_t* text, Py_ssize_t length) noexcept nogil:
    cdef Py_ssize_t n = 0
    while n + 8 <= length and not load64(text + n) & HIGH_BITS:
        n += 8
    while n < length and text[n] < 0x80:
        n += 1
    return n


cdef Py_ssize_t decode_utf8(const uint8_t* text, Py_ssize_t length, uint32_t* wide) noexcept nogil:
    """Write the code points and return their number, or -1 if the bytes are not valid UTF-8."""
    cdef Py_ssize_t read = 0, written = 0, run
    cdef uint32_t code
    cdef int n_bytes, i
    while read < length:
        code = text[read]
        if code >= 0x80:
            n_bytes = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
            if not 0xC0 <= code < 0xF8 or read + n_bytes > length:
                return -1
            code &= 0x7F >> n_bytes
            for i in range(1, n_bytes):
                if text[read + i] & 0xC0 != 0x80:
                    return -1
                code = code << 6 | text[read + i] & 0x3F
            if not LEAST_CODE[n_bytes] <= code <= MAX_CODE or FIRST_SURROGATE <= code <= LAST_SURROGATE:
                return -1
            read += n_bytes
            wide[written] = code
            written += 1
        else:
            run = ascii_length(text + read, length - read)
            written += widen(text + read, run, 1, wide + written)
            read += run
    return written


cdef bint may_have_entity(const uint8_t* text, Py_ssize_t length) noexcept nogil:
    if length < 2:
        return False
    cdef const uint8_t* last = text + length - 1
    cdef const uint8_t* sign = <const uint8_t*>memchr(text, c"&", length - 1)
    while sign and sign[1] == c" ":
        sign = <const uint8_t*>memchr(sign + 1, c"&", last - sign - 1)
    return sign != NULL


cdef inline bint is_forbidden(uint32_t code) noexcept nogil:
    """A control character or a non-character, which HTML drops."""
    if code < c" ":
        return code not in (c"\t", c"\n", c"\f", c"\r")
    return code == 0x7F or 0xFDD0 <= code <= 0xFDEF or code & 0xFFFE == 0xFFFE


cdef Py_ssize_t read_number(const uint32_t* text, Entity* entity) noexcept nogil:
    cdef uint32_t base = 16 if text[1] | 32 == c"x" else 10, code = 0
    cdef Py_ssize_t first = 2 if base == 16 else 1, n = first
    while digit_value(text[n]) < base:
        code = min(code * base + digit_value(text[n]), <uint32_t>MAX_CODE + 1)
        n += 1
    if n == first:
        return 0
    if not 0 < code <= MAX_CODE or FIRST_SURROGATE <= code <= LAST_SURROGATE:
        code = REPLACEMENT
    entity[0] = Entity(0 if is_forbidden(code) else code, 0)
    return n + (text[n] == c";")


cdef Py_ssize_t read_name(const uint32_t* text, Entity* entity) noexcept nogil:
    cdef uint8_t[MAX_ENTITY + 1 + OVERREAD] name, small
    cdef int32_t number = -1
    cdef Py_ssize_t n = 0, length = 0
    while n < MAX_ENTITY and digit_value(text[n]) < 36:
        name[n], small[n] = text[n], fold_ascii(text[n])
        n += 1
    if text[n] == c";":
        name[n] = small[n] = c";"
        length = n + 1
        number = find(entity_names, Span(&name[0], length))
        if number < 0:  # text that was put in capitals has &EACUTE;
            number = find(entity_names, Span(&small[0], length))
    n = min(n, <Py_ssize_t>MAX_BARE_ENTITY)
    while number < 0 and n > 1:
        length = n
        number = find(entity_names, Span(&name[0], length))
        n -= 1
    if number < 0:
        return 0
    entity[0] = entities[number]
    return length


cdef Py_ssize_t decode_entities(uint32_t* text, Py_ssize_t length, int64_t* origins) noexcept nogil:
    """Decode in place a text that ends in a space, and return its new length. `origins`, if any, moves along."""
    cdef Py_ssize_t read = 0, written = 0, used, start
    cdef Entity entity
    cdef bint has_sign = False
    for start in range(length):
        has_sign |= text[start] == c"&"
    if not has_sign:
        return length
    while read < length:
        start, entity = read, Entity(text[read], 0)
        read += 1
        while entity.first == c"&":  # again for &amp;quot;, which scraped text is full of
            used = read_number(text + read, &entity) if text[read] == c"#" else read_name(text + read, &entity)
            if not used:
                break
            read += used
        if origins:
            origins[written] = origins[start]
        text[written] = entity.first
        written += entity.first != 0 or read == start + 1
        if entity.second:
            if origins:
                origins[written] = origins[written - 1]
            text[written] = entity.second
            written += 1
    text[written] = c" "
    if origins:
        origins[written] = origins[length]
    return written
