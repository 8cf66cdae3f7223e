"""English words that reverse what follows them, spelt as the tokenizer spells them."""

_WORDS = "no not never none nobody nothing nowhere neither nor cannot without hardly scarcely barely rarely seldom n't"
_STEMS = "ai are ca could did do does had has have is might must need ought sha should was were wo would"

NEGATIONS = frozenset(_WORDS.split()) | {stem + ending for stem in _STEMS.split() for ending in ("n't", "nt")}
