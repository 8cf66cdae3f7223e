import html
import random
import re
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sentifast.text import NEGATIONS, encode, fold, tokenize

CASES = {
    "Great, GREAT film!! Why?": "great great film ! ! why ?",
    "don't Don’t don`t don\x92t don&#39;t 'quoted' dogs'": "don't don't don't don't don't quoted dogs",
    "well-made _so_ good...really": "well made so good really",
    "10/10, 3.5 of 1,000. 2. 3": "10/10 3.5 of 1,000 2 3",
    ":) :-( ;) :D :-P =) :'( :/ :))) :DDD ^_^ -_- ^^ good:)": ":) :-( ;) :d :-p =) :'( :/ :) :d ^_^ -_- ^^ good :)",
    "note:Don cast:(the twins) by:D.W. at 3:30 c:/temp": "note don cast the twins by d w at 3 30 c temp",
    "bad :(. so:P": "bad :( so :p",
    "one<br /><br/>two<P>three</p><a href='x y'>four</a><!-- a > b -->five": "one two three four five",
    "<input disabled type='text'>a <img\nsrc = x>b": "a b",
    "i <3 it </3 <333 &lt;3 in <30 or <3.5 <3/4": "i <3 it </3 <3 <3 in 30 or 3.5 3/4",
    "a < b and c > d, x<y and y>z, <unclosed tag": "a b and c d x y and y z unclosed tag",
    "price<quality so value=great, 5>4": "price quality so value great 5 4",
    "caf&eacute; CAF&EACUTE; caf&#xE9; &amp;quot;x&quot; R&D; &#1114112; a&nbsp;b": "café café café x r d a b",
    "(see http://a.b/c?d=1&e=:p). HTTPS://X.Y! www.z.org, awww.so": "see <url> <url> ! <url> awww so",
    "@Bob_1 hi @_x, me@mail.com @ 5 #Happy": "<user> hi <user> me mail com 5 happy",
    "Café Cafe\u0301 STRASSE Straße İyi ΟΔΟΣ οδός": "café café strasse strasse iyi οδοσ οδόσ",
    "ＧＯＯＤ！ 𝐠𝐨𝐨𝐝 ﬁne won\u00adder\u200dful zero\u200bwidth": "good ! good fine wonderful zero width",
    "Отлично—хорошо… ¿qué? جيد؟": "отлично хорошо ? qué ? جيد ?",
    "हिन्दी अच्छा। 좋아요 \u1112\u1161\u11ab ㅋㅠ": "हिन्दी अच्छा 좋아요 한 ㅋㅠ",
    "我很喜欢iPhone。すごいカ\u3099ｶﾞ ดีมาก": "我 很 喜 欢 iphone す ご い ガ ガ ดี ม า ก",
    "ok👍👍🏽❤\ufe0f❤ 👨\u200d👩\u200d👧🇫🇷🇩🇪★": "ok 👍 👍🏽 ❤ ❤ 👨\u200d👩\u200d👧 🇫🇷 🇩🇪 ★",
    "a\0b\ud800c\ufffdd \u0301 \t\r\n": "a b c d",
    "": "",
}


@pytest.mark.parametrize(("text", "expected"), CASES.items(), ids=range(len(CASES)))
def test_tokens_wherever_the_text_falls_in_a_block(text, expected):
    for shift in range(66):
        assert tokenize(" " * shift + text) == expected.split()


def test_punctuation_on_request():
    text = "Good, but (very) dear; 3.5 :) <b>好，坏。"
    assert " ".join(tokenize(text, punctuation=True)) == "good , but ( very ) dear ; 3.5 :) 好 , 坏 ."


@given(st.text("ahtwx3d :;=)<>/_-^@.'!&é", max_size=100))
def test_punctuation_only_adds_marks(text):
    tokens = tokenize(text, punctuation=True)
    assert [token for token in tokens if len(token) > 1 or token.isalnum() or token == "!"] == tokenize(text)


def test_negations_are_tokens():
    assert tokenize(" ".join(sorted(NEGATIONS)).upper()) == sorted(NEGATIONS)


@given(st.text("abZ09 '.,/!?\n-é", max_size=400))
def test_plain_text_matches_a_regular_expression(text):
    assert tokenize(text) == re.findall(r"\w+(?:(?:'|(?<=\d)[.,/](?=\d))\w+)*|[!?]", text.lower())


def test_every_composed_character_equals_its_decomposition():
    letters = [c for c in map(chr, range(0x20000)) if c.isalpha() and not unicodedata.is_normalized("NFD", c)]
    composed = encode(letters).to_lists()
    assert composed == encode([unicodedata.normalize("NFD", letter) for letter in letters]).to_lists()
    assert ["".join(tokens) for tokens in composed] == [fold(letter) for letter in letters]


@given(st.text("aeoSuαω\u0301\u0323\u0302\u0308\u031b\u0327ệǖ\u1100\u1161\u11a8가\u0b95\u0bc6\u0bbe", max_size=20))
def test_marks_are_ordered_and_composed_as_unicode_says(word):
    assert tokenize("x" + word) == [unicodedata.normalize("NFC", "x" + word.lower())]


def test_fold_spells_words_as_the_tokenizer_does():
    for word in [
        "Don’t",
        "CAFE\u0301",
        "Straße",
        "İyi",
        "ＧＯＯＤ",
        ":-D",
        "❤\ufe0f",
        "👨\u200d👩\u200d👧",
        "می\u200cروم",
    ]:
        assert [fold(word)] == tokenize(word)


def test_fuzz_documents_are_independent_and_tokens_well_formed():
    rng = random.Random(0)
    parts = [*"<>&;:#@/!=^_-'.3dx \u0301\u200d\ufe0f🏽👍🇫我é\0\udfff", "<a ", "<!--", "&amp;", "&#x", "http://", "www."]
    texts = [
        "".join(rng.choice(parts) if rng.random() < 0.97 else chr(rng.randrange(0x3400)) for _ in range(size))
        for size in rng.choices([1, 3, 10, 64, 300, 5000], [5, 5, 5, 5, 5, 1], k=1500)
    ]
    texts.append(chr(sys.maxunicode))
    for punctuation in (False, True):
        tokens = encode(texts, punctuation=punctuation, n_threads=3)
        assert tokens.to_lists() == [tokenize(text, punctuation=punctuation) for text in texts]
        assert all(word.split() == [word] and word.encode() for word in tokens.words)


@pytest.mark.parametrize(
    ("unit", "tokens_per_unit"),
    [
        ("<", 0),
        ("<a ", 1),
        ("<!--", 1),
        ("<script>", 0),
        ("&", 0),
        ("&amp;", 0),
        ("&#33", 1),
        ("@__", 0),
        ("www. ", 1),
        ("!", 1),
        ("我", 1),
    ],
)
def test_floods_are_read_to_the_end(unit, tokens_per_unit):
    """Each would take minutes if its rule looked ahead without bound."""
    assert len(encode([unit * 500_000 + " end"]).ids) == 500_000 * tokens_per_unit + 1


@pytest.mark.parametrize("unit", ["a", "é", "\u0323\u0301", "1.", "w"])
def test_a_huge_token_is_kept_whole(unit):
    word = "q" + unit * 500_000 + "0"
    assert [sorted(token) for token in tokenize(f"{word} {word}")] == [sorted(word)] * 2


ENTITY_PARTS = [
    "&#39",
    "&#x41",
    "&#1",
    "&#0",
    "&#150",
    "&nbsp",
    "&lt",
    "&gt",
    "&eacute",
    "&fjlig;",
    "&not",
    ";",
    "s",
    " ",
]


@given(st.lists(st.sampled_from([*ENTITY_PARTS, "&notin;", "&#xd800", "&#99999999999", "great", "é"]), max_size=8))
def test_entities_are_decoded_as_html_unescape_does(parts):
    text = "".join(parts)
    assert tokenize(text, punctuation=True) == tokenize(html.unescape(text), punctuation=True)


def test_scripts_and_style_sheets_are_no_text():
    assert tokenize("a <style>p {b: c}</style> d <SCRIPT x='y'>if (e<f) g</script> h <script> i") == [*"adhi"]


def test_a_word_in_angle_brackets_is_a_tag_only_if_html_has_it():
    assert tokenize("&lt;great&gt; <sigh> <b>x</b> &lt;br&gt; <o:p> <new/>") == ["great", "sigh", "x"]


@pytest.mark.parametrize("emoji", ["ℹ️", "↔️", "🙂‍↔️", "⤴️", "◼️", "〰️", "©️", "™️"])
def test_emoji_of_any_category_are_one_token(emoji):
    assert tokenize(f"a{emoji}b") == ["a", emoji.replace("\ufe0f", ""), "b"]
