"""What each Unicode character means to the tokenizer. The compiled code asks once for each block that it meets."""

import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

# The same numbers as in _normalize.pyx.
SEPARATOR, LETTER, MARK, UNSPACED, EMOJI, FLAG, MODIFIER, IGNORED = range(8)
MAX_BYTES = 13
MAX_PIECES = 4

DOTTED_I = "i\u0307"  # what case folding makes of the Turkish İ
APOSTROPHES = "`´‘’ʼ′"
# Scripts written without spaces: Thai and Lao, Myanmar, Khmer, kana and bopomofo, then the Han blocks.
UNSPACED_RANGES = (
    (0x0E00, 0x0EFF),
    (0x1000, 0x109F),
    (0x1780, 0x17FF),
    (0x3005, 0x312F),
    (0x31F0, 0x9FFF),
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
PUNCTUATION_BY_NAME = {"QUESTION": "?", "EXCLAMATION": "!", "COMMA": ",", "SEMICOLON": ";"}
PUNCTUATION_BY_CATEGORY = {"Pd": "-", "Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"', "Po": "."}


def _fold_letter(letter: str) -> str:
    # Korean ㅋㅋ and ㅠㅠ are kept from turning into the jamo that merge into syllables.
    plain = letter if "\u3130" <= letter <= "\u318f" else unicodedata.normalize("NFKD", letter)
    folded = unicodedata.normalize("NFD", plain.casefold()).replace(DOTTED_I, "i")
    fits = len(folded) <= MAX_PIECES and len(folded.encode()) <= MAX_BYTES
    if fits and all(unicodedata.category(piece)[0] in "LMN" for piece in folded):
        return unicodedata.normalize("NFC", folded)
    return letter


def combines(character: str) -> bool:
    """Whether it belongs to the character before: a mark, or the vowel or final of a Korean syllable."""
    return unicodedata.category(character)[0] == "M" or "\u1161" <= character <= "\u11c2"


def _separator(character: str, category: str) -> str:
    plain = unicodedata.normalize("NFKC", character)
    if plain.isascii() and category[0] in "PS":
        return plain
    if category not in PUNCTUATION_BY_CATEGORY:
        return " "
    name = unicodedata.name(character, "")
    named = (mark for word, mark in PUNCTUATION_BY_NAME.items() if word in name)
    return f" {next(named, PUNCTUATION_BY_CATEGORY[category])} "  # spaced, so that it forms no emoticon


def describe(character: str) -> tuple[int, str]:
    """A character's kind, and the text that stands for it."""
    code = ord(character)
    if 0x80 <= code < 0xA0:  # in real text these are Windows quotes and dashes, as HTML also has it
        return describe(bytes([code]).decode("cp1252", "replace"))
    category = unicodedata.category(character)
    if character in APOSTROPHES:
        return SEPARATOR, "'"
    if 0x1F3FB <= code <= 0x1F3FF or 0xE0020 <= code <= 0xE007F:  # skin tones, and the tags of regional flags
        return MODIFIER, character
    if (category == "Cf" and code != 0x200B) or 0xFE00 <= code <= 0xFE0F or 0xE0100 <= code <= 0xE01EF:
        return IGNORED, ""
    if category[0] in "LMN":
        folded = _fold_letter(character)
        if combines(folded[0]):
            return MARK, folded
        unspaced = category != "Nd" and any(low <= ord(folded[0]) <= high for low, high in UNSPACED_RANGES)
        return UNSPACED if unspaced else LETTER, folded
    if 0x1F1E6 <= code <= 0x1F1FF:
        return FLAG, character
    # The second range also covers emoji that are newer than this Python.
    if (category == "So" and 0x2190 <= code < 0xFE00) or 0x1F000 <= code <= 0x1FAFF:
        return EMOJI, character
    return SEPARATOR, _separator(character, category)


def compositions() -> Iterator[tuple[int, int, int]]:
    """Each base, mark and the character that they compose to. Korean syllables follow a formula instead."""
    yield ord(DOTTED_I[0]), ord(DOTTED_I[1]), ord("i")
    for code in chain(range(0xC0, 0x3100), range(0x10000, 0x17000)):
        parts = unicodedata.decomposition(chr(code))
        if " " in parts and parts[0] != "<" and unicodedata.is_normalized("NFC", chr(code)):
            base, mark = parts.split()
            yield int(base, 16), int(mark, 16), code


@lru_cache(maxsize=1 << 14)
def _fold_character(character: str) -> str:
    kind, text = describe(character)
    return character if kind == SEPARATOR and " " in text else text


def fold(word: str) -> str:
    """Spell a word as the tokenizer does: in lower case, with composed accents and a straight apostrophe."""
    if word.isascii():
        return word.lower().replace("`", "'")
    if not word[0].isalnum() and "\u200d" in word:  # the joiners of an emoji sequence stay
        return "\u200d".join(map(fold, word.split("\u200d")))
    return unicodedata.normalize("NFC", "".join(map(_fold_character, word)).replace(DOTTED_I, "i"))
