from libc.stdint cimport int32_t, uint8_t, uint64_t

from sentifast.text._base cimport Buffer
from sentifast.text._roles cimport Token
from sentifast.text._table cimport Table


cdef struct Rewrite:
    int32_t first_piece  # what to read instead, as a range among the reader's `pieces`
    int32_t n_pieces  # 0 at a node where no phrase ends
    int32_t awaited  # a word that must follow soon, or -1
    int32_t is_spelling  # so that an idiom may start with what it yields

cdef struct Phrases:  # a trie; all zeros, then open_phrases, is an empty one
    Table edges  # keyed by a node and a word; edge i leads to node i + 1
    Buffer rewrites  # a Rewrite for each edge's node
    uint8_t* pairs  # set at the hash of each phrase's first two words
    int shift


cdef inline uint64_t pair_hash(int shift, const Token* tokens) noexcept nogil:
    return ((<uint64_t>tokens[0].word << 29) + tokens[1].word) * <uint64_t>0x9E3779B97F4A7C15U >> shift


cdef inline bint may_start(const uint8_t* pairs, int shift, const Token* tokens) noexcept nogil:
    """False for nearly every token that starts no phrase, at the cost of one look into a small table."""
    cdef uint64_t bit = pair_hash(shift, tokens)
    return pairs[bit >> 3] >> (bit & 7) & 1


cdef int open_phrases(Phrases* phrases, Py_ssize_t n_phrases) except -1
cdef int add_phrase(Phrases* phrases, const Token* tokens, Py_ssize_t n_tokens, Rewrite rewrite) except -1
cdef Py_ssize_t longest_phrase(const Phrases* phrases, const Token* tokens, Rewrite* found) noexcept nogil
cdef void close_phrases(Phrases* phrases) noexcept nogil
