"""Mix a prior's logits into a model's own, by the formula of Prior."""

from cython.parallel cimport prange

from sentifast.classifier.inference._scores cimport Coverage


cdef class Mixer:
    """The compiled part of a Prior, which has checked its arrays."""

    def __cinit__(self, prior):
        self.lengths, self.own_weights = prior.lengths, prior.own_weights
        self.mixings, self.biases = prior.mixings, prior.biases
        self.borrows = prior.mixings.any(axis=(1, 2)).view("u1")

    cdef Place place(self, double n_tokens) noexcept nogil:
        cdef Py_ssize_t last = self.lengths.shape[0] - 1, below = 0
        while below < last and self.lengths[below + 1] <= n_tokens:
            below += 1
        if below == last or n_tokens <= self.lengths[below]:
            return Place(below, below, 0)
        cdef double gap = self.lengths[below + 1] - self.lengths[below]
        return Place(below, below + 1, (n_tokens - self.lengths[below]) / gap)

    cdef bint needs_prior(self, Place place) noexcept nogil:
        return self.borrows[place.below] or self.borrows[place.above]

    cdef bytearray rows_in_need(self, Scores scores):
        """A flag for each text that the prior has a say in, or None if there is no such text."""
        cdef bytearray result = bytearray(scores.n_texts)
        cdef char* flags = result
        cdef Py_ssize_t row, n_in_need = 0
        for row in range(scores.n_texts):
            flags[row] = scores.coverage[row].is_scored and self.needs_prior(self.place(scores.coverage[row].n_tokens))
            n_in_need += flags[row]
        return result if n_in_need else None

    cdef void mix_row(self, Scores scores, Scores borrowed, Py_ssize_t row) noexcept nogil:
        cdef Coverage* coverage = scores.coverage + row
        if not coverage.is_scored:
            return
        cdef Place place = self.place(coverage.n_tokens)
        cdef Py_ssize_t below = place.below, above = place.above, n_scores = scores.n_scores, column, source
        cdef double share_above = place.share_above, share_below = 1 - share_above, logit
        cdef double own_weight = share_below * self.own_weights[below] + share_above * self.own_weights[above]
        cdef double* logits = scores.values + row * n_scores
        for column in range(n_scores):
            logits[column] *= own_weight
            logits[column] += share_below * self.biases[below, column] + share_above * self.biases[above, column]
        if not self.needs_prior(place):
            return
        for source in range(borrowed.n_scores):
            logit = borrowed.values[row * borrowed.n_scores + source]
            for column in range(n_scores):
                logits[column] += logit * share_below * self.mixings[below, source, column]
                logits[column] += logit * share_above * self.mixings[above, source, column]
        if borrowed.coverage[row].is_known:
            coverage.is_known = True
            coverage.known_share = max(coverage.known_share, borrowed.coverage[row].known_share)

    cdef mix(self, Scores scores, Scores borrowed):
        """Update `scores`. `borrowed` has the prior's scores for the rows in need, and is None if there are none."""
        cdef Py_ssize_t row
        if scores.n_threads == 1:
            for row in range(scores.n_texts):
                self.mix_row(scores, borrowed, row)
        else:
            for row in prange(scores.n_texts, nogil=True, num_threads=scores.n_threads):
                self.mix_row(scores, borrowed, row)
