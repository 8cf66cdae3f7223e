"""Turn a str into folded UTF-8 in which every byte above 127 belongs to a token.

Entities are decoded, case is folded and accents are composed. Other scripts' punctuation becomes ASCII, and spaces
go around each emoji and each character of a script that has none. The scanner then needs to know only ASCII.

Describing all of Unicode would take seconds, so a block of characters is described when it is first met: the pass
that meets it reports NEW_CHARACTERS, and its caller runs it again after must_retry.
"""

import unicodedata
from html.entities import html5

from sentifast.text import characters

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport malloc
from libc.string cimport memchr, memcpy, memset

from sentifast.text._base cimport NEW_CHARACTERS, OUT_OF_MEMORY, mix, observe, publish, reserve
from sentifast.text._table cimport OVERREAD, Span, Table, WordTable, find_all, put_utf8


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)


cdef enum:
    SEPARATOR, LETTER, MARK, UNSPACED, EMOJI, FLAG, MODIFIER, IGNORED

cdef enum:
    BLOCK = 128
    N_BLOCKS = 0x110000 // 128
    FIRST_MARK = 0x300
    JOINER = 0x200D
    MAX_CLUSTER = 128  # pieces reordered at once; without a limit a flood of marks would take quadratic time
    MAX_ENTITY = 32
    STRIDE = 4096  # characters between two checks for room
    PAIR_BITS = 12
    # A piece is a code point, a flag for those that can combine, and the combining class in the top byte.
    CODE = 0x1FFFFF
    COMBINES = 0x200000

cdef struct Character:
    uint8_t[13] utf8
    uint8_t n_bytes
    uint8_t kind
    uint8_t n_pieces
    uint32_t[4] pieces  # its decomposition

cdef struct Pair:
    uint64_t parts
    uint32_t composed

cdef void* blocks[N_BLOCKS]
cdef void* wanted[N_BLOCKS]
cdef Character UNDESCRIBED
cdef Pair[1 << PAIR_BITS] pairs
cdef bint have_pairs = False

entities = {name[:len(name) - 1]: ord(value[0]) for name, value in html5.items() if name.endswith(";")}
cdef WordTable entity_names = WordTable(entities)
cdef const Table* entity_table = &entity_names.table
cdef uint32_t* entity_codes = <uint32_t*>malloc(len(entities) * sizeof(uint32_t))
if entity_codes == NULL:
    raise MemoryError
for number, value in enumerate(entities.values()):
    entity_codes[number] = value


cdef inline Pair* pair_slot(uint64_t base, uint64_t mark) noexcept nogil:
    cdef size_t place = mix(base << 32 | mark) >> (64 - PAIR_BITS)
    while pairs[place].parts and pairs[place].parts != base << 32 | mark:
        place = (place + 1) % (1 << PAIR_BITS)
    return &pairs[place]


cdef load_pairs():
    global have_pairs
    cdef uint64_t base, mark
    found = list(characters.compositions())
    if not have_pairs:  # another thread may have got here first, and be reading them
        for base, mark, composed in found:
            pair_slot(base, mark)[0] = Pair(base << 32 | mark, composed)
        have_pairs = True


cdef load_block(int number):
    cdef Character[BLOCK] block
    cdef bytes utf8
    cdef int i
    memset(block, 0, sizeof(block))
    for i in range(BLOCK):
        block[i].kind, text = characters.describe(chr(number * BLOCK + i))
        utf8 = text.encode()[:characters.MAX_BYTES]
        block[i].n_bytes = len(utf8)
        memcpy(block[i].utf8, <const char*>utf8, len(utf8))
        for piece in unicodedata.normalize("NFD", text)[:characters.MAX_PIECES]:
            flags = COMBINES * characters.combines(piece) | unicodedata.combining(piece) << 24
            block[i].pieces[block[i].n_pieces] = ord(piece) | flags
            block[i].n_pieces += 1
        if block[i].kind == MARK and not have_pairs:
            load_pairs()
    if blocks[number] == NULL:
        lasting = malloc(sizeof(block))
        if lasting == NULL:
            raise MemoryError
        publish(&blocks[number], memcpy(lasting, block, sizeof(block)))


cdef bint must_retry(int status) except -1:
    """Act on the flags of a pass: raise, or describe the characters that it met and ask for it to be run again."""
    cdef int number
    if status & OUT_OF_MEMORY:
        raise MemoryError("there is not enough memory to tokenise these texts")
    if status & NEW_CHARACTERS:
        for number in range(N_BLOCKS):
            if observe(&wanted[number]) and not blocks[number]:
                load_block(number)
    return status != 0


cdef Text text_of(object string) noexcept:
    cdef int width = 0 if PyUnicode_IS_ASCII(string) else PyUnicode_KIND(string)
    return Text(PyUnicode_DATA(string), PyUnicode_GET_LENGTH(string), width)


cdef inline const Character* character(uint32_t code, int* status) noexcept nogil:
    cdef const Character* block = <const Character*>observe(&blocks[code // BLOCK])
    if block:
        return block + code % BLOCK
    publish(&wanted[code // BLOCK], &UNDESCRIBED)
    status[0] |= NEW_CHARACTERS
    return &UNDESCRIBED


cdef inline uint8_t fold_ascii(uint8_t c) noexcept nogil:
    return c + (32 if <uint8_t>(c - c"A") < 26 else 0) - (c"`" - c"'" if c == c"`" else 0)


cdef inline uint32_t digit_value(uint32_t c) noexcept nogil:
    """0 to 35 for ASCII digits and letters, else 36."""
    return c - c"0" if c"0" <= c <= c"9" else (c | 32) - c"a" + 10 if c"a" <= (c | 32) <= c"z" else 36


cdef int read_entity(const uint32_t* text, uint32_t* code) noexcept nogil:
    """Decode the entity whose & comes just before `text`. Returns its length from there, or 0 if there is none."""
    cdef uint8_t[MAX_ENTITY + OVERREAD] name
    cdef uint32_t base
    cdef int32_t number
    cdef int n = 0, first
    cdef Span span
    if text[0] == c"#":
        base = 16 if text[1] | 32 == c"x" else 10
        n = first = 2 if base == 16 else 1
        code[0] = 0
        while n < MAX_ENTITY and digit_value(text[n]) < base and code[0] <= 0x10FFFF:
            code[0] = code[0] * base + digit_value(text[n])
            n += 1
        return n + 1 if n > first and text[n] == c";" and code[0] <= 0x10FFFF else 0
    while n < MAX_ENTITY and digit_value(text[n]) < 36:
        name[n] = text[n]
        n += 1
    if text[n] != c";":
        return 0
    span = Span(&name[0], n)
    find_all(entity_table, &span, 1, &number)
    if number < 0:  # text that was put in capitals has &EACUTE;
        for first in range(n):
            name[first] = fold_ascii(name[first])
        find_all(entity_table, &span, 1, &number)
    if number < 0:
        return 0
    code[0] = entity_codes[number]
    return n + 1


cdef Py_ssize_t decode_entities(uint32_t* text, Py_ssize_t length) noexcept nogil:
    """Decode in place a text that ends in a space, and return its new length."""
    cdef Py_ssize_t read = 0, written = 0
    cdef uint32_t code, decoded = 0
    cdef int used
    while read < length:
        code = text[read]
        read += 1
        while code == c"&":  # again for &amp;quot;, which scraped text is full of
            used = read_entity(text + read, &decoded)
            if not used:
                break
            code = decoded
            read += used
        text[written] = code
        written += 1
    text[written] = c" "
    return written


cdef inline uint32_t compose(uint32_t base, uint32_t mark) noexcept nogil:
    """The character that two compose to, or 0."""
    if 0x1100 <= base < 0x1113 and 0x1161 <= mark < 0x1176:
        return 0xAC00 + ((base - 0x1100) * 21 + mark - 0x1161) * 28
    if 0xAC00 <= base < 0xD7A4 and (base - 0xAC00) % 28 == 0 and 0x11A8 <= mark < 0x11C3:
        return base + mark - 0x11A7
    return pair_slot(base, mark).composed


cdef uint8_t* put_cluster(
    uint8_t* out, const Character* current, const uint32_t* text, Py_ssize_t* position, int* status
) noexcept nogil:
    """Write a letter and the marks at `position` in normal form C: decomposed, put in order, then composed."""
    cdef uint32_t[MAX_CLUSTER + 4] pieces
    cdef uint32_t piece, composed
    cdef int n = 0, kept = 1, base = 0, i, j
    while True:
        for i in range(current.n_pieces):
            piece = current.pieces[i]
            j = n
            while j and 0 < piece >> 24 < pieces[j - 1] >> 24:
                pieces[j] = pieces[j - 1]
                j -= 1
            pieces[j] = piece
            n += 1
        current = character(text[position[0]], status)
        if current.kind != MARK or n >= MAX_CLUSTER:
            break
        position[0] += 1
    for i in range(1, n):
        piece = pieces[i]
        if piece & COMBINES and (kept - 1 == base or pieces[kept - 1] >> 24 < piece >> 24):
            composed = compose(pieces[base] & CODE, piece & CODE)
            if composed:
                pieces[base] = composed
                continue
        if piece >> 24 == 0:
            base = kept
        pieces[kept] = piece
        kept += 1
    for i in range(kept):
        out = put_utf8(out, pieces[i] & CODE)
    return out


cdef inline uint8_t* put(uint8_t* out, const Character* current) noexcept nogil:
    memcpy(out, current, 16)
    return out + current.n_bytes


cdef inline bint put_ascii_run(uint8_t* out, const uint32_t* text) noexcept nogil:
    """Write 16 characters if they are ASCII, and so is the next, which could else be a mark on the last."""
    cdef uint32_t seen = text[16]
    cdef uint8_t[16] narrow
    cdef int i
    for i in range(16):
        seen |= text[i]
    if seen >= 128:
        return False
    for i in range(16):
        narrow[i] = fold_ascii(<uint8_t>text[i])
    memcpy(out, narrow, 16)
    return True


cdef int fold_wide(const uint32_t* text, Py_ssize_t length, Buffer* clean, Py_ssize_t* size) noexcept nogil:
    """Append the folded text to the `size` bytes of `clean`."""
    cdef Py_ssize_t i = 0, stop, after_emoji = -1, next_run = 0
    cdef const Character* current
    cdef uint8_t* out
    cdef uint32_t code
    cdef int status = 0
    while i < length:
        stop = min(length, i + STRIDE)
        if not reserve(clean, size[0] + 18 * (stop - i) + 4 * MAX_CLUSTER + 2 * PADDING):
            return OUT_OF_MEMORY
        out = clean.data + size[0]
        while i < stop:
            if i >= next_run and i + 16 <= stop:
                if put_ascii_run(out, text + i):
                    out += 16
                    i += 16
                    continue
                next_run = i + 16
            code = text[i]
            current = character(code, &status)
            i += 1
            if current.kind == SEPARATOR:
                out = put(out, current)
            elif current.kind == LETTER or current.kind == UNSPACED:
                out[0] = c" "
                out += current.kind == UNSPACED
                if text[i] >= FIRST_MARK and character(text[i], &status).kind == MARK:
                    out = put_cluster(out, current, text, &i, &status)
                else:
                    out = put(out, current)
                out[0] = c" "
                out += current.kind == UNSPACED
            elif current.kind == MARK:
                if (out - 1)[0] >= 128 or digit_value((out - 1)[0]) < 36:  # a mark on no letter means nothing
                    out = put(out, current)
            else:
                if current.kind == EMOJI or current.kind == FLAG:
                    out[0] = c" "
                    out = put(out + 1, current)
                    if current.kind == FLAG and character(text[i], &status).kind == FLAG:
                        out = put_utf8(out, text[i])
                        i += 1
                elif out - clean.data != after_emoji:
                    continue
                elif current.kind == MODIFIER:
                    out = put(out - 1, current)
                elif code == JOINER and character(text[i], &status).kind == EMOJI:
                    out = put_utf8(put_utf8(out - 1, JOINER), text[i])
                    i += 1
                else:
                    continue
                out[0] = c" "
                out += 1
                after_emoji = out - clean.data
        size[0] = out - clean.data
    return status


ctypedef fused code_unit:
    uint8_t
    uint16_t
    uint32_t


cdef Py_ssize_t widen(const code_unit* text, Py_ssize_t length, uint32_t* wide) noexcept nogil:
    """Copy a text, decode its entities and end it with a space. Returns the new length."""
    cdef Py_ssize_t i
    cdef uint32_t ampersands = 0
    for i in range(length):
        wide[i] = text[i]
        ampersands |= text[i] == c"&"
    wide[length] = c" "
    return decode_entities(wide, length) if ampersands else length


cdef int normalize(Text text, Buffer* wide, Buffer* clean, Py_ssize_t* length) noexcept nogil:
    """Write `length` bytes to `clean`, between MARGIN and PADDING spaces. Returns the flags for must_retry."""
    cdef const uint8_t* narrow = <const uint8_t*>text.data
    cdef Py_ssize_t size = MARGIN, n = text.length, i
    cdef int status = 0
    cdef uint8_t* out
    if not reserve(clean, MARGIN + n + PADDING):
        return OUT_OF_MEMORY
    memset(clean.data, c" ", MARGIN)
    if text.width == 0 and not (memchr(narrow, c"&", n) and memchr(narrow, c";", n)):
        out = clean.data + MARGIN
        for i in range(n):
            out[i] = fold_ascii(narrow[i])
        size += n
    else:
        if not reserve(wide, (n + 1) * sizeof(uint32_t)):
            return OUT_OF_MEMORY
        if text.width == 4:
            n = widen(<const uint32_t*>text.data, n, <uint32_t*>wide.data)
        elif text.width == 2:
            n = widen(<const uint16_t*>text.data, n, <uint32_t*>wide.data)
        else:
            n = widen(narrow, n, <uint32_t*>wide.data)
        status = fold_wide(<const uint32_t*>wide.data, n, clean, &size)
        if status:
            return status
    memset(clean.data + size, c" ", PADDING)
    length[0] = size - MARGIN
    return status
