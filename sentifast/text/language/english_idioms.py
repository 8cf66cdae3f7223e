"""English phrases that do not mean what their words say, each with plain words that do.

Contractions are spelt out before these are matched, so "can not" covers "can't", "cant" and "cannot".
"""

from itertools import product

# Plain words, and the phrases that they replace. Commas part the phrases, and bars the choices for one word.
# Of the choices among the plain words, a model reads the first that it knows.
_FUNCTION = {
    "not": (
        "not yet, anything but, far from, nowhere near, by no means, in no way, no longer, not exactly, "
        "fails|failed|fail|failing to"
    ),
    "has not": "has|have yet to",
    "only": "nothing but",
    "must": "can|could not help but, no choice but",
    "and": "not to mention, as well as, last but not least",
    "truly": (
        "nothing short of, nothing less than, without a|any doubt, without doubt|question, hands down, "
        "can not deny, no denying, needless to say, do not get me wrong, no wonder, "
        "never thought|knew|imagined|expected"
    ),
    "very": "a|one hell of a",
    "extremely": (
        "never seen|had|been|felt|experienced|heard|read|tasted|met|encountered|received such|so, "
        "never seen|had|experienced|heard|read|tasted|met a more, never been|felt more, "
        "can|could not be more, could not have been more, can|could not believe|express|describe|stress|overstate how, "
        "can not tell you how, can not stress enough how"
    ),
    ",": "- -",
    "whatever": "no matter, whether or not, believe it or not",
    "mostly": "pretty much, more often than not",
    "also": "as well",
    "always": "never fails|failed|ceases to",
}
_PRAISE = {
    "good": (
        "no|zero complaint|complaints|regrets|problems|issues|trouble|hassle, "
        "not|never had|have any complaints|regrets|problems|issues|trouble, never had a|an problem|issue, "
        "without a|any hitch|hiccup|problem|problems|issue|issues, can|could not complain, "
        "nothing to complain about, not half|too bad|shabby, does|did the trick|job, gets|got the job done, "
        "fits|fit the bill, thumbs up, up to scratch|par|snuff, worth a try|look|visit|watch|read, "
        "bang for the|your|my buck, grew|grows on me|you, "
        "hassle|trouble|pain|stress|worry - free, hassle|trouble|pain|stress|worry free, guilty pleasure"
    ),
    "great|good": (
        "can not go wrong, can|could not beat it|that|this|the, hard to beat, can not be beat|beaten, "
        "works|worked|work like a charm|dream, hit|hits the spot, spot on, on point, top notch, top - notch, "
        "first rate|class, first - rate|class, a cut above, breath of fresh air, made|makes my day, "
        "above and beyond, the extra mile, worth every penny|cent|dollar, money well spent, nailed it, "
        "a must see|have|read|watch|try|buy, a must - see|have|read|watch|try|buy, not to be missed, "
        "do not miss it|this, kicks|kick|kicked ass|butt, bad ass, the bee's knees, the real deal, "
        "never|not disappoints, did|does|will not disappoint, will not be disappointed|sorry, will not regret, "
        "never lets|let me|you|us down, what's not to like|love, what is not to like|love, never looked back, "
        "had a blast, edge of my|your|our seat|seats"
    ),
    "excellent|great|good": (
        "could|can not be|get better, could|can not be|get any|much better, could not have been|gone better|nicer, "
        "could not be nicer|easier|friendlier, could not have been easier|friendlier|kinder, "
        "could|can not ask for more|better, could not have asked for more|better, "
        "could|can not ask for a|anything better, could not have asked for a|anything better, "
        "does not get better, does not get any|much better, never been|felt|looked|tasted better, "
        "never seen|had|tasted|read|heard a better, second to none, out of this world, to die for, "
        "blew|blows me|us away, blown away, blew|blows my mind, mind blowing, mind - blowing, "
        "knocked|knocks my|your socks off, knocked|hit it out of the park, drop dead gorgeous"
    ),
    "very happy|very good": (
        "could|can not be happier, could not have been happier, never been happier, "
        "over the moon, on cloud nine, on top of the world, tickled pink"
    ),
    "highly recommend|very good": "can|could not recommend|praise ... enough, can not speak|say ... enough",
    "thank": "can|could not thank ... enough",
    "love|great|good": (
        "can|could not get enough, can|could not put it|this down, can not|hardly wait to|for, "
        "can|could not live without, head over heels, can|could not stop smiling|laughing"
    ),
    "easy": "a piece of cake, a no brainer, a no - brainer, a walk in the park",
}
_COMPLAINT = {
    "bad": (
        "thumbs down, not worth it, no good, not up to scratch|par|snuff, below|sub par, sub - par, "
        "second|third rate, second|third - rate, fell|falls|falling apart, went|gone|going downhill, "
        "a pain in the neck|ass|butt, gave up the ghost, bit the dust, stopped|quit working, "
        "the last straw, good riddance, thanks for nothing, yeah right, not my cup of tea, not a fan, "
        "not a big|huge fan, good luck with that, so much for, too good to be true, a far cry from"
    ),
    "terrible|bad": (
        "could|can not be|get worse, could|can not be|get any|much worse, could not have been|gone worse|ruder, "
        "never seen|had|tasted|read|heard a worse, never been worse, from bad to worse, never again, "
        "rip|ripped off, rip - off, daylight|highway robbery, down the drain, save your money|time, "
        "do not bother, do not waste, steer clear, stay away, train wreck, hot mess, dumpster fire, "
        "piece of junk|crap|garbage|shit, zero stars, want my money back, a bad taste in, watching paint dry"
    ),
    "disappointing|bad": (
        "let me|us down, a let down, a let - down, fell|falls|fall short|flat, missed|misses the mark, "
        "much|lot|something to be desired, could|should have been better, could|should have been much|far better, "
        "could be better, expected|expecting better|more, hoped|hoping for better|more, "
        "have|had seen|had better, seen better days, not live up to, not cut it, not all it's cracked up to be"
    ),
    "mediocre|bad": (
        "nothing special, nothing to write home about, no great shakes, so - so, run of the mill, "
        "run - of - the - mill, hit or|and miss"
    ),
    "hate|bad": "can|could not stand|bear, fed up, sick and tired, sick of, had it with, on my nerves",
    "boring|bad": "could not care less, bored to tears|death, put|puts me to sleep",
    "overpriced|expensive": "an arm and a leg, through the nose",
}


def _expand(phrases: str) -> list[str]:
    choices = ([word.split("|") for word in phrase.split()] for phrase in phrases.split(", "))
    return [" ".join(words) for places in choices for words in product(*places)]


IDIOMS = {
    phrase: plain
    for group in (_FUNCTION, _PRAISE, _COMPLAINT)
    for plain, phrases in group.items()
    for phrase in _expand(phrases)
}
