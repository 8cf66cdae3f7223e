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
APOSTROPHES = "`´‘’‛ʼ′＇｀"
# Emoji that Unicode files as letters, mathematics or punctuation.
STRAY_EMOJI = "ℹ↔⤴⤵◻◼◽◾〰〽"
# Letters that compose with the one before: Korean vowels and finals, and two vowel signs of Kirat Rai.
COMBINING_LETTERS = ((0x1161, 0x11C2), (0x16D67, 0x16D68))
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
SKIN_TONES = (0x1F3FB, 0x1F3FF)
FLAG_LETTERS = (0x1F1E6, 0x1F1FF)
FLAG_TAGS = (0xE0020, 0xE007F)
SYMBOLS = (0x2190, 0xFDFF)
PICTOGRAPHS = (0x1F000, 0x1FAFF)  # also the emoji that are newer than this Python
VARIATION_SELECTORS = ((0xFE00, 0xFE0F), (0xE0100, 0xE01EF))
ZERO_WIDTH_SPACE = 0x200B
PUNCTUATION_BY_NAME = {"QUESTION": "?", "EXCLAMATION": "!", "COMMA": ",", "SEMICOLON": ";"}
PUNCTUATION_BY_CATEGORY = {"Pd": "-", "Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"', "Po": "."}


def _within(code: int, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= code <= high for low, high in ranges)


def _fold_letter(letter: str) -> str:
    # Korean ㅋㅋ and ㅠㅠ are kept from turning into the jamo that merge into syllables.
    plain = letter if "\u3130" <= letter <= "\u318f" else unicodedata.normalize("NFKD", letter)
    folded = unicodedata.normalize("NFD", plain.casefold()).replace(DOTTED_I, "i")
    fits = len(folded) <= MAX_PIECES and len(folded.encode()) <= MAX_BYTES
    if fits and all(unicodedata.category(piece)[0] in "LMN" for piece in folded):
        return unicodedata.normalize("NFC", folded)
    return letter


def combines(character: str) -> bool:
    """Whether it belongs to the character before."""
    return unicodedata.category(character)[0] == "M" or _within(ord(character), COMBINING_LETTERS)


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
    if character in STRAY_EMOJI:
        return EMOJI, character
    if _within(code, (SKIN_TONES, FLAG_TAGS)):
        return MODIFIER, character
    if (category == "Cf" and code != ZERO_WIDTH_SPACE) or _within(code, VARIATION_SELECTORS):
        return IGNORED, ""
    if category[0] in "LMN":
        folded = _fold_letter(character)
        if combines(folded[0]):
            return MARK, folded
        unspaced = category != "Nd" and _within(ord(folded[0]), UNSPACED_RANGES)
        return UNSPACED if unspaced else LETTER, folded
    if _within(code, (FLAG_LETTERS,)):
        return FLAG, character
    if (category == "So" and _within(code, (SYMBOLS,))) or _within(code, (PICTOGRAPHS,)):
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


def is_picture(token: str) -> bool:
    """Whether a token is an emoji or an emoticon."""
    if token.isascii():
        return len(token) > 1 and (token[0] in ":;=^" or token[1] == "_" or token in ("<3", "</3"))
    return _within(ord(token[0]), (PICTOGRAPHS,)) or unicodedata.category(token[0]) == "So"


def without_skin_tone(emoji: str) -> str:
    return "".join(character for character in emoji if not _within(ord(character), (SKIN_TONES,)))
