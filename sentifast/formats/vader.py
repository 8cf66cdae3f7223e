"""VADER's lexicon file: a word, a tab and a valence from -4 to 4, with no header."""

from collections.abc import Iterator, Mapping

from sentifast.runtime import StrPath
from sentifast.tables import text_lines
from sentifast.tables.cells import number

SCALE = 4.0
# VADER lets a word negate or grade its neighbours only while that word is absent from its lexicon.
_NEGATIONS = """
    aint arent cannot cant couldnt darent despite didnt doesnt dont hadnt hasnt havent isnt least mightnt mustnt neednt
    neither never none nope nor not nothing nowhere oughtnt rarely seldom shant shouldnt uh-uh uhuh wasnt werent without
    wont wouldnt
"""
_DEGREE_WORDS = """
    absolutely almost amazingly awfully barely completely considerable considerably decidedly deeply effing enormous
    enormously entirely especially exceptional exceptionally extreme extremely fabulously flippin flipping frackin
    fracking frickin fricking friggin frigging fuckin fucking fuggin fugging fully greatly hardly hella highly hugely
    incredible incredibly intensely kind-of kinda kindof less little major majorly marginal marginally more most
    occasional occasionally particularly partly purely quite really remarkably scarce scarcely slight slightly so
    somewhat sort-of sorta sortof substantially thoroughly total totally tremendous tremendously uber unbelievably
    unusually utter utterly very
"""
_RULE_WORDS = frozenset(["but", *_NEGATIONS.split(), *_DEGREE_WORDS.split()])


def vader_lines(polarities: Mapping[str, float]) -> Iterator[str]:
    """The entries that VADER can use: single words that it has no rule for, in lower case, as it looks them up."""
    entries: dict[str, float] = {}
    for word, polarity in polarities.items():
        entries.setdefault(word.lower(), polarities.get(word.lower(), polarity))
    for word, polarity in entries.items():
        if word.split() == [word] and word not in _RULE_WORDS and "n't" not in word:
            yield f"{word}\t{SCALE * float(polarity)}\n"


def vader_rows(path: StrPath, encoding: str) -> Iterator[tuple[int, str, float]]:
    """Each line's number, word and valence."""
    for line_number, line in enumerate(text_lines(path, encoding), 1):
        if not line.strip():
            continue
        word, _, rest = line.partition("\t")
        try:
            valence = number(rest.partition("\t")[0])
            if not word.strip() or valence is None or abs(valence) > SCALE:
                raise ValueError(f"expected a word, a tab and a number from -4 to 4, not {line.rstrip()[:80]!r}")
        except ValueError as error:
            raise ValueError(f"{path}, line {line_number}: {error}") from None
        yield line_number, word.strip(), valence
