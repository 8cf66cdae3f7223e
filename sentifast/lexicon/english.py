"""English function words and word formation: the defaults of the graph builders and of scoring."""

import re
from collections.abc import Iterator

from sentifast.text import NEGATIONS


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The 14 seeds of Turney and Littman (2003), which the spin model's paper also uses.
POSITIVE_SEEDS = _words("good nice excellent positive fortunate correct superior")
NEGATIVE_SEEDS = _words("bad nasty poor negative unfortunate wrong inferior")

AND_WORDS = ("and",)
BUT_WORDS = ("but", "yet")
# These may stand between a conjunction and the word that it joins: "short but very sweet".
FILLERS = _words("a an also even just more most often pretty quite rather really so somewhat still too very")

# A negation before one of these reverses nothing: "not only good", "no doubt good".
AFFIRMING = ("only", "just", "merely", "doubt")

# In a definition these reverse what follows and are themselves unfavourable: "lacking grace".
PRIVATIVES = _words(
    "absence deficient deprive deprived devoid fail failing fails failure inability incapable lack lacked lacking "
    "lacks lose losing loss unable"
)
GLOSS_NEGATIONS = NEGATIONS | {*PRIVATIVES, "non", "free from", "free of", "freed from", "freedom from"}
# And these reverse it less surely: "relieve pain".
REVERSERS = _words(
    "against avoid avoiding destroy less little prevent preventing prevents protect protection protects reduce "
    "reduces reducing refusal refuse relieve relieves relieving removal remove removing resistant rid stop"
)
STOP_WORDS = _words(
    "a an and any are as at be being but by can do does especially for from had has have having he his i in into is "
    "it its of on one or s so some someone something than that the to used usually was were which who with"
)

# (ending, what it replaces, part of speech of the base form)
INFLECTIONS = (
    *(("s", "", "n"), ("s", "", "v"), ("ies", "y", "n"), ("ies", "y", "v"), ("es", "", "n"), ("es", "", "v")),
    *(("ed", "e", "v"), ("ed", "", "v"), ("ied", "y", "v"), ("ing", "e", "v"), ("ing", "", "v"), ("'s", "", "n")),
    *(("er", "e", "a"), ("er", "", "a"), ("ier", "y", "a"), ("est", "e", "a"), ("est", "", "a"), ("iest", "y", "a")),
)
_ENDINGS = tuple({ending for ending, _, _ in INFLECTIONS})
# (suffix, what it replaces)
SUFFIXES = (
    *(("iness", "y"), ("ness", ""), ("ily", "y"), ("ly", ""), ("bly", "ble"), ("ally", "")),
    *(("ful", ""), ("ment", ""), ("ous", ""), ("ish", "")),
)
# Less reliable, so used only where no dictionary lists the derivations and antonyms.
DERIVING_SUFFIXES = (
    *(("ion", ""), ("ion", "e"), ("ation", "e"), ("ation", ""), ("ive", ""), ("ive", "e"), ("ity", ""), ("ity", "e")),
    *(("ence", "ent"), ("ance", "ant"), ("able", ""), ("able", "e"), ("y", ""), ("al", ""), ("ic", ""), ("ic", "y")),
    ("ism", "ist"),
)
LATIN_PREFIXES = ("in", "im", "ir")
NEGATING_SUFFIXES = (("less", ""),)
NEGATING_PREFIXES = ("un", "dis", "non", "mis")
MIN_STEM = 3


_DOUBLING_STEM = re.compile("[^aeiouy]*[aeiou][^aeiouwxy]")


def _keeps_its_spelling(base: str, ending: str) -> bool:
    """Whether an ending that starts with a vowel joins `base` as it is: "wines" and "wined" are not from "win"."""
    if ending == "es":
        return base.endswith(("s", "x", "z", "ch", "sh", "o"))
    return not _DOUBLING_STEM.fullmatch(base)


def base_forms(word: str) -> Iterator[tuple[str, str]]:
    """What a word may be a regular inflection of, likeliest first, each with its part of speech."""
    if not word.endswith(_ENDINGS) or word.endswith("ss"):
        return
    for ending, replaced, part in INFLECTIONS:
        if word.endswith(ending) and len(base := word[: -len(ending)] + replaced) >= MIN_STEM:
            if replaced or ending[0] not in "ei" or _keeps_its_spelling(base, ending):
                yield base, part
            if not replaced and ending[-1] != "s" and base[-1] == base[-2]:
                yield base[:-1], part
