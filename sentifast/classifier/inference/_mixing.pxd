from sentifast.classifier.inference._scores cimport Scores


cdef struct Place:  # where a text's length falls among the knots
    Py_ssize_t below, above
    double share_above


cdef class Mixer:
    cdef const double[::1] lengths, own_weights
    cdef const double[:, :, ::1] mixings
    cdef const double[:, ::1] biases
    cdef const unsigned char[::1] borrows

    cdef Place place(self, double n_tokens) noexcept nogil
    cdef bint needs_prior(self, Place place) noexcept nogil
    cdef bytearray rows_in_need(self, Scores scores)
    cdef void mix_row(self, Scores scores, Scores borrowed, Py_ssize_t row) noexcept nogil
    cdef mix(self, Scores scores, Scores borrowed)
