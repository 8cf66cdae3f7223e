"""Find the longest of many phrases that starts at a token."""

from libc.stdlib cimport calloc, free

from sentifast.text._base cimport reserve
from sentifast.text._roles cimport BUT, CLAUSE_MARK, INFLECTED, SENTENCE_MARK
from sentifast.text._table cimport Span, add, clear, find


cdef enum:
    BITS_PER_PHRASE = 64  # so about 1 pair of words in this many passes may_start in vain
    MIN_BITS = 17
    MAX_GAP = 6  # tokens before an awaited word

cdef struct Edge:
    int32_t node
    int32_t word
    uint64_t padding  # a table reads past the end of a key


cdef inline Span key_of(const Edge* edge) noexcept nogil:
    return Span(<const uint8_t*>edge, 2 * sizeof(int32_t))


cdef int open_phrases(Phrases* phrases, Py_ssize_t n_phrases) except -1:
    cdef int bits = max(MIN_BITS, (BITS_PER_PHRASE * <object>n_phrases).bit_length() - 1)
    phrases.shift = 64 - bits
    phrases.pairs = <uint8_t*>calloc((<size_t>1 << bits) // 8, 1)
    if phrases.pairs == NULL:
        raise MemoryError
    return 0


cdef int add_phrase(Phrases* phrases, const Token* tokens, Py_ssize_t n_tokens, Rewrite rewrite) except -1:
    """Add a phrase of two or more tokens. It takes the place of an earlier one with the same."""
    cdef Edge edge = Edge(0, 0, 0)
    cdef Py_ssize_t i, n_nodes
    for i in range(n_tokens):
        edge.word, n_nodes = tokens[i].word, phrases.edges.size
        edge.node = add(&phrases.edges, key_of(&edge)) + 1
        if edge.node == 0 or not reserve(&phrases.rewrites, phrases.edges.size * sizeof(Rewrite)):
            raise MemoryError
        if edge.node > n_nodes:
            (<Rewrite*>phrases.rewrites.data)[edge.node - 1] = Rewrite(0, 0, -1, False)
    (<Rewrite*>phrases.rewrites.data)[edge.node - 1] = rewrite
    cdef uint64_t bit = pair_hash(phrases.shift, tokens)
    phrases.pairs[bit >> 3] |= 1 << (bit & 7)
    return 0


cdef bint follows_soon(const Token* tokens, int32_t word) noexcept nogil:
    cdef int i
    for i in range(MAX_GAP + 1):
        if tokens[i].word == word:
            return True
        if tokens[i].roles & (BUT | CLAUSE_MARK | SENTENCE_MARK):
            break
    return False


cdef Py_ssize_t longest_phrase(const Phrases* phrases, const Token* tokens, Rewrite* found) noexcept nogil:
    """The phrase's number of tokens, or 0. The tokens must end with an unknown one that ends a sentence."""
    cdef Edge edge = Edge(0, 0, 0)
    cdef Py_ssize_t n = 0, longest = 0
    cdef Rewrite rewrite
    while tokens[n].word >= 0 and not tokens[n].roles & INFLECTED:
        edge.word = tokens[n].word
        edge.node = find(&phrases.edges, key_of(&edge)) + 1
        if edge.node == 0:
            break
        n += 1
        rewrite = (<const Rewrite*>phrases.rewrites.data)[edge.node - 1]
        if rewrite.n_pieces and (rewrite.awaited < 0 or follows_soon(tokens + n, rewrite.awaited)):
            longest, found[0] = n, rewrite
    return longest


cdef void close_phrases(Phrases* phrases) noexcept nogil:
    clear(&phrases.edges)
    free(phrases.rewrites.data)
    free(phrases.pairs)
