"""From words as they were written to words that a vocabulary has.

A language's own spellings always apply. Only a word that the vocabulary lacks is searched any further: for its base
form, without its repeated letters or skin tone, or as the several words of a hashtag.
"""

import numpy as np

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

from sentifast.text._base cimport reserve
from sentifast.text._inflect cimport BASE_ROOM, may_be_inflected
from sentifast.text._roles cimport INFLECTED, NEGATING_AFFIX, RESPELT, STOP_WORD
from sentifast.text._table cimport OVERREAD, find, spelling


cdef enum:
    ELONGATED = 3  # equal letters in a row
    MAX_RUNS = 4  # of such letters in one word

cdef enum:
    # A hashtag is cut into as few words as possible, and then into as unequal ones as possible.
    MAX_PIECE = 16
    MIN_PIECE = 3  # a shorter word must be a function word
    # When only the first word is known, it and the rest need these many letters: "painless" is not "pain".
    MIN_OPENING = 4
    MIN_REST = 5
    PIECE_COST = 1 << 13
    NO_CUT = 1 << 30

cdef struct Cut:
    int cost
    int n_words
    int last_start
    Token last_word

cdef Token UNKNOWN = Token(-1, 0, 0)
cdef const char* JOINER = b"\xe2\x80\x8d"
cdef const char* SKIN_TONE = b"\xf0\x9f\x8f"  # the first three bytes of each
cdef uint8_t LIGHTEST_TONE = 0xBB


@cython.final
cdef class Speller:
    def __cinit__(self, words, n_known, entries, entry_of_word, pieces, inflections, respells):
        cdef const Entry[::1] entry_view = entries
        cdef const int32_t[::1] number_view = entry_of_word, piece_view = pieces
        self.arrays = entries, entry_of_word, pieces
        self.entries, self.entry_of_word, self.pieces = &entry_view[0], &number_view[0] + 1, &piece_view[0]
        self.words, self.n_known, self.inflections, self.respells = words, n_known, inflections, respells
        self.hash_sign = words.find("#")

    cdef int32_t base_of(self, Span word) noexcept nogil:
        """The word of the vocabulary that this one regularly inflects, or -1."""
        cdef uint8_t[BASE_ROOM] base
        cdef int rule = 0, length
        cdef int32_t found
        if self.inflections is None or not may_be_inflected(self.inflections, word):
            return -1
        while True:
            length = self.inflections.next_base(word, &rule, base)
            if length == 0:
                return -1
            found = find(&self.words.table, Span(&base[0], length))
            if 0 <= found < self.n_known:
                return found

    def base_forms(self):
        """`base_of` each word beyond the vocabulary, but for function words."""
        result = np.full(len(self.words) - self.n_known, -1, np.int32)
        cdef int32_t[::1] bases = result
        cdef int32_t word
        for word in range(self.n_known, self.words.table.size):
            if not token_of(self, word, 0).roles & STOP_WORD:
                bases[word - self.n_known] = self.base_of(spelling(&self.words.table, word))
        return result

    cdef Token look_up(self, Span word) noexcept nogil:
        cdef int32_t found = find(&self.words.table, word)
        return token_of(self, found, 0) if found >= 0 else Token(self.base_of(word), 0, INFLECTED)

    cdef Token shorten(self, Span word) noexcept nogil:
        """Try each long run of a letter as two and as one: "gooood" is "good", and "loooove" is "love"."""
        cdef uint8_t[MAX_RESPELT + OVERREAD] short_word
        cdef Token best = UNKNOWN, token
        cdef Py_ssize_t start, end, kept
        cdef int singles = 0, n_runs = 0, length  # `singles` has a bit for each run that is cut to one letter
        while singles < 1 << min(n_runs, <int>MAX_RUNS):
            start = length = n_runs = 0
            while start < word.length:
                end = start + 1
                while end < word.length and word.start[end] == word.start[start]:
                    end += 1
                kept = end - start
                if kept >= ELONGATED and c"a" <= word.start[start] <= c"z":
                    kept = 1 if n_runs < MAX_RUNS and singles >> n_runs & 1 else 2
                    n_runs += 1
                if length + kept > MAX_RESPELT:
                    return UNKNOWN
                memcpy(&short_word[length], word.start + start, kept)
                length += kept
                start = end
            token = self.look_up(Span(&short_word[0], length))
            if token.word >= 0 and token.roles & ~INFLECTED:  # "sooo" is "so", even if someone once wrote "soo"
                return token
            best = token if best.word < 0 else best
            singles += 1
        return best

    cdef Token simplify_emoji(self, Span word) noexcept nogil:
        """An emoji without its skin tones, or else the first of a joined sequence."""
        cdef uint8_t[MAX_RESPELT + OVERREAD] plain
        cdef Py_ssize_t i = 0, length = 0, first_length = 0
        while i < word.length:
            if i + 4 <= word.length and not memcmp(word.start + i, SKIN_TONE, 3) and word.start[i + 3] >= LIGHTEST_TONE:
                i += 4
                continue
            if first_length == 0 and i + 3 <= word.length and not memcmp(word.start + i, JOINER, 3):
                first_length = length
            plain[length] = word.start[i]
            length += 1
            i += 1
        cdef int32_t found = find(&self.words.table, Span(&plain[0], length))
        if found < 0 and first_length:
            found = find(&self.words.table, Span(&plain[0], first_length))
        return token_of(self, found, 0) if found >= 0 else UNKNOWN

    cdef int split(self, Span word, Token* found) noexcept nogil:
        """Cut a hashtag into known words, or else into a known one and the rest. Returns their number, or 0."""
        cdef Cut[MAX_RESPELT + 1] best  # of the text before each byte
        cdef Token token, opening = UNKNOWN
        cdef int start, size, cost, n = word.length, end = n, i
        for i in range(n + 1):
            best[i].cost, best[i].n_words = NO_CUT if i else 0, 0
        for start in range(n):
            for size in range(1, 0 if best[start].cost == NO_CUT else min(<int>MAX_PIECE, n - start) + 1):
                token = self.look_up(Span(word.start + start, size))
                if token.word < 0 or token.roles & NEGATING_AFFIX:
                    continue
                if size < MIN_PIECE and not token.roles & ~INFLECTED:
                    continue
                if start == 0 and MIN_OPENING <= size <= n - MIN_REST:
                    opening = token
                cost = best[start].cost + PIECE_COST - size * size
                if cost < best[start + size].cost:
                    best[start + size] = Cut(cost, best[start].n_words + 1, start, token)
        if best[n].cost == NO_CUT:
            found[0], found[1] = opening, UNKNOWN
            return 2 if opening.word >= 0 else 0
        for i in range(best[n].n_words - 1, -1, -1):
            found[i], end = best[end].last_word, best[end].last_start
        return best[n].n_words

    cdef int respell(self, Span word, bint in_hashtag, Token* found) noexcept nogil:
        """Write the one or more tokens to read for a word that the vocabulary lacks, and return their number."""
        cdef Py_ssize_t i
        cdef bint is_elongated = False
        found[0] = Token(self.base_of(word), 0, INFLECTED)
        if found[0].word >= 0 or not self.respells or word.length < ELONGATED:
            return 1
        if word.start[0] >= 0xE2:  # from the arrows on
            if word.length <= MAX_RESPELT:
                found[0] = self.simplify_emoji(word)
            return 1
        for i in range(ELONGATED - 1, word.length):
            is_elongated |= (word.start[i] == word.start[i - 1]) & (word.start[i] == word.start[i - 2])
        if is_elongated:
            found[0] = self.shorten(word)
        if found[0].word < 0 and in_hashtag and word.length <= MAX_RESPELT:
            return max(self.split(word, found), 1)
        return 1

    cdef Py_ssize_t add_words(
        self, Buffer* buffer, Py_ssize_t n_tokens, const int32_t* ids, const Span* spans, int n_ids, int32_t origin
    ) noexcept nogil:
        """Append to a buffer of tokens, and leave room for one more. Returns their new number, or -1 for no memory.

        `spans` is read where an id is -1. `origin` is the number of the first id in its document.
        """
        cdef Token[MAX_RESPELT] found
        cdef const Entry* entry
        cdef const Entry* entries = self.entries
        cdef const int32_t* entry_of_word = self.entry_of_word
        cdef uint32_t roles
        cdef bint in_hashtag
        cdef int i, j, k, n_found
        if not reserve(buffer, (n_tokens + n_ids + 1) * sizeof(Token)):
            return -1
        cdef Token* tokens = <Token*>buffer.data
        for i in range(n_ids):
            roles = entries[entry_of_word[ids[i]]].roles
            tokens[n_tokens] = Token(ids[i], origin + i, roles)
            if not roles & RESPELT:
                n_tokens += 1
                continue
            found[0], n_found = tokens[n_tokens], 1
            if ids[i] < 0:
                in_hashtag = n_tokens and tokens[n_tokens - 1].word == self.hash_sign
                n_found = self.respell(spans[i], in_hashtag, found)
                if found[0].word < 0:
                    n_tokens += 1
                    continue
            for j in range(n_found):
                entry = &entries[entry_of_word[found[j].word] if found[j].roles & RESPELT else 0]
                if not reserve(buffer, (n_tokens + entry.n_pieces + n_ids - i + 1) * sizeof(Token)):
                    return -1
                tokens = <Token*>buffer.data
                tokens[n_tokens] = Token(found[j].word, origin + i, found[j].roles)
                for k in range(entry.n_pieces):
                    tokens[n_tokens + k] = token_of(self, self.pieces[entry.first_piece + k], origin + i)
                n_tokens += max(entry.n_pieces, 1)
        return n_tokens
