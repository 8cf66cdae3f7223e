"""What negations, degree words and contrasts do to the tokens around them, and where clauses start.

Each rule takes pointers to its own token, flags and weight. Tokens end with one that ends a sentence, and each rule
stops where the next of its kind starts, so time stays linear.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from sentifast.text._respell cimport entry_of, token_of
from sentifast.text._roles cimport (
    ADJECTIVE,
    AFFIRMING,
    AND,
    CLAUSE_MARK,
    CLAUSE_WORD,
    FUNCTION,
    INFLECTED,
    LIGHT,
    NEGATED,
    NEW_CLAUSE,
    NEW_SENTENCE,
    PICTURE,
    PUNCTUATION,
    SENTENCE_MARK,
    STOP_WORD,
)
from sentifast.text._table cimport Span, spelling


cdef enum:
    OPENS_CLAUSE = BUT | ALTHOUGH | CLAUSE_WORD
    ENDS_CLAUSE = CLAUSE_MARK | SENTENCE_MARK
    ENDS_REACH = OPENS_CLAUSE | ENDS_CLAUSE | AND | PICTURE  # of a negation or a degree word

cdef enum:
    MIN_CLAUSE = 3  # tokens before an "and" that opens a clause; fewer are a list, as in "the food and wine"

cdef float MAX_DEGREE = 3  # however many degree words stand in a row


cdef inline bint opens(const Token* token, uint32_t roles) noexcept nogil:
    """Whether a token has one of these roles, and a clause to open: "the best yet" has none."""
    return token.roles & roles and not token[1].roles & SENTENCE_MARK


cdef inline bint negates(const Token* token) noexcept nogil:
    return token.roles & NEGATION and not token[1].roles & AFFIRMING


@cython.final
cdef class Rules:
    def __cinit__(self, language, Speller speller not None):
        self.speller, self.participle_endings = speller, WordTable(language.participle_endings)
        self.negation_reach, self.although_weight = language.negation_reach, language.although_weight
        self.before_but, self.after_but = language.before_but, language.after_but

    cdef bint is_adjective(self, Token token) noexcept nogil:
        """A guess: any known word but a function word or a participle."""
        cdef Span word, ending
        cdef Py_ssize_t i
        if token.roles & ADJECTIVE:
            return True
        if token.word < 0 or token.roles & (ACTS | ENDS_REACH | PUNCTUATION | LIGHT | STOP_WORD | INFLECTED):
            return False
        word = spelling(&self.speller.words.table, token.word)
        for i in range(self.participle_endings.table.size):
            ending = spelling(&self.participle_endings.table, i)
            if ending.length <= word.length:
                if memcmp(word.start + word.length - ending.length, ending.start, ending.length) == 0:
                    return False
        return True

    cdef void intensify(self, Token* token) noexcept nogil:
        """Read "terribly kind" as "very kind"."""
        if self.is_adjective(token[1]):
            token[0] = token_of(self.speller, entry_of(self.speller, token.word).plain, token.origin)

    cdef void negate(self, const Token* token, uint8_t* flags) noexcept nogil:
        cdef int reach = self.negation_reach if negates(token) else 0
        cdef Py_ssize_t i = 1
        flags[0] |= FUNCTION
        while reach and not token[i].roles & ENDS_REACH:
            flags[i] |= NEGATED
            if negates(token + i):
                break
            reach -= not token[i].roles & (LIGHT | DEGREE | POLAR_INTENSIFIER)
            i += 1

    cdef void grade(self, const Token* token, uint8_t* flags, float* weights) noexcept nogil:
        """Pass a degree word's factor, with what those before it passed on, to the next word that is not light."""
        cdef float factor = weights[0]
        cdef Py_ssize_t i = 1
        flags[0] |= FUNCTION
        weights[0] = 1
        if not flags[0] & NEGATED:  # "not very good" is no worse than "not good"
            factor *= entry_of(self.speller, token.word).degree
        while token[i].roles & (LIGHT | NEGATION) and not token[i].roles & (ENDS_REACH | DEGREE):
            i += 1
        if not token[i].roles & ENDS_REACH:
            weights[i] = min(factor, MAX_DEGREE)

    cdef void contrast(self, const Token* token, float* weights, Py_ssize_t n_before) noexcept nogil:
        """A sentence counts more from its last "but" on, and less before."""
        cdef Py_ssize_t i = -1, end = 1
        while i >= -n_before and not token[i].roles & SENTENCE_MARK:
            weights[i] *= self.before_but
            if opens(token + i, BUT):
                break
            i -= 1
        while not token[end].roles & SENTENCE_MARK:
            if opens(token + end, BUT):
                return
            end += 1
        for i in range(end):
            weights[i] *= self.after_but

    cdef void concede(self, const Token* token, float* weights) noexcept nogil:
        cdef Py_ssize_t i = 1
        while not token[i].roles & (ENDS_CLAUSE | BUT | ALTHOUGH):
            weights[i] *= self.although_weight
            i += 1

    cdef void apply(
        self, Token* tokens, const int32_t* acting, Py_ssize_t n_acting, uint8_t* flags, float* weights
    ) noexcept nogil:
        """Apply the rules of the tokens at the rising positions `acting`, to weights that start at 1."""
        cdef Py_ssize_t i, at
        for i in range(n_acting):
            at = acting[i]
            if tokens[at].roles & POLAR_INTENSIFIER:
                self.intensify(tokens + at)
            if tokens[at].roles & NEGATION:
                self.negate(tokens + at, flags + at)
            elif tokens[at].roles & DEGREE:
                self.grade(tokens + at, flags + at, weights + at)
        for i in range(n_acting):
            at = acting[i]
            if opens(tokens + at, BUT):
                self.contrast(tokens + at, weights + at, at)
            elif opens(tokens + at, ALTHOUGH):
                self.concede(tokens + at, weights + at)


cdef void mark_clauses(const Token* tokens, Py_ssize_t n_tokens, uint8_t* flags) noexcept nogil:
    """Add NEW_CLAUSE and NEW_SENTENCE. Marks stay with the clause that they end."""
    cdef uint8_t waiting = NEW_CLAUSE | NEW_SENTENCE
    cdef Py_ssize_t i, clause_start = 0
    for i in range(n_tokens):
        if tokens[i].roles & (OPENS_CLAUSE | AND):
            if opens(tokens + i, OPENS_CLAUSE | (AND if i - clause_start >= MIN_CLAUSE else 0)):
                waiting |= NEW_CLAUSE
                clause_start = i
        if i == 0 or not tokens[i].roles & ENDS_CLAUSE:
            flags[i] |= waiting
            waiting = 0
        if tokens[i].roles & ENDS_CLAUSE:
            waiting |= NEW_CLAUSE | (NEW_SENTENCE if tokens[i].roles & SENTENCE_MARK else 0)
            clause_start = i + 1
