import pytest

# (part of speech, offset, lemmas, pointers, gloss)
SYNSETS = [
    ("a", 100, "good", ["! 200 a 0101", "& 300 a 0000", "+ 100 n 0101"], 'having desirable qualities; "an awful pun"'),
    ("a", 200, "bad", ["! 100 a 0101", "& 400 a 0000"], "not desirable; harmful"),
    ("s", 300, "fine(a) splendid", ["& 100 a 0000"], "free from flaws, pleasing"),
    ("s", 400, "awful dreadful", ["& 200 a 0000"], "lacking merit"),
    ("a", 500, "desirable", [], "worth having"),
    ("a", 600, "harmful", [], "causing flaws or pain"),
    ("a", 700, "undesirable", [], "worse"),
    ("a", 800, "fine", [], "thin"),
    ("a", 900, "thin", [], "slight"),
    ("n", 100, "goodness", ["@ 200 n 0000", "+ 100 a 0101"], "moral merit"),
    ("n", 200, "quality Fine_Point", ["~ 100 n 0000"], "an attribute"),
    ("n", 300, "flaw", [], "a defect"),
    ("n", 400, "merit", [], "what is admired"),
    ("n", 500, "pain", [], "suffering"),
    ("n", 600, "Oslo", [], "a city"),
    ("v", 100, "please", [], "give joy"),
    ("r", 100, "badly", ["\\ 200 a 0101"], "in a poor way"),
]
FILES = {"a": "adj", "s": "adj", "n": "noun", "v": "verb", "r": "adv"}


@pytest.fixture(scope="session")
def wordnet_files():
    """A WordNet of a few synsets, as file names and contents."""
    files = {f"data.{name}": "  1 A licence, which is indented.\n" for name in FILES.values()}
    for part, offset, lemmas, pointers, gloss in SYNSETS:
        names = " ".join(f"{lemma} 0" for lemma in lemmas.split())
        links = "".join("{} {:0>8} {} {} ".format(*pointer.split()) for pointer in pointers)
        frames = "01 + 02 00 " if part == "v" else ""
        line = (
            f"{offset:08} 00 {part} {len(lemmas.split()):02x} {names} {len(pointers):03} {links}{frames}| {gloss}  \n"
        )
        files[f"data.{FILES[part]}"] += line
    index = "fine a 2 1 & 2 0 00000300 00000800  \ngood a 1 0 1 0 00000100  \n"
    return {**files, "index.adj": index, "adj.exc": "worse bad\n"}


@pytest.fixture(scope="session")
def write_wordnet(tmp_path_factory):
    def write(files, subfolder="", **options):
        folder = tmp_path_factory.mktemp("wordnet")
        (folder / subfolder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / subfolder / name).write_text(content, **{"encoding": "utf-8", **options})
        return folder

    return write


@pytest.fixture(scope="session")
def wordnet(write_wordnet, wordnet_files):
    return write_wordnet(wordnet_files)


@pytest.fixture(scope="session")
def links_of():
    def links_of(graph, word):
        """The word's neighbours and their weights."""
        row = graph.adjacency[[graph.words.index(word)]]
        return {graph.words[at]: weight for at, weight in zip(row.indices, row.data.tolist(), strict=True)}

    return links_of
