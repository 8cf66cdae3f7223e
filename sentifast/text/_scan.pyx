"""Cut normalised text into tokens.

Bit masks say where words lie, so a plain word costs no branch for each byte. Everything else goes to read_sign,
whose rules look ahead no further than the next place where the same rule could start: time stays linear.
"""

from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memchr, memcmp, memset

from sentifast.text._base cimport OUT_OF_MEMORY, classify, load64, lowest_bit, reserve
from sentifast.text._normalize cimport MARGIN, close_normalizer, normalize
from sentifast.text._table cimport BATCH, Table, WordTable, find


cdef enum:
    SURE_BITS = 56  # of the 64 that one load yields from any bit on

# Any other lone word in angle brackets is text, as in <sigh>.
cdef WordTable ELEMENTS = WordTable(
    "a abbr address article aside b bdi big blockquote body br button caption center cite code col dd del details dfn "
    "div dl dt em figcaption figure font footer form h1 h2 h3 h4 h5 h6 head header hr html i iframe img input ins kbd "
    "label li main mark meta nav nobr noscript ol option p pre q s samp script section small span strike strong style "
    "sub summary sup table tbody td textarea tfoot th thead title tr tt u ul var wbr".split()
)
cdef const Table* elements = &ELEMENTS.table

# Padded, since the table reads past the end of a span.
cdef const uint8_t* URL = b"<url>                "
cdef const uint8_t* USER = b"<user>                "


cdef inline bint is_letter(uint8_t c) noexcept nogil:
    return c"a" <= c <= c"z"


cdef inline bint is_word(uint8_t c) noexcept nogil:
    return is_letter(c) or c"0" <= c <= c"9" or c >= 128


cdef inline Py_ssize_t word_length(const uint8_t* word_bits, Py_ssize_t start) noexcept nogil:
    cdef Py_ssize_t end = start
    cdef int run = SURE_BITS
    while run == SURE_BITS:
        run = lowest_bit(~(load64(word_bits + (end >> 3)) >> (end & 7)) | <uint64_t>1 << SURE_BITS)
        end += run
    return end - start


cdef Py_ssize_t tag_length(const uint8_t* p, Py_ssize_t room) noexcept nogil:
    """The length of the HTML tag or comment at `p`, or 0. Words after a name must be attributes: x<y and y>z stays."""
    cdef bint comment = memcmp(p, b"<!--", 4) == 0
    cdef bint markup = comment or memcmp(p, b"<!doctype", 9) == 0 or memcmp(p, b"<?xml", 5) == 0
    cdef Py_ssize_t n = 2 if p[1] == c"/" else 1
    cdef int n_words = 0
    if not markup:
        if not is_letter(p[n]):
            return 0
        while is_word(p[n]) or p[n] in b":-":
            n += 1
        if p[n] > c" " and p[n] not in b"/>":
            return 0
        if p[n] == c">" and p[1] != c"/" and not memchr(p, c":", n) and find(elements, Span(p + 1, n - 1)) < 0:
            return 0
    while n < room and p[n] != c"<":
        if p[n] == c">" and not (comment and p[n - 1] != c"-"):
            return n + 1 if markup or n_words == 0 else 0
        n_words += is_word(p[n]) and not is_word(p[n - 1])
        markup |= p[n] == c"=" and (n_words == 1 or p[n + 1] in b"\"'")
        n += 1
    return 0


cdef Py_ssize_t code_length(const uint8_t* tag, Py_ssize_t room) noexcept nogil:
    """If this tag opens a script or style sheet, the distance to its closing tag; else 0."""
    cdef Py_ssize_t size = 6 if memcmp(tag, b"<script", 7) == 0 else 5 if memcmp(tag, b"<style", 6) == 0 else 0, n
    for n in range(1, room if size else 0):
        if tag[n] == c"<" and memcmp(tag + n + 1, tag + 1, size) == 0:
            break
        if tag[n] == c"<" and tag[n + 1] == c"/" and memcmp(tag + n + 2, tag + 1, size) == 0:
            return n
    return 0


cdef Py_ssize_t url_length(const uint8_t* p) noexcept nogil:
    cdef bint has_scheme = memcmp(p, b"http://", 7) == 0 or memcmp(p, b"https://", 8) == 0
    cdef Py_ssize_t n = 4
    if not (has_scheme or (memcmp(p, b"www.", 4) == 0 and is_word(p[4]))):
        return 0
    while p[n] > c" " and p[n] not in b'<>"':
        n += 1
    while not is_word(p[n - 1]) and p[n - 1] != c"/":  # the sentence's own marks
        n -= 1
    return n


cdef Py_ssize_t emoticon_length(const uint8_t* p) noexcept nogil:
    cdef Py_ssize_t n
    if p[0] == c"<":
        n = 3 if p[1] == c"/" else 2
        if p[n - 1] != c"3":
            return 0
        while p[n] == c"3":
            p += 1
        # Not a comparison, as in <30, <3.5 or <3rd.
        return 0 if is_word(p[n]) or (p[n] in b".,/" and c"0" <= p[n + 1] <= c"9") else n
    if p[0] == c"^" and p[1] == c"^":
        return 2
    if p[1] == c"_" and not is_word((p - 1)[0]) and not is_word(p[3]):
        return 3 if (p[0] == p[2] and p[0] in b"^-;*@tox") or (p[0] == c">" and p[2] == c"<") else 0
    if p[0] not in b":;=":
        return 0
    n = 2 if p[1] in b"-'^" or (p[1] == c"o" and p[2] in b")(") else 1
    if p[n] in b")]":
        return n + 1
    if p[n] in b"([":
        return 0 if is_word(p[n + 1]) and is_word((p - 1)[0]) else n + 1  # not in cast:(the twins)
    if p[n] == c"d":
        while p[n + 1] == c"d":
            p += 1
    if p[n] not in b"dpos/\\|*" or is_word(p[n + 1]) or p[n + 1] in b"/\\*":
        return 0
    return 0 if p[n + 1] in b".'" and is_word(p[n + 2]) else n + 1  # not in director:D.W. Griffith


cdef Py_ssize_t read_sign(const Scanner* scanner, Py_ssize_t position, Span* token) noexcept nogil:
    """Read what starts at a sign, and return how many bytes it uses. Leaves `token` empty if it yields none."""
    cdef const uint8_t* p = scanner.text.clean.data + MARGIN + position
    cdef Py_ssize_t n
    token[0] = Span(p, 0)
    if p[0] == c"<":
        n = tag_length(p, scanner.text.length - position)
        if n:
            return max(n, code_length(p, scanner.text.length - position))
    elif p[0] == c"h" or p[0] == c"w":
        n = url_length(p)
        if n:
            token[0] = Span(URL, 5)
            return n
    elif p[0] == c"@" and not is_word((p - 1)[0]) and (is_word(p[1]) or (p[1] == c"_" and is_word(p[2]))):
        n = 1
        while is_word(p[n]) or p[n] == c"_":
            n += 1
        token[0] = Span(USER, 6)
        return n
    n = emoticon_length(p)
    if n:
        token.length = n
        while p[n] == p[n - 1]:  # :))) is :)
            n += 1
        return n
    if is_word(p[0]):
        token.length = word_length(scanner.bits.data, position)
        return token.length
    token.length = p[0] in b"!?" or scanner.punctuation
    return 1


cdef int open_text(Scanner* scanner, Text text, bint punctuation) noexcept nogil:
    """Get ready for next_spans, unless it returns flags for must_retry."""
    cdef int status = normalize(&scanner.text, text)
    if status:
        return status
    cdef Py_ssize_t n_blocks = (scanner.text.length + 63) // 64, block
    if not reserve(&scanner.bits, (2 * n_blocks + 1) * sizeof(uint64_t)):
        return OUT_OF_MEMORY
    cdef uint64_t* words = <uint64_t*>scanner.bits.data
    cdef const uint8_t* clean = scanner.text.clean.data + MARGIN
    for block in range(n_blocks):
        classify(clean + 64 * block, punctuation, words + block, words + n_blocks + 1 + block)
    words[n_blocks] = 0
    scanner.block = scanner.resume = 0
    scanner.punctuation = punctuation
    return 0


cdef int next_spans(Scanner* scanner, Span* spans) noexcept nogil:
    """Write the next tokens, at most BATCH, and return their number: 0 at the end of the text."""
    cdef const uint8_t* text = scanner.text.clean.data + MARGIN
    cdef const uint8_t* word_bits = scanner.bits.data
    cdef const uint64_t* words = <const uint64_t*>word_bits
    cdef Py_ssize_t n_blocks = (scanner.text.length + 63) // 64
    cdef Py_ssize_t block = scanner.block, resume = scanner.resume, position
    cdef uint64_t starts, signs, inside
    cdef int n_spans = 0, bit
    while block < n_blocks and n_spans <= BATCH - 64:
        inside = words[block] & (words[block] << 1 | (words[block - 1] >> 63 if block else 0))
        signs = words[n_blocks + 1 + block] & ~inside
        starts = words[block] & ~inside | signs
        while starts:
            bit = lowest_bit(starts)
            starts &= starts - 1
            position = 64 * block + bit
            if position < resume:
                continue
            if signs >> bit & 1:
                resume = position + read_sign(scanner, position, spans + n_spans)
                if scanner.extents and spans[n_spans].length:
                    scanner.extents[n_spans] = Place(position, resume)
                n_spans += spans[n_spans].length > 0
            else:
                spans[n_spans] = Span(text + position, word_length(word_bits, position))
                n_spans += 1
        block += 1
    scanner.block = block
    scanner.resume = resume
    return n_spans


cdef void close_scanner(Scanner* scanner) noexcept nogil:
    close_normalizer(&scanner.text)
    free(scanner.bits.data)
    memset(scanner, 0, sizeof(Scanner))
