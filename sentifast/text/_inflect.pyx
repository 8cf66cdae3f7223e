"""Undo regular inflections: "stunning" may be a form of "stun"."""

cimport cython
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy


cdef enum:
    MIN_STEM = 3

cdef enum:
    AS_IT_IS  # no demand
    SINGLE  # it is not a word that would have doubled its consonant: "wined" is not from "win"
    DOUBLED  # it has doubled it, as in "winning"
    NOT_REPEATED  # it does not end in the ending: "boss" is not from "bos"


cdef bint would_double(const uint8_t* base, int length) noexcept nogil:
    """Whether a word is one syllable that ends in a short vowel and a consonant."""
    cdef int i
    for i in range(length - 2):
        if base[i] in b"aeiouy":
            return False
    return base[length - 2] in b"aeiou" and base[length - 1] not in b"aeiouwxy"


cdef inline bint has_ending(const uint8_t* place, const Rule* rule) noexcept nogil:
    cdef int i
    for i in range(rule.ending_length):
        if place[i] != rule.ending[i]:
            return False
    return True


@cython.final
cdef class Inflections:
    def __cinit__(self, inflections, bint doubles_consonants):
        self.parts = []
        self.rules = <Rule*>calloc(2 * len(inflections) + 1, sizeof(Rule))
        if self.rules == NULL:
            raise MemoryError
        for ending, replaced, part in inflections:
            if replaced or not doubles_consonants:
                self.add_rule(ending.encode(), replaced.encode(), part, AS_IT_IS)
            elif ending[0] in "aeiou":
                self.add_rule(ending.encode(), b"", part, SINGLE)
                self.add_rule(ending.encode(), b"", part, DOUBLED)
            else:
                self.add_rule(ending.encode(), b"", part, NOT_REPEATED)

    def __dealloc__(self):
        free(self.rules)

    cdef add_rule(self, bytes ending, bytes replaced, str part, int spelling):
        if not ending or max(len(ending), len(replaced)) > MAX_ENDING:
            raise ValueError(f"an inflection's ending must have 1 to {MAX_ENDING} bytes, unlike {ending.decode()!r}")
        cdef Rule* rule = self.rules + self.size
        rule.ending_length, rule.replaced_length, rule.spelling = len(ending), len(replaced), spelling
        memcpy(rule.ending, <const char*>ending, len(ending))
        memcpy(rule.replaced, <const char*>replaced, len(replaced))
        for before in range(256) if len(ending) == 1 else ending[len(ending) - 2:len(ending) - 1]:
            self.ends_a_rule[ending[len(ending) - 1]][before] = True
        rule.last_byte = ending[len(ending) - 1]
        if self.end_rule[rule.last_byte] == 0:
            self.first_rule[rule.last_byte] = self.size
        self.end_rule[rule.last_byte] = self.size + 1
        self.parts.append(part)
        self.size += 1

    cdef int next_base(self, Span word, int* rule, uint8_t* base) noexcept nogil:
        """Write the next base form, from `rule` on, and move past its rule. Returns its length, or 0 at the end."""
        cdef const Rule* current
        cdef int number, stem, length
        if not MIN_STEM <= word.length <= MAX_INFLECTED:
            return 0
        cdef uint8_t last_byte = word.start[word.length - 1]
        for number in range(max(rule[0], self.first_rule[last_byte]), self.end_rule[last_byte]):
            current, rule[0] = self.rules + number, number + 1
            if current.last_byte != last_byte:
                continue
            stem = word.length - current.ending_length
            length = stem + current.replaced_length
            if stem < 0 or length < MIN_STEM or not has_ending(word.start + stem, current):
                continue
            memcpy(base, word.start, stem)
            memcpy(base + stem, current.replaced, MAX_ENDING)
            if current.spelling == DOUBLED:
                if base[length - 1] == base[length - 2] and base[length - 1] < 128:
                    return length - 1
            elif current.spelling == SINGLE:
                if not would_double(base, length):
                    return length
            elif current.spelling == AS_IT_IS or base[length - 1] != current.ending[0]:
                return length
        return 0

    def base_forms(self, str word not None):
        cdef bytes utf8 = word.encode("utf-8", "surrogatepass")
        cdef Span span = Span(utf8, len(utf8))
        cdef uint8_t[BASE_ROOM] base
        cdef int rule = 0, length = self.next_base(span, &rule, base)
        forms = []
        while length:
            forms.append((base[:length].decode("utf-8", "surrogatepass"), self.parts[rule - 1]))
            length = self.next_base(span, &rule, base)
        return forms
