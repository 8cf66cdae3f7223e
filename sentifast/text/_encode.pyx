"""Turn documents into word ids, in parallel.

Texts are taken in batches, and each batch is cut into chunks. Threads look words up in the one shared table, which
stays still meanwhile, and keep those that it lacks in a table of the chunk's own. Only these are then added to the
shared table, in chunk order. So ids follow first appearance for any number of threads, and little work is serial.
"""

from operator import length_hint

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport calloc, free

from sentifast.text._base cimport OUT_OF_MEMORY, Buffer, reserve
from sentifast.text._normalize cimport Text, must_retry, text_of
from sentifast.text._scan cimport Scanner, close_scanner, next_spans, open_text
from sentifast.text._table cimport BATCH, Span, Table, WordTable, add, clear, find, find_all, span_of, spelling
from sentifast.text._texts cimport TEXT_COST, Texts


cdef enum:
    MIN_CHUNK = 1 << 15  # characters
    MAX_CHUNK = 1 << 19
    CHUNKS_PER_THREAD = 8

# Room for ids grows to what the rows so far suggest for all, with some to spare, within these factors.
cdef double SPARE = 1.5, MIN_GROWTH = 2, MAX_GROWTH = 32

cdef struct Chunk:
    Py_ssize_t first  # its texts within the batch
    Py_ssize_t last
    Py_ssize_t start  # where its ids go in the result
    Py_ssize_t n_ids
    Buffer ids  # int32; the i-th of its new words is ~i
    Table new_words
    Buffer new_ids  # int32; the shared id of each new word
    Scanner scanner


cdef int read_chunk(
    Chunk* chunk, const Text* texts, const Table* table, bint grow, bint punctuation, int64_t* ends
) noexcept nogil:
    cdef Span[BATCH] spans
    cdef Py_ssize_t row, n_ids = 0
    cdef int32_t* ids
    cdef int status = 0, n_spans, i
    clear(&chunk.new_words)
    for row in range(chunk.first, chunk.last):
        status |= open_text(&chunk.scanner, texts[row], punctuation)
        while not status:
            n_spans = next_spans(&chunk.scanner, spans)
            if n_spans == 0:
                break
            if not reserve(&chunk.ids, (n_ids + n_spans) * sizeof(int32_t)):
                return OUT_OF_MEMORY
            ids = <int32_t*>chunk.ids.data + n_ids
            find_all(table, spans, n_spans, ids)
            n_ids += n_spans
            for i in range(n_spans if grow else 0):
                if ids[i] < 0:
                    ids[i] = ~add(&chunk.new_words, spans[i])
                    if ids[i] >= 0:
                        return OUT_OF_MEMORY
        ends[row] = n_ids
    chunk.n_ids = n_ids
    return status


cdef int share_words(Chunk* chunk, Table* table) noexcept nogil:
    cdef Span[BATCH] spans
    cdef Py_ssize_t done = 0, size = chunk.new_words.size
    cdef int32_t* ids
    cdef int n_spans, i
    if not reserve(&chunk.new_ids, size * sizeof(int32_t)):
        return OUT_OF_MEMORY
    while done < size:
        n_spans = min(<Py_ssize_t>BATCH, size - done)
        ids = <int32_t*>chunk.new_ids.data + done
        for i in range(n_spans):
            spans[i] = spelling(&chunk.new_words, done + i)
        find_all(table, spans, n_spans, ids)
        for i in range(n_spans):
            if ids[i] < 0:
                ids[i] = add(table, spans[i])
                if ids[i] < 0:
                    return OUT_OF_MEMORY
        done += n_spans
    return 0


cdef void write_chunk(const Chunk* chunk, int32_t* result, int64_t* ends) noexcept nogil:
    cdef const int32_t* ids = <const int32_t*>chunk.ids.data
    cdef const int32_t* new_ids = <const int32_t*>chunk.new_ids.data
    cdef Py_ssize_t i
    result += chunk.start
    for i in range(chunk.n_ids):
        result[i] = new_ids[~ids[i]] if ids[i] < 0 and chunk.new_words.size else ids[i]
    for i in range(chunk.first, chunk.last):
        ends[i] += chunk.start


cdef class Encoder:
    cdef Table* table
    cdef bint grow, punctuation, has_split
    cdef int n_threads
    cdef Py_ssize_t expected_rows
    cdef Chunk* chunks
    cdef int n_chunks
    cdef list strings  # keeps the waiting texts alive, unless `column` does
    cdef Texts column
    cdef Py_ssize_t n_waiting, waiting_work, batch_work
    cdef Buffer texts, scratch
    cdef object id_array, offset_array
    cdef int32_t[::1] ids
    cdef int64_t[::1] offsets
    cdef Py_ssize_t n_ids, n_rows

    def __dealloc__(self):
        cdef int i
        for i in range(self.n_chunks):
            free(self.chunks[i].ids.data)
            free(self.chunks[i].new_ids.data)
            clear(&self.chunks[i].new_words)
            close_scanner(&self.chunks[i].scanner)
        free(self.chunks)
        free(self.texts.data)
        free(self.scratch.data)

    cdef make_room(self, Py_ssize_t n_rows, Py_ssize_t n_ids):
        """Room for this many rows and ids in all. Pages that are never written cost nothing, so guess high."""
        if self.offset_array is None or n_rows >= self.offsets.shape[0]:
            larger = np.empty(max(self.expected_rows, n_rows if n_rows == self.expected_rows else 2 * n_rows) + 1, "i8")
            larger[:self.n_rows + 1] = 0 if self.offset_array is None else self.offset_array[:self.n_rows + 1]
            self.offsets = self.offset_array = larger
        if self.id_array is None or n_ids >= self.ids.shape[0]:
            likely = SPARE * self.expected_rows / max(n_rows, 1)
            growth = 1 if n_rows == self.expected_rows else min(max(likely, MIN_GROWTH), MAX_GROWTH)
            larger = np.empty(<Py_ssize_t>(n_ids * growth) + 1, "i4")
            if self.n_ids:
                larger[:self.n_ids] = self.id_array[:self.n_ids]
            self.ids = self.id_array = larger

    cdef add_text(self, Text text):
        if not reserve(&self.texts, (self.n_waiting + 1) * sizeof(Text)):
            raise MemoryError
        (<Text*>self.texts.data)[self.n_waiting] = text
        self.n_waiting += 1
        self.has_split = True
        self.waiting_work += text.length + TEXT_COST
        if self.waiting_work >= self.batch_work:
            self.flush()
            # Early batches are small, because most of their words are new.
            self.batch_work = min(2 * self.batch_work, <Py_ssize_t>MAX_CHUNK * self.n_chunks)

    cdef int cut_chunks(self) noexcept:
        cdef const Text* texts = <const Text*>self.texts.data
        cdef Py_ssize_t share = max(<Py_ssize_t>MIN_CHUNK, self.waiting_work // self.n_chunks + 1), row = 0, work
        cdef int n_chunks = 0
        while row < self.n_waiting:
            self.chunks[n_chunks].first = row
            work = 0
            while row < self.n_waiting and work < share:
                work += texts[row].length + TEXT_COST
                row += 1
            self.chunks[n_chunks].last = row
            n_chunks += 1
        return n_chunks

    cdef flush(self):
        cdef Py_ssize_t n_rows = self.n_rows + self.n_waiting, n_ids = self.n_ids
        cdef int n_chunks = self.cut_chunks(), status, i
        cdef int n_threads = self.n_threads if n_chunks > 1 else 1
        self.make_room(n_rows, 0)
        cdef int64_t* ends = &self.offsets[0] + self.n_rows + 1
        while True:
            status = 0
            for i in prange(n_chunks, nogil=True, schedule="dynamic", num_threads=n_threads):
                status |= read_chunk(
                    self.chunks + i, <const Text*>self.texts.data, self.table, self.grow, self.punctuation, ends
                )
            if not (must_retry(status) if self.column is None else self.column.must_retry(status)):
                break
        for i in range(n_chunks):
            self.chunks[i].start = n_ids
            n_ids += self.chunks[i].n_ids
        self.make_room(n_rows, n_ids)
        cdef int32_t* result = &self.ids[0]
        with nogil:
            for i in range(n_chunks):
                status |= share_words(self.chunks + i, self.table)
            for i in prange(0 if status else n_chunks, schedule="static", num_threads=n_threads):
                write_chunk(self.chunks + i, result, ends)
        must_retry(status)
        self.n_rows, self.n_ids = n_rows, n_ids
        self.strings.clear()
        self.n_waiting = self.waiting_work = 0
        PyErr_CheckSignals()

    cdef add_tokens(self, tuple tokens):
        cdef Span span
        cdef int32_t word
        if self.n_waiting:
            self.flush()
        self.make_room(self.n_rows + 1, self.n_ids + len(tokens))
        for token in tokens:
            if not isinstance(token, str):
                raise TypeError(f"row {self.n_rows} holds the token {token!r}; tokens must be of type str")
            span = span_of(token, &self.scratch)
            if self.grow:
                word = add(self.table, span)
                if word < 0:
                    raise MemoryError
            else:
                word = find(self.table, span)
            self.ids[self.n_ids] = word
            self.n_ids += 1
        self.n_rows += 1
        self.offsets[self.n_rows] = self.n_ids
        PyErr_CheckSignals()


def encode(documents, WordTable words not None, bint grow, bint punctuation, bint split, as_tokens, int n_threads):
    """The ids of all tokens end to end, each document's offset in them, and whether any text was split.

    New words are added to `words` if `grow`, and else have the id -1. If `split`, texts go to the built-in tokenizer.
    Any other document goes through `as_tokens(document, row)`.
    """
    cdef Encoder encoder = Encoder()
    cdef Py_ssize_t row
    encoder.chunks = <Chunk*>calloc(n_threads * CHUNKS_PER_THREAD, sizeof(Chunk))
    if encoder.chunks == NULL:
        raise MemoryError
    encoder.n_chunks = n_threads * CHUNKS_PER_THREAD
    encoder.table, encoder.grow, encoder.punctuation = &words.table, grow, punctuation
    encoder.n_threads, encoder.expected_rows = n_threads, length_hint(documents)
    encoder.strings = []
    encoder.batch_work = 4 * MIN_CHUNK if grow else <Py_ssize_t>MAX_CHUNK * encoder.n_chunks
    if split and isinstance(documents, Texts):
        encoder.column = documents
        for row in range(encoder.column.size):
            encoder.add_text(encoder.column.views[row])
    else:
        for row, document in enumerate(documents):
            if split and isinstance(document, str):
                encoder.strings.append(document)
                encoder.add_text(text_of(document))
            else:
                encoder.add_tokens(tuple(document if type(document) is list else as_tokens(document, row)))
    if encoder.n_waiting or encoder.id_array is None:
        encoder.flush()
    return encoder.id_array[:encoder.n_ids], encoder.offset_array[:encoder.n_rows + 1], encoder.has_split
