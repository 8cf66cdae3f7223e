"""Documents that a reader can take one by one without the GIL: texts, or tokens."""

cimport cython

from sentifast.text._normalize cimport must_retry as act_on
from sentifast.text._texts cimport TEXT_COST


cdef enum:
    TOKEN_COST = 4  # characters


@cython.final
cdef class Source:
    @property
    def offsets(self):
        """The cost before each row, and the total."""
        return self.arrays[1] * TOKEN_COST if self.texts is None else self.texts.offsets

    cdef bint must_retry(self, int status) except -1:
        """As _normalize.must_retry, with the row named in an error."""
        return act_on(status) if self.texts is None else self.texts.must_retry(status)


cdef Source of_texts(Texts texts):
    cdef Source source = Source.__new__(Source)
    source.texts, source.size, source.cost = texts, texts.size, texts.n_characters + TEXT_COST * texts.size
    return source


def of_tokens(ids, offsets, found, folded, WordTable spellings not None):
    cdef const int32_t[::1] id_view = ids, found_view = found, folded_view = folded
    cdef const int64_t[::1] ends = offsets
    cdef Source source = Source.__new__(Source)
    source.arrays, source.spellings = (ids, offsets, found, folded), spellings
    source.size, source.cost, source.n_words = len(ends) - 1, TOKEN_COST * len(ids), len(found)
    source.ends = &ends[0]
    if len(ids):
        source.ids = &id_view[0]
    if len(found):
        source.found, source.folded = &found_view[0], &folded_view[0]
    return source
