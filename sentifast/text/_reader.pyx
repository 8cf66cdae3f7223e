"""Read a document by a language's rules: which words are negated, how much each counts, and where clauses start.

A first pass turns the written words into tokens with roles. A second replaces phrases and follows the roles. Most
tokens have no role, and pass through each with one predictable branch.
"""

from libc.stdint cimport int64_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memset

from sentifast.text._base cimport OUT_OF_MEMORY, reserve
from sentifast.text._phrases cimport Rewrite, add_phrase, close_phrases, longest_phrase, may_start, open_phrases
from sentifast.text._respell cimport token_of
from sentifast.text._roles cimport (
    ADJECTIVE,
    AFFIRMING,
    ALTHOUGH,
    AND,
    BUT,
    CLAUSE_MARK,
    CLAUSE_WORD,
    DEGREE,
    INFLECTED,
    LIGHT,
    NEGATION,
    PICTURE,
    POLAR_INTENSIFIER,
    PUNCTUATION,
    SENTENCE_MARK,
    STOP_WORD,
)
from sentifast.text._scan cimport close_scanner, next_spans, open_text
from sentifast.text._source cimport of_texts
from sentifast.text._table cimport BATCH, Span, find_all, spelling
from sentifast.text._texts cimport Texts, of_strings


cdef enum:
    OPENS_CLAUSE = BUT | ALTHOUGH | CLAUSE_WORD
    ENDS_CLAUSE = CLAUSE_MARK | SENTENCE_MARK
    ENDS_NEGATION = OPENS_CLAUSE | ENDS_CLAUSE | AND | PICTURE
    ACTS = ENDS_NEGATION | NEGATION | DEGREE | POLAR_INTENSIFIER | PUNCTUATION

cdef enum:
    MIN_CLAUSE = 3  # tokens before an "and" that opens a clause; fewer are a list, as in "the food and wine"

cdef float MAX_DEGREE = 3  # however many degree words stand in a row
cdef Token END = Token(-1, 0, SENTENCE_MARK | PUNCTUATION)
cdef Span NO_SPELLING = Span(<const uint8_t*>b"", 0)


cdef inline void scale(Document* document, Py_ssize_t first, float factor) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(first, document.size):
        document.weights[i] *= factor


cdef bint lay_out(Document* document, Py_ssize_t size) noexcept nogil:
    if not reserve(&document.results, size * (2 * sizeof(int32_t) + sizeof(float) + sizeof(uint8_t)) + 1):
        return False
    document.ids = <int32_t*>document.results.data
    document.origins = document.ids + size
    document.weights = <float*>(document.origins + size)
    document.flags = <uint8_t*>(document.weights + size)
    return True


cdef class Reader:
    """The compiled part of sentifast.text.Reader. It never changes, so threads can share it."""

    def __init__(self, language, binding, bint punctuation):
        cdef const int32_t[::1] stand_ins = binding.stand_ins
        if self.speller is not None:
            raise TypeError("a reader is bound only once")
        self.speller, self.punctuation = binding.speller, punctuation
        self.stand_ins, self.stand_in_array = &stand_ins[0], binding.stand_ins
        self.negation_reach, self.although_weight = language.negation_reach, language.although_weight
        self.before_but, self.after_but = language.before_but, language.after_but
        self.participle_endings = WordTable(language.participle_endings)
        learn_phrases(self, binding.phrases.ids, binding.phrases.offsets, binding.rewrites)

    def __dealloc__(self):
        close_phrases(&self.phrases)

    cpdef Source source(self, documents, tokenizer=None, n_threads=None):
        """Documents of any kind, ready for read_row."""
        cdef Texts texts = of_strings(documents) if tokenizer is None and type(documents) is list else None
        if texts is not None:
            return of_texts(texts)
        prepared = self._prepare(documents, tokenizer, n_threads)
        return of_texts(prepared) if isinstance(prepared, Texts) else prepared

    cdef int read_row(self, Source source, Py_ssize_t row, Document* document) noexcept nogil:
        """Fill `document`, which is left empty if this returns flags for `source.must_retry`."""
        cdef int status
        document.size = 0
        if source.texts is None:
            status = self.spell_ids(source, row, document)
        else:
            status = self.spell_text(source, row, document)
        if status == 0:
            status = self.read_tokens(document)
        if status:
            document.size = 0
        return status

    cdef int spell_text(self, Source source, Py_ssize_t row, Document* document) noexcept nogil:
        cdef Span[BATCH] spans
        cdef int32_t[BATCH] ids
        cdef int status = open_text(&document.scanner, source.texts.views[row], self.punctuation), n_spans
        cdef int32_t n_written = 0
        while status == 0:
            n_spans = next_spans(&document.scanner, spans)
            if n_spans == 0:
                break
            find_all(&self.speller.words.table, spans, n_spans, ids)
            document.size = self.speller.add_words(&document.tokens, document.size, ids, spans, n_spans, n_written)
            n_written += n_spans
            if document.size < 0:
                return OUT_OF_MEMORY
        return status

    cdef int spell_ids(self, Source source, Py_ssize_t row, Document* document) noexcept nogil:
        cdef Span[BATCH] spans
        cdef int32_t[BATCH] ids
        cdef Py_ssize_t first = source.ends[row], start = first
        cdef uint32_t word
        cdef int n_ids, i
        while start < source.ends[row + 1]:
            n_ids = min(<Py_ssize_t>BATCH, source.ends[row + 1] - start)
            for i in range(n_ids):
                word = source.ids[start + i]
                if word >= source.n_words:
                    ids[i], spans[i] = -1, NO_SPELLING
                    continue
                ids[i] = source.found[word]
                if ids[i] < 0:
                    spans[i] = spelling(&source.spellings.table, source.folded[word])
            document.size = self.speller.add_words(&document.tokens, document.size, ids, spans, n_ids, start - first)
            start += n_ids
            if document.size < 0:
                return OUT_OF_MEMORY
        return 0

    cdef int read_tokens(self, Document* document) noexcept nogil:
        cdef Py_ssize_t n_tokens = document.size, i = 0, n = 0, rewritten_to = 0, n_words = 0
        document.n_words = 0
        if n_tokens == 0:
            return 0
        if not lay_out(document, n_tokens):
            return OUT_OF_MEMORY
        cdef Token* tokens = <Token*>document.tokens.data
        cdef Position position = Position(0, 1, 1, NEW_CLAUSE | NEW_SENTENCE, False, 0, 0)
        cdef const uint8_t* pairs = self.phrases.pairs
        cdef int shift = self.phrases.shift
        cdef int32_t word, n_known = self.speller.n_known, last_origin = -1
        cdef int32_t* ids = document.ids
        cdef int32_t* origins = document.origins
        cdef float* weights = document.weights
        cdef uint8_t* flags = document.flags
        cdef bint is_calm = False  # nothing is waiting for the next token
        tokens[n_tokens] = END
        for i in range(n_tokens):
            n_words += (tokens[i].roles & PUNCTUATION == 0) & (tokens[i].origin != last_origin)
            last_origin = tokens[i].origin
        i = 0
        while i < n_tokens:
            if may_start(pairs, shift, tokens + i) and i >= rewritten_to:
                i = self.rewrite(tokens, i, &rewritten_to)
            if is_calm and not tokens[i].roles & ACTS:
                word, flags[n], weights[n] = tokens[i].word, position.starts, position.clause_weight
                position.starts = 0
            else:
                document.size = n
                word = self.interpret(tokens + i, &position, document)
                is_calm = position.reach == 0 and position.degree == 1
            ids[n] = word if word < n_known else self.stand_ins[word - n_known]
            origins[n] = tokens[i].origin
            n += 1
            i += 1
        document.size, document.n_words = n, n_words
        if position.after_but:
            scale(document, position.part_start, self.after_but)
        return 0

    cdef Py_ssize_t rewrite(self, Token* tokens, Py_ssize_t start, Py_ssize_t* end) noexcept nogil:
        """If a phrase starts here, write its plain words over its last tokens. Returns their start, and sets `end`."""
        cdef Rewrite found
        cdef Py_ssize_t length, i, _
        cdef int32_t first_origin, last_origin, word
        for _ in range(2):  # a spelling such as "ca n't", and then an idiom
            length = longest_phrase(&self.phrases, tokens + start, &found)
            if length == 0:
                break
            end[0] = start + length
            first_origin, last_origin = tokens[start].origin, tokens[end[0] - 1].origin
            start = end[0] - found.n_pieces
            for i in range(found.n_pieces):
                word = self.speller.pieces[found.first_piece + i]
                tokens[start + i] = token_of(self.speller, word, min(first_origin + i, last_origin))
            if not found.is_spelling:
                break
        return start

    cdef bint is_adjective(self, Token token) noexcept nogil:
        """A guess, for the word after a polar intensifier: any known word but a function word or a participle."""
        cdef Span word, ending
        cdef Py_ssize_t i
        if token.roles & ADJECTIVE:
            return True
        if token.word < 0 or token.roles & (ACTS | LIGHT | STOP_WORD | INFLECTED):
            return False
        word = spelling(&self.speller.words.table, token.word)
        for i in range(self.participle_endings.table.size):
            ending = spelling(&self.participle_endings.table, i)
            if ending.length <= word.length:
                if memcmp(word.start + word.length - ending.length, ending.start, ending.length) == 0:
                    return False
        return True

    cdef int32_t interpret(self, const Token* token, Position* position, Document* document) noexcept nogil:
        """Write the flags and weight of the document's next token, move `position` past it, and return its word."""
        cdef Py_ssize_t n = document.size
        cdef int32_t word = token.word
        cdef uint32_t roles = token.roles, next_roles = token[1].roles
        cdef uint8_t flags = MARK if roles & PUNCTUATION else 0
        if roles & POLAR_INTENSIFIER and self.is_adjective(token[1]):
            word = self.speller.entries[self.speller.entry_of_word[word]].plain
            roles = token_of(self.speller, word, 0).roles

        if roles & ENDS_NEGATION:
            position.reach, position.degree = 0, 1
        if roles & (BUT | ENDS_CLAUSE):
            position.clause_weight = 1
        if not next_roles & SENTENCE_MARK:  # at the end, as in "the best yet", these words open nothing
            if roles & BUT:
                scale(document, position.part_start, self.before_but)
                position.part_start, position.after_but = n, True
            if roles & ALTHOUGH:
                position.clause_weight = self.although_weight
            if roles & OPENS_CLAUSE or (roles & AND and n - position.clause_start >= MIN_CLAUSE):
                position.starts |= NEW_CLAUSE
                position.clause_start = n
        if n == 0 or not roles & ENDS_CLAUSE:  # marks stay with the clause that they end
            flags |= position.starts
            position.starts = 0

        document.weights[n] = position.clause_weight
        if position.reach:
            flags |= NEGATED
            position.reach -= not roles & (LIGHT | DEGREE)
        if roles & NEGATION:
            flags |= FUNCTION
            if not next_roles & AFFIRMING:
                position.reach = self.negation_reach
        elif roles & DEGREE:
            flags |= FUNCTION
            if not flags & NEGATED:  # "not very good" is no worse than "not good"
                position.degree *= self.speller.entries[self.speller.entry_of_word[word]].degree
                position.degree = min(position.degree, MAX_DEGREE)
        elif not roles & LIGHT:
            document.weights[n] *= position.degree
            position.degree = 1
        document.flags[n] = flags

        if roles & ENDS_CLAUSE:
            position.starts |= NEW_CLAUSE
            position.clause_start = n + 1
        if roles & SENTENCE_MARK:
            if position.after_but:
                scale(document, position.part_start, self.after_but)
            position.starts |= NEW_SENTENCE
            position.part_start, position.after_but = n + 1, False
        return word


cdef learn_phrases(Reader reader, const int32_t[::1] ids, const int64_t[::1] offsets, const Rewrite[::1] rewrites):
    """Phrases are spelt as texts are, so that "can't stand" also matches "cannot stand"."""
    cdef Buffer tokens = Buffer(NULL, 0)
    cdef Py_ssize_t phrase, length
    open_phrases(&reader.phrases, rewrites.shape[0])
    try:
        for phrase in range(rewrites.shape[0]):
            length = offsets[phrase + 1] - offsets[phrase]
            if length < 2 or rewrites[phrase].n_pieces == 0:
                continue
            length = reader.speller.add_words(&tokens, 0, &ids[offsets[phrase]], NULL, length, 0)
            if length < 0:
                raise MemoryError
            if length < rewrites[phrase].n_pieces:
                words = " ".join([reader.speller.words[word] for word in ids[offsets[phrase]:offsets[phrase + 1]]])
                raise ValueError(f"the idiom {words!r} is replaced by more words than it has")
            add_phrase(&reader.phrases, <Token*>tokens.data, length, rewrites[phrase])
    finally:
        free(tokens.data)


cdef void close_document(Document* document) noexcept nogil:
    free(document.results.data)
    free(document.tokens.data)
    close_scanner(&document.scanner)
    memset(document, 0, sizeof(Document))
