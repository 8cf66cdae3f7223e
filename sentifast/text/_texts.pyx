"""A column of texts that compiled code reads where they lie, in Python's strings or in Arrow's buffers."""

import numpy as np

cimport cython
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint8_t
from libc.stdlib cimport free

from sentifast.text._base cimport INVALID_UTF8, reserve
from sentifast.text._normalize cimport UTF8
from sentifast.text._normalize cimport must_retry as act_on
from sentifast.text._normalize cimport text_of


@cython.final
@cython.collection_type("sequence")
cdef class Texts:
    """To Python, a read-only sequence of str, with '' for a missing text."""

    def __dealloc__(self):
        free(self.memory.data)

    def __reduce__(self):
        return list, (self[:],)

    def __len__(self):
        return self.size

    def __getitem__(self, index):
        if isinstance(index, slice):
            return [self[row] for row in range(self.size)[index]]
        cdef Py_ssize_t row = range(self.size)[index]
        cdef Text text = self.views[row]
        if text.width != UTF8:
            return self.owner[row]
        try:
            return PyUnicode_DecodeUTF8(<const char*>text.data, text.length, NULL) if text.length else ""
        except UnicodeDecodeError as error:
            raise ValueError(f"the text at row {row} is not valid UTF-8: {error.reason}") from None

    cdef Text* add_rows(self, Py_ssize_t n_rows) except NULL:
        """Room for more views, which the caller fills."""
        if not reserve(&self.memory, (self.size + n_rows + 1) * sizeof(Text)):
            raise MemoryError
        self.views = <Text*>self.memory.data
        self.size += n_rows
        return self.views + self.size - n_rows

    cdef bint must_retry(self, int status) except -1:
        """As _normalize.must_retry, with the row named in an error."""
        if status & INVALID_UTF8:
            for _ in self:
                pass
        return act_on(status)

    @property
    def missing(self):
        """Whether each row is a null."""
        result = np.zeros(self.size, bool)
        cdef uint8_t[::1] is_missing = result.view(np.uint8)
        cdef Py_ssize_t row
        for row in range(self.size if self.n_missing else 0):
            is_missing[row] = self.views[row].data == NULL
        return result

    @property
    def offsets(self):
        """The work before each row, and the total."""
        result = np.zeros(self.size + 1, np.int64)
        cdef int64_t[::1] ends = result
        cdef Py_ssize_t row
        for row in range(self.size):
            ends[row + 1] = ends[row] + self.views[row].length + TEXT_COST
        return result


cpdef Texts of_strings(list documents):
    """Views of a list of str, or None if it holds anything else."""
    cdef Texts texts = Texts.__new__(Texts)
    cdef list held = documents[:]  # another thread may change the caller's list
    cdef Text* view = texts.add_rows(len(held))
    texts.owner = held
    for document in held:
        if not isinstance(document, str):
            return None
        view[0] = text_of(document)
        texts.n_characters += view.length
        view += 1
    return texts
