"""English: its function words, degree words and word formation."""

from sentifast.text.language.english_idioms import IDIOMS
from sentifast.text.language.english_stand_ins import STAND_INS
from sentifast.text.language.rules import Language


def _words(text: str) -> list[str]:
    return text.split()


_AUXILIARIES = "are could did do does had has have is might must need ought should was were would"
# What is left of each verb before "n't", and the verb.
_STEMS = {verb: verb for verb in _AUXILIARIES.split()} | {"ai": "is", "ca": "can", "sha": "shall", "wo": "will"}
_CONTRACTIONS = {stem + ending: f"{verb} not" for stem, verb in _STEMS.items() for ending in ("n't", "nt", "'nt")}
_CUT_CONTRACTIONS = {f"{stem} n't": f"{verb} not" for stem, verb in _STEMS.items() if stem != verb}
_SPACED_CONTRACTIONS = {f"{stem}n{gap}t": f"{verb} not" for stem, verb in _STEMS.items() for gap in (" ", " ' ")}

_NEGATIONS = "not no never none nobody nothing nowhere neither nor cannot without hardly scarcely barely rarely seldom"
_PLAIN_NEGATIONS = [*_NEGATIONS.split(), "n't", *(word for word in _CONTRACTIONS if not word.endswith("'nt"))]
NEGATIONS = frozenset(_PLAIN_NEGATIONS)

_STRONGEST = (
    "absolutely, completely, enormously, entirely, exceedingly, exceptionally, extraordinarily, extremely, hugely, "
    "immensely, intensely, profoundly, supremely, thoroughly, totally, tremendously, utterly, utter, wholly"
)
_STRONG = (
    "very, really, so, such, truly, deeply, highly, greatly, especially, particularly, seriously, genuinely, "
    "definitely, downright, remarkably, strongly, severely, quite"
)
_WEAK = "somewhat, fairly, moderately, partly, relatively, reasonably, kinda, sorta, kind of, sort of, occasionally"
_WEAKEST = "slightly, mildly, marginally, faintly, a bit, a little, a little bit, a tad, a touch"
_DEGREES = {_STRONGEST: 1.6, _STRONG: 1.3, _WEAK: 0.8, _WEAKEST: 0.6}

_POLAR_INTENSIFIERS = {
    "very": "awfully terribly dreadfully frightfully horribly super damn damned darn bloody freaking fucking",
    "extremely": "insanely ridiculously incredibly unbelievably amazingly shockingly stupidly outrageously",
    "completely": "perfectly",
    "quite": "pretty",
}

_LIGHT_WORDS = (
    "a an the this that it it's its i you he she we they me my your his her our their him them us any all at as of "
    "to be been being am is are was were have has had do does did can could will would shall should might must "
    "even ever too much think - \" ' _ *"
)
_STOP_WORDS = (
    "a an and any are as at be being but by can do does especially for from had has have having he his i in into is "
    "it its of on one or s so some someone something than that the to used usually was were which who with "
    "this these those me my we us our you your him she her it's they them their what when there am been did about "
    "will would could should if then here"
)
_FUNCTION_WORDS = (
    "above across after again against ago all almost along already also always among another anybody anyone anything "
    "anyway around away back before behind below beside between beyond both down during each either else enough every "
    "everybody everyone everything few further he'd he'll he's hence hers herself himself how i'd i'll i'm i've "
    "itself least less let let's many may maybe mine myself near now off once onto other others otherwise ours "
    "ourselves out over own per perhaps same several she'd she'll she's somebody somehow sometimes somewhere that's "
    "theirs themselves there's therefore they'd they'll they're they've through throughout thus till toward towards "
    "under up upon via we'd we'll we're we've what's whatever whenever where wherever whether whom whose why within "
    "you'd you'll you're you've yours yourself two three four five six seven eight nine ten first second"
)

ENGLISH = Language(
    negations=_PLAIN_NEGATIONS,
    but_words=("but", "yet", "however", "nevertheless", "nonetheless"),
    and_words=("and",),
    or_words=("or",),
    although_words=("although", "though", "despite", "in spite of", "albeit", "even if", "whereas"),
    clause_words=("because", "since", "unless", "until", "when", "while", "which", "except", "instead"),
    affirming=("only", "just", "merely", "doubt"),
    light_words=_LIGHT_WORDS.split(),
    stop_words=_STOP_WORDS.split(),
    function_words=_FUNCTION_WORDS.split(),
    fillers=_words("a an also even just more most often pretty quite rather really so somewhat still too very"),
    degree_words={word: factor for words, factor in _DEGREES.items() for word in words.split(", ")},
    polar_intensifiers={word: plain for plain, words in _POLAR_INTENSIFIERS.items() for word in words.split()},
    participle_endings=_words("ed made done written built shot cast told drawn chosen kept spent thought sung"),
    adjectives=_words(
        "amused annoyed ashamed bored complicated confused dated delighted disappointed disgusted excited flawed "
        "frustrated gifted impressed interested overpriced overrated pleased relaxed satisfied talented thrilled "
        "tired underrated worried"
    ),
    spellings={
        **_CONTRACTIONS,
        **_CUT_CONTRACTIONS,
        **_SPACED_CONTRACTIONS,
        "n't": "not",
        "cannot": "can not",
        "w / o": "without",
    },
    idioms=IDIOMS,
    stand_ins=STAND_INS,
    inflections=(
        *(("s", "", part) for part in "nv"),
        *(("ies", "y", part) for part in "nv"),
        *((f"{last}es", last, part) for last in ("s", "x", "z", "ch", "sh", "o") for part in "nv"),
        *(("ed", "e", "v"), ("ed", "", "v"), ("ied", "y", "v"), ("ing", "e", "v"), ("ing", "", "v"), ("'s", "", "n")),
        *(("er", "e", "a"), ("er", "", "a"), ("ier", "y", "a")),
        *(("est", "e", "a"), ("est", "", "a"), ("iest", "y", "a")),
    ),
    doubles_consonants=True,
    suffixes=(
        *(("iness", "y"), ("ness", ""), ("ily", "y"), ("ly", ""), ("bly", "ble"), ("ally", "")),
        *(("ful", ""), ("ment", ""), ("ous", ""), ("ish", "")),
    ),
    # Less reliable, so used only where no dictionary lists the derivations and antonyms.
    deriving_suffixes=(
        *(("ion", ""), ("ion", "e"), ("ation", "e"), ("ation", ""), ("ive", ""), ("ive", "e")),
        *(("ity", ""), ("ity", "e"), ("ence", "ent"), ("ance", "ant"), ("able", ""), ("able", "e")),
        *(("y", ""), ("al", ""), ("ic", ""), ("ic", "y"), ("ism", "ist")),
    ),
    negating_suffixes=(("less", ""),),
    negating_prefixes=("un", "dis", "non", "mis"),
    latin_prefixes=("in", "im", "ir"),
    gloss_negations=("non", "free from", "free of", "freed from", "freedom from"),
    # These reverse what follows and are themselves unfavourable: "lacking grace".
    privatives=_words(
        "absence deficient deprive deprived devoid fail failing fails failure inability incapable lack lacked "
        "lacking lacks lose losing loss unable"
    ),
    # The 14 seeds of Turney and Littman (2003), which the spin model's paper also uses.
    positive_seeds=_words("good nice excellent positive fortunate correct superior"),
    negative_seeds=_words("bad nasty poor negative unfortunate wrong inferior"),
    clause_marks=tuple(",;:()#"),
)
