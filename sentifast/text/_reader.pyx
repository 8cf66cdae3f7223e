"""Read a document by a language's rules: which words are negated, and how much each counts.

Written words become tokens with roles, phrases are replaced, and then the few tokens that bear on others apply their
rules. An ordinary token meets no branch that is hard to predict.
"""

from libc.stdint cimport INT32_MAX, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memmove, memset

from sentifast.text._base cimport OUT_OF_MEMORY, lowest_bit, reserve
from sentifast.text._phrases cimport Rewrite, add_phrase, close_phrases, longest_phrase, may_start, open_phrases
from sentifast.text._respell cimport token_of
from sentifast.text._roles cimport PUNCTUATION, SENTENCE_MARK
from sentifast.text._rules cimport ACTS
from sentifast.text._scan cimport close_scanner, next_spans, open_text
from sentifast.text._source cimport of_texts
from sentifast.text._table cimport BATCH, Span, find_all, spelling
from sentifast.text._texts cimport Texts, of_strings

cdef Token END = Token(-1, 0, SENTENCE_MARK | PUNCTUATION)
cdef Span NO_SPELLING = Span(<const uint8_t*>b"", 0)


cdef class Reader:
    """The compiled part of sentifast.text.Reader. It never changes, so threads can share it."""

    def __init__(self, language, binding, bint punctuation):
        cdef const int32_t[::1] stand_ins = binding.stand_ins
        if self.speller is not None:
            raise TypeError("a reader is bound only once")
        self.speller, self.punctuation = binding.speller, punctuation
        self.stand_ins, self.stand_in_array = &stand_ins[0], binding.stand_ins
        self.rules = Rules(language, self.speller)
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
        document.size = document.n_words = 0
        cdef int status
        if source.texts is None:
            status = spell_ids(self, source, row, document)
        else:
            status = spell_text(self, source, row, document)
        if status == 0 and document.size:
            if document.counts_words:
                document.n_words = count_words(document)
            replace_phrases(self, document)
            status = interpret(self, document)
        if status:
            document.size = 0
        return status


cdef int spell_text(Reader reader, Source source, Py_ssize_t row, Document* document) noexcept nogil:
    cdef Span[BATCH] spans
    cdef int32_t[BATCH] ids
    cdef int status = open_text(&document.scanner, source.texts.views[row], reader.punctuation), n_spans
    cdef int32_t n_written = 0
    while status == 0:
        n_spans = next_spans(&document.scanner, spans)
        if n_spans == 0:
            break
        find_all(&reader.speller.words.table, spans, n_spans, ids)
        document.size = reader.speller.add_words(&document.tokens, document.size, ids, spans, n_spans, n_written)
        n_written += n_spans
        if document.size < 0:
            return OUT_OF_MEMORY
    return status


cdef int spell_ids(Reader reader, Source source, Py_ssize_t row, Document* document) noexcept nogil:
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
        document.size = reader.speller.add_words(&document.tokens, document.size, ids, spans, n_ids, start - first)
        start += n_ids
        if document.size < 0:
            return OUT_OF_MEMORY
    return 0


cdef Py_ssize_t rewrite(Reader reader, Token* tokens, Py_ssize_t start, Py_ssize_t* end) noexcept nogil:
    """If a phrase starts here, write its plain words over its last tokens. Returns their start, and sets `end`."""
    cdef Rewrite found
    cdef Py_ssize_t length, i, _
    cdef int32_t first_origin, last_origin, word
    for _ in range(2):  # a spelling such as "ca n't", and then an idiom
        length = longest_phrase(&reader.phrases, tokens + start, &found)
        if length == 0:
            break
        end[0] = start + length
        first_origin, last_origin = tokens[start].origin, tokens[end[0] - 1].origin
        start = end[0] - found.n_pieces
        for i in range(found.n_pieces):
            word = reader.speller.pieces[found.first_piece + i]
            tokens[start + i] = token_of(reader.speller, word, min(first_origin + i, last_origin))
        if not found.is_spelling:
            break
    return start


cdef void replace_phrases(Reader reader, Document* document) noexcept nogil:
    cdef Token* tokens = <Token*>document.tokens.data
    cdef const uint8_t* pairs = reader.phrases.pairs
    cdef int shift = reader.phrases.shift
    cdef Py_ssize_t n_tokens = document.size, i, start, end = 0
    cdef Py_ssize_t moved = 0, n_dropped = 0  # the tokens before `moved` have closed up over those that were dropped
    tokens[n_tokens] = END
    for i in range(n_tokens):
        if may_start(pairs, shift, tokens + i) and i >= end:
            start = rewrite(reader, tokens, i, &end)
            if start > i:
                memmove(tokens + moved - n_dropped, tokens + moved, (i - moved) * sizeof(Token))
                moved, n_dropped = start, n_dropped + start - i
    if n_dropped:
        memmove(tokens + moved - n_dropped, tokens + moved, (n_tokens + 1 - moved) * sizeof(Token))
    document.size -= n_dropped


cdef Py_ssize_t count_words(const Document* document) noexcept nogil:
    cdef const Token* tokens = <const Token*>document.tokens.data
    cdef Py_ssize_t n_words = tokens[document.size - 1].origin + 1, i
    for i in range(document.size):
        n_words -= tokens[i].roles & PUNCTUATION != 0
    return n_words


cdef inline int32_t reported(int32_t word, int32_t n_known, const int32_t* stand_ins) noexcept nogil:
    cdef int32_t stand_in = stand_ins[max(word - n_known, 0)]
    return word if word < n_known else stand_in


cdef int interpret(Reader reader, Document* document) noexcept nogil:
    cdef Py_ssize_t size = document.size, n_acting = 0, block, i
    cdef Py_ssize_t token_bytes = 2 * sizeof(int32_t) + sizeof(float) + sizeof(uint8_t)
    if size > INT32_MAX or not reserve(&document.results, size * token_bytes):
        return OUT_OF_MEMORY
    cdef Token* tokens = <Token*>document.tokens.data
    cdef int32_t* ids = <int32_t*>document.results.data
    cdef int32_t* acting = ids + size
    cdef float* weights = <float*>(acting + size)
    cdef uint8_t* flags = <uint8_t*>(weights + size)
    cdef const int32_t* stand_ins = reader.stand_ins
    cdef int32_t n_known = reader.speller.n_known
    cdef uint32_t roles
    cdef uint64_t acts
    for block in range(0, size, 64):
        acts = 0  # a bit for each token: a store to a place that depends on the roles would hold up the next loads
        for i in range(block, min(block + 64, size)):
            roles = tokens[i].roles
            ids[i] = reported(tokens[i].word, n_known, stand_ins)
            flags[i], weights[i] = MARK * (roles & PUNCTUATION != 0), 1
            acts |= <uint64_t>(roles & ACTS != 0) << (i & 63)
        while acts:
            acting[n_acting] = block + lowest_bit(acts)
            n_acting += 1
            acts &= acts - 1
    reader.rules.apply(tokens, acting, n_acting, flags, weights)
    for i in range(n_acting):  # a polar intensifier may have become another word
        ids[acting[i]] = reported(tokens[acting[i]].word, n_known, stand_ins)
    document.ids, document.flags, document.weights = ids, flags, weights
    return 0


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
