"""Hash texts, and match each with an earlier one that it repeats or nearly repeats.

A text is read as its pairs of adjacent words, with no regard to case or punctuation. Pairs that many texts share,
such as those of a standard greeting, are left out. The rest give a few *keys*, under which a copy is likely to be
found, and a *sketch*, which tells whether a text found there is indeed a copy. A text of a word or two has too few
pairs for that, so texts also match by their *core*: what is left when very common words are cut off both ends.
"""

import numpy as np

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t

from sentifast.text._base cimport mix, prefetch
from sentifast.text._table cimport Span, WordTable, spelling


cdef enum:
    BUCKET_BITS = 5
    BUCKETS = 32  # bytes in a sketch
    NO_PAIR = 0x7FFFFFFF
    END_PAIRS = 4  # pairs in the key of a text's start, and of its end
    MARK = 0  # the hash of a punctuation mark
    MIN_SHARED = 2
    AMPLE_SHARED = 6
    AHEAD = 8  # rows whose slots are requested from memory before they are read
    MAX_PROBES = 64

cdef enum:  # a text's keys
    WHOLE, CORE, START, END
    LOWEST  # three keys, one for each two of its three lowest pairs
    KEYS = 7
    EXACT_KEYS = 2  # the first two tell a copy by themselves

cdef enum:  # bits of `commonness`
    PAIR_BIT = 1
    WORD_BIT = 2

SKETCH_SIZE, N_KEYS, N_EXACT_KEYS = BUCKETS, KEYS, EXACT_KEYS
COMMON_PAIR, COMMON_WORD = PAIR_BIT, WORD_BIT

cdef extern from *:
    const uint64_t ODD "0x9E3779B97F4A7C15u"  # 2⁶⁴ over the golden ratio


def hash_words(WordTable words):
    """A hash of each word's spelling, and a last one for unknown words. Saved fingerprints depend on these."""
    result = np.ones(words.table.size + 1, np.uint64)
    cdef uint64_t[::1] hashes = result
    cdef Py_ssize_t word, i
    cdef uint64_t value
    cdef uint8_t byte
    cdef Span span
    for word in range(words.table.size):
        span, value, byte = spelling(&words.table, word), 1, 0
        for i in range(span.length):
            byte = span.start[i] | (0x20 if c'A' <= span.start[i] <= c'Z' else 0)
            value = scramble(value + byte)
        if span.length == 1 and not (c'a' <= byte <= c'z' or c'0' <= byte <= c'9'):
            hashes[word] = MARK
        else:
            hashes[word] = value | 1
    return result


cdef inline uint64_t scramble(uint64_t value) noexcept nogil:
    value *= ODD
    return value ^ (value >> 32)


cdef inline int32_t pair_hash(uint64_t first, uint64_t second) noexcept nogil:
    return ((first * 3 + second) * ODD) >> 33


cdef inline uint64_t word_hash(const uint64_t[::1] hashes, int32_t word) noexcept nogil:
    return hashes[min(<Py_ssize_t><uint32_t>word, hashes.shape[0] - 1)]


cdef inline uint64_t hash_text(
    const int32_t* ids, Py_ssize_t n_ids, const uint64_t* hashes, uint32_t n_words
) noexcept nogil:
    cdef uint64_t whole = 1, word
    cdef Py_ssize_t i
    for i in range(n_ids):
        word = hashes[min(<uint32_t>ids[i], n_words)]
        whole = whole if word == MARK else scramble(whole + word)
    return whole


def hash_texts(const int32_t[::1] ids, const int64_t[::1] offsets, const uint64_t[::1] hashes, int n_threads):
    """A hash of each text's words, in their order."""
    result = np.empty(offsets.shape[0] - 1, np.uint64)
    cdef uint64_t[::1] out = result
    cdef Py_ssize_t row
    for row in prange(out.shape[0], nogil=True, schedule="guided", num_threads=n_threads):
        out[row] = hash_text(&ids[0] + offsets[row], offsets[row + 1] - offsets[row], &hashes[0], hashes.shape[0] - 1)
    return result


def count_words_and_pairs(
    const int32_t[::1] ids, const int64_t[::1] offsets, const uint64_t[::1] hashes, const int64_t[::1] rows,
    int32_t[::1] word_counts, int32_t[::1] pair_counts,  # IN and OUT: by the low bits of a hash; one size, a power of 2
):
    cdef Py_ssize_t at, i, mask = pair_counts.shape[0] - 1
    cdef uint64_t word, previous
    with nogil:
        for at in range(rows.shape[0]):
            previous = MARK
            for i in range(offsets[rows[at]], offsets[rows[at] + 1]):
                word = word_hash(hashes, ids[i])
                if word != MARK:
                    word_counts[pair_hash(MARK, word) & mask] += 1
                    pair_counts[pair_hash(previous, word) & mask] += previous != MARK
                    previous = word


cdef inline bint is_filler(uint64_t word, const uint8_t* commonness, uint32_t mask) noexcept nogil:
    return word == MARK or commonness[pair_hash(MARK, word) & mask] & WORD_BIT


cdef inline int32_t lowest_above(const int32_t* pairs, int32_t floor) noexcept nogil:
    cdef int32_t lowest = NO_PAIR
    cdef int i
    for i in range(BUCKETS):
        lowest = min(lowest, pairs[i] | (NO_PAIR & -(pairs[i] <= floor)))
    return lowest


cdef void describe(
    const int32_t* ids, Py_ssize_t n_ids, const uint64_t* hashes, uint32_t n_words,
    const uint8_t* commonness, uint32_t mask, uint64_t* keys, uint8_t* sketch,
) noexcept nogil:
    """Write a text's keys, 0 for one that it lacks, and its sketch: a byte of each bucket's lowest pair."""
    cdef int32_t[BUCKETS] lowest
    cdef int32_t pair, first, second, third
    cdef uint64_t word, previous = MARK, core = 0, start = 0, end = 0
    cdef Py_ssize_t i, n_pairs = 0, core_start = 0, core_end = n_ids
    while core_start < core_end and is_filler(hashes[min(<uint32_t>ids[core_start], n_words)], commonness, mask):
        core_start += 1
    while core_start < core_end and is_filler(hashes[min(<uint32_t>ids[core_end - 1], n_words)], commonness, mask):
        core_end -= 1
    for i in range(BUCKETS):
        lowest[i] = NO_PAIR
    for i in range(n_ids):
        word = hashes[min(<uint32_t>ids[i], n_words)]
        if word == MARK:
            continue
        core = core * ODD + word if core_start <= i < core_end else core
        pair = pair_hash(previous, word)
        if previous != MARK and not commonness[pair & mask] & PAIR_BIT:
            lowest[pair & (BUCKETS - 1)] = min(lowest[pair & (BUCKETS - 1)], pair)
            end = (end << (64 // END_PAIRS)) + pair  # older pairs are shifted out
            n_pairs += 1
            start = end if n_pairs <= END_PAIRS else start
        previous = word
    for i in range(BUCKETS):
        sketch[i] = max(<uint8_t>(lowest[i] >> BUCKET_BITS), <uint8_t>1) & -(lowest[i] != NO_PAIR)
    first = lowest_above(lowest, -1)
    second = lowest_above(lowest, first)
    third = lowest_above(lowest, second)
    keys[CORE] = mix(core)
    keys[START] = mix(start) if n_pairs >= END_PAIRS else 0
    keys[END] = mix(end) if n_pairs >= END_PAIRS else 0
    keys[LOWEST] = mix(<uint64_t>first << 32 | second) if second != NO_PAIR else 0
    keys[LOWEST + 1] = mix(<uint64_t>first << 32 | third) if third != NO_PAIR else 0
    keys[LOWEST + 2] = mix(<uint64_t>second << 32 | third) if third != NO_PAIR else 0


def describe_texts(
    const int32_t[::1] ids, const int64_t[::1] offsets, const uint64_t[::1] hashes, const uint8_t[::1] commonness,
    uint64_t[:, ::1] keys,  # OUT (texts, N_KEYS), but for the first column
    uint8_t[:, ::1] sketches,  # OUT (texts, SKETCH_SIZE)
    int n_threads,
):
    cdef Py_ssize_t row
    for row in prange(keys.shape[0], nogil=True, schedule="guided", num_threads=n_threads):
        describe(
            &ids[0] + offsets[row], offsets[row + 1] - offsets[row], &hashes[0], hashes.shape[0] - 1,
            &commonness[0], commonness.shape[0] - 1, &keys[row, 0], &sketches[row, 0],
        )


cdef inline bint are_alike(const uint8_t* one, const uint8_t* other) noexcept nogil:
    """Whether the texts share two thirds of the shorter one, and half of the longer or, if that is much, a third."""
    cdef uint8_t shared = 0, n_one = 0, n_other = 0
    cdef int i
    for i in range(BUCKETS):
        shared += (one[i] == other[i]) & (one[i] != 0)
        n_one += one[i] != 0
        n_other += other[i] != 0
    if shared >= AMPLE_SHARED:
        return 3 * shared >= 2 * min(n_one, n_other) and 3 * shared >= max(n_one, n_other)
    return shared >= MIN_SHARED and 4 * shared >= 3 * min(n_one, n_other) and 2 * shared >= max(n_one, n_other)


cdef inline uint64_t home(uint64_t key, uint64_t n_slots) noexcept nogil:
    return ((key >> 32) * n_slots) >> 32


cdef inline uint32_t* slot_of(uint32_t[::1] slots, uint64_t key, uint32_t row_mask) noexcept nogil:
    """The slot that holds this key, or else a free one. A slot has its row + 1 under `row_mask`, and key bits above."""
    cdef uint64_t place = home(key, slots.shape[0])
    cdef int _probe
    for _probe in range(MAX_PROBES):
        if slots[place] == 0 or (slots[place] ^ <uint32_t>key) <= row_mask:
            break
        place = place + 1 if place + 1 < <uint64_t>slots.shape[0] else 0
    return &slots[place]


def match(
    const uint64_t[:, ::1] keys,  # IN: of the texts from `first_row` on
    Py_ssize_t first_row,
    const uint8_t[:, ::1] sketches,  # IN: of all texts so far
    const uint32_t[:, ::1] exact,  # IN: the low halves of their exact keys
    uint32_t[::1] slots,  # IN and OUT: the latest text under each key
    uint32_t row_mask,
    int32_t[::1] originals,  # IN and OUT: for each text, the first one with the same words
    int32_t[::1] groups,  # IN and OUT: for each text, the first one that it is like
):
    """Only a group's first text is filed by its pairs, so a chain of small changes cannot join unlike texts."""
    cdef Py_ssize_t at, row, other, k
    cdef uint32_t* found[KEYS]
    with nogil:
        for at in range(keys.shape[0]):
            for k in range(KEYS):
                prefetch(&slots[home(keys[min(at + AHEAD, keys.shape[0] - 1), k], slots.shape[0])])
                found[k] = slot_of(slots, keys[at, k], row_mask)
            row = first_row + at
            originals[row] = groups[row] = row
            for k in range(KEYS):
                other = <Py_ssize_t>(found[k][0] & row_mask) - 1 if keys[at, k] else -1
                if other < 0:
                    continue
                if k < EXACT_KEYS and exact[other, k] == exact[row, k]:
                    originals[row], groups[row] = other if k == WHOLE else row, groups[other]
                    break
                if k >= EXACT_KEYS and groups[other] == other and are_alike(&sketches[row, 0], &sketches[other, 0]):
                    groups[row] = other
                    break
            for k in range(KEYS if groups[row] == row else EXACT_KEYS if originals[row] == row else 0):
                if keys[at, k]:
                    if found[k][0] & row_mask == row + 1:  # another of its keys has just taken this slot
                        found[k] = slot_of(slots, keys[at, k], row_mask)
                    found[k][0] = (<uint32_t>keys[at, k] & ~row_mask) | <uint32_t>(row + 1)
