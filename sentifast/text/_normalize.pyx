"""Turn a text into folded UTF-8 in which every byte above 127 belongs to a token.

Entities are decoded, case is folded and accents are composed. Other scripts' punctuation becomes ASCII, and spaces
go around each emoji and each character of a script that has none. The scanner then needs to know only ASCII.

Describing all of Unicode would take seconds, so a block of characters is described when it is first met: the pass
that meets it reports NEW_CHARACTERS, and its caller runs it again after must_retry.
"""

import unicodedata

from sentifast.text import characters

from cpython.unicode cimport PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free, malloc
from libc.string cimport memcpy, memset

from sentifast.text._base cimport INVALID_UTF8, NEW_CHARACTERS, OUT_OF_MEMORY, mix, observe, publish, reserve
from sentifast.text._decode cimport decode_entities, decode_utf8, digit_value, fold_ascii, may_have_entity, widen
from sentifast.text._table cimport put_utf8


cdef extern from "Python.h":
    bint Py_UNICODE_ISALPHA(uint32_t code) nogil
    bint PyUnicode_IS_ASCII(object text)


cdef enum:
    SEPARATOR, LETTER, MARK, UNSPACED, EMOJI, FLAG, MODIFIER, IGNORED

cdef enum:
    BLOCK = 128
    N_BLOCKS = 0x110000 // 128
    FIRST_MARK = 0x300
    JOINER = 0x200D
    MAX_CLUSTER = 128  # pieces reordered at once; without a limit a flood of marks would take quadratic time
    MAX_GROWTH = 18  # bytes that folding one character may write
    AS_EMOJI = 0xFE0F  # asks for the character before to be drawn as an emoji
    STRIDE = 4096  # characters between two checks for room
    PAIR_BITS = 12
    # A piece is a code point, a flag for those that can combine, and the combining class in the top byte.
    CODE = 0x1FFFFF
    COMBINES = 0x200000

cdef enum:
    # Korean syllables compose by formula from a first consonant, a vowel and perhaps a final.
    FIRST_CONSONANT = 0x1100
    N_CONSONANTS = 19
    FIRST_VOWEL = 0x1161
    N_VOWELS = 21
    NO_FINAL = 0x11A7
    N_FINALS = 28
    FIRST_SYLLABLE = 0xAC00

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
    if status & INVALID_UTF8:
        raise ValueError("a text is not valid UTF-8")
    if status & NEW_CHARACTERS:
        for number in range(N_BLOCKS):
            if observe(&wanted[number]) and not blocks[number]:
                load_block(number)
    return status != 0


cdef Text text_of(object string) noexcept:
    cdef int width = ASCII if PyUnicode_IS_ASCII(string) else PyUnicode_KIND(string)
    return Text(PyUnicode_DATA(string), PyUnicode_GET_LENGTH(string), width)


cdef inline const Character* character(uint32_t code, int* status) noexcept nogil:
    cdef const Character* block = <const Character*>observe(&blocks[code // BLOCK])
    if block:
        return block + code % BLOCK
    publish(&wanted[code // BLOCK], &UNDESCRIBED)
    status[0] |= NEW_CHARACTERS
    return &UNDESCRIBED


cdef inline uint32_t compose(uint32_t base, uint32_t mark) noexcept nogil:
    """The character that two compose to, or 0."""
    cdef uint32_t consonant = base - FIRST_CONSONANT, vowel = mark - FIRST_VOWEL
    cdef uint32_t syllable = base - FIRST_SYLLABLE, final = mark - NO_FINAL
    if consonant < N_CONSONANTS and vowel < N_VOWELS:
        return FIRST_SYLLABLE + (consonant * N_VOWELS + vowel) * N_FINALS
    if syllable < N_CONSONANTS * N_VOWELS * N_FINALS and syllable % N_FINALS == 0 and 0 < final < N_FINALS:
        return base + final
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


cdef void track(
    Normalizer* normalizer, Py_ssize_t first_byte, Py_ssize_t end_byte, Py_ssize_t first, Py_ssize_t end
) noexcept nogil:
    """Record that these bytes of `clean` came from these characters of `wide`."""
    cdef const int64_t* origins = <const int64_t*>normalizer.origins.data
    cdef Place* places = <Place*>normalizer.places.data
    cdef Py_ssize_t i
    for i in range(first_byte, end_byte):
        places[i] = Place(origins[first], origins[end])
    if first_byte == end_byte and (<const uint32_t*>normalizer.wide.data)[first] == AS_EMOJI:
        places[end_byte - 2].end = origins[end]  # the emoji's last byte, before its space


cdef inline bint is_drawn_sign(uint32_t code, uint32_t following) noexcept nogil:
    """Whether a sign that is mostly plain text, as in Acme™, is an emoji here."""
    return following == AS_EMOJI and code in (ord("©"), ord("®"), ord("™"))


cdef int fold_wide(Normalizer* normalizer, Py_ssize_t length, Py_ssize_t* size) noexcept nogil:
    """Append the folded characters of `wide` to the `size` bytes of `clean`."""
    cdef const uint32_t* text = <const uint32_t*>normalizer.wide.data
    cdef Buffer* clean = &normalizer.clean
    cdef bint tracks = normalizer.tracks
    cdef Py_ssize_t i = 0, stop, first, first_byte, after_emoji = -1
    cdef Py_ssize_t next_run = length if tracks else 0
    cdef const Character* current
    cdef uint8_t* out
    cdef uint32_t code
    cdef int status = 0
    while i < length:
        stop = min(length, i + STRIDE)
        if not reserve(clean, size[0] + MAX_GROWTH * (stop - i) + 4 * MAX_CLUSTER + 2 * PADDING):
            return OUT_OF_MEMORY
        if tracks and not reserve(&normalizer.places, clean.capacity * sizeof(Place)):
            return OUT_OF_MEMORY
        out = clean.data + size[0]
        while i < stop:
            if i >= next_run and i + 16 <= stop:
                if put_ascii_run(out, text + i):
                    out += 16
                    i += 16
                    continue
                next_run = i + 16
            first, first_byte = i, out - clean.data
            code = text[i]
            current = character(code, &status)
            i += 1
            if current.kind == SEPARATOR and not is_drawn_sign(code, text[i]):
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
                elif Py_UNICODE_ISALPHA(code):  # unless it is a letter itself
                    out = put_cluster(out, current, text, &i, &status)
            elif current.kind == EMOJI or current.kind == FLAG or current.kind == SEPARATOR:
                out[0] = c" "
                out = put_utf8(out + 1, code)
                if current.kind == FLAG and character(text[i], &status).kind == FLAG:
                    out = put_utf8(out, text[i])
                    i += 1
                out = put_utf8(out, c" ")
                after_emoji = out - clean.data
            elif first_byte == after_emoji:  # what continues an emoji overwrites the space after it
                if current.kind == MODIFIER:
                    out = put_utf8(put(out - 1, current), c" ")
                elif code == JOINER and character(text[i], &status).kind == EMOJI:
                    out = put_utf8(put_utf8(put_utf8(out - 1, JOINER), text[i]), c" ")
                    i += 1
                after_emoji = out - clean.data
            if tracks:
                track(normalizer, first_byte, out - clean.data, first, i)
        size[0] = out - clean.data
    return status


cdef int fold_slowly(Normalizer* normalizer, Text text, Py_ssize_t* size) noexcept nogil:
    """Fold a text that has entities or characters beyond ASCII."""
    cdef Py_ssize_t n = text.length, i
    cdef int64_t* origins = NULL
    if not reserve(&normalizer.wide, (n + 1) * sizeof(uint32_t)):
        return OUT_OF_MEMORY
    cdef uint32_t* wide = <uint32_t*>normalizer.wide.data
    n = decode_utf8(<const uint8_t*>text.data, n, wide) if text.width == UTF8 else widen(text.data, n, text.width, wide)
    if n < 0:
        return INVALID_UTF8
    wide[n] = c" "
    if normalizer.tracks:
        if not reserve(&normalizer.origins, (n + 1) * sizeof(int64_t)):
            return OUT_OF_MEMORY
        origins = <int64_t*>normalizer.origins.data
        for i in range(n + 1):
            origins[i] = i
    return fold_wide(normalizer, decode_entities(wide, n, origins), size)


cdef int normalize(Normalizer* normalizer, Text text) noexcept nogil:
    """Fill `normalizer.clean`. Returns the flags for must_retry."""
    cdef const uint8_t* narrow = <const uint8_t*>text.data
    cdef Py_ssize_t size = MARGIN, i
    cdef uint8_t seen = 0
    cdef int status
    if not reserve(&normalizer.clean, MARGIN + text.length + PADDING):
        return OUT_OF_MEMORY
    memset(normalizer.clean.data, c" ", MARGIN)
    cdef uint8_t* out = normalizer.clean.data + MARGIN
    normalizer.in_place = False
    if text.width == ASCII or text.width == UTF8:
        for i in range(text.length):
            out[i] = fold_ascii(narrow[i])
            seen |= narrow[i]
        normalizer.in_place = seen < 128 and not may_have_entity(narrow, text.length)
    if normalizer.in_place:
        size += text.length
    else:
        status = fold_slowly(normalizer, text, &size)
        if status:
            return status
    memset(normalizer.clean.data + size, c" ", PADDING)
    normalizer.length = size - MARGIN
    return 0


cdef void close_normalizer(Normalizer* normalizer) noexcept nogil:
    free(normalizer.wide.data)
    free(normalizer.clean.data)
    free(normalizer.origins.data)
    free(normalizer.places.data)
