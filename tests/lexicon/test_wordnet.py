import random
import shutil
from pathlib import Path

import numpy as np
import pytest

import sentifast as sf
from bench.data import gold_lexicon
from sentifast.lexicon import NEGATIVE_SEEDS, POSITIVE_SEEDS
from sentifast.lexicon.graph import wndb

from_wordnet = sf.LexicalGraph.from_wordnet


def test_the_gloss_network_follows_lemmas_and_negations(wordnet, links_of):
    graph = from_wordnet(wordnet, network="G")
    assert "oslo" in graph.words and "fine_point" not in graph.words
    assert links_of(graph, "good") == {"desirable": 1, "quality": 1}  # and nothing from its example
    assert links_of(graph, "bad") == {"desirable": -1, "harmful": 1, "undesirable": 1}
    assert links_of(graph, "splendid") == {"flaw": -1, "please": 1}
    assert links_of(graph, "awful") == {"merit": -1}


def test_the_thesaurus_and_the_corpus_add_their_links(wordnet, links_of):
    graph = from_wordnet(wordnet, network="GT")
    assert links_of(graph, "good") == {"desirable": 1, "quality": 1, "bad": -1}
    assert links_of(graph, "goodness") == {"merit": 1, "quality": 1}
    assert links_of(graph, "awful") == {"merit": -1, "dreadful": 1}
    texts = ["Thin and awful.", "Splendid, but very awful", "awful and pain", "good", "and awful"]
    graph = from_wordnet(wordnet, texts, network="GTC")
    assert links_of(graph, "awful") == {"merit": -1, "dreadful": 1, "thin": 1, "splendid": -1}


def test_the_full_network_is_weighted(wordnet, links_of):
    graph = from_wordnet(wordnet)
    assert (graph.adjacency != graph.adjacency.T).nnz == 0
    assert not graph.adjacency.diagonal().any()
    assert links_of(graph, "good")["goodness"] > 0 < links_of(graph, "bad")["badly"]
    assert links_of(graph, "desirable")["undesirable"] < 0
    assert "splendid" in links_of(graph, "good")
    assert "splendid" not in links_of(from_wordnet(wordnet, link_weights={"similar": 0, "derivation": 0}), "good")
    lexicon = sf.SpinModel().fit(graph, ["good"], ["bad"]).lexicon_
    assert min(lexicon["splendid"], lexicon["goodness"]) > 0 > max(lexicon["awful"], lexicon["harmful"])


def test_a_rarer_sense_counts_less(wordnet, wordnet_files, write_wordnet, links_of):
    swapped = write_wordnet({**wordnet_files, "index.adj": "fine a 2 0 2 0 00000800 00000300\n"})
    assert links_of(from_wordnet(swapped), "fine")["thin"] > links_of(from_wordnet(wordnet), "fine")["thin"]


def test_negations_are_a_parameter(wordnet, links_of):
    assert links_of(from_wordnet(wordnet, network="G", negations=["Causing"]), "harmful")["pain"] == -1


@pytest.mark.parametrize("packing", ["gztar", "zip", "nested", "windows"])
def test_any_packing_gives_the_same_graph(wordnet, wordnet_files, write_wordnet, tmp_path, packing):
    path = write_wordnet(wordnet_files, "WordNet-3.0/dict")
    if packing == "windows":
        path = write_wordnet(wordnet_files, newline="\r\n", encoding="utf-8-sig")
    elif packing != "nested":
        path = shutil.make_archive(tmp_path / "wordnet", packing, path)
    graph, expected = from_wordnet(path), from_wordnet(wordnet)
    assert graph.words == expected.words
    assert (graph.adjacency != expected.adjacency).nnz == 0


def test_what_is_not_a_wordnet_is_named(wordnet, wordnet_files, write_wordnet, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"not a WordNet database: it has no data\.noun"):
        from_wordnet(tmp_path)
    with pytest.raises(FileNotFoundError):
        from_wordnet(tmp_path / "absent")
    with pytest.raises(ValueError, match="not a WordNet folder or archive"):
        from_wordnet(wordnet / "data.adj")
    with pytest.raises(ValueError, match=r"line 1 of data\.verb"):
        from_wordnet(write_wordnet({**wordnet_files, "data.verb": "hello\n"}))
    with pytest.raises(ValueError, match="pointer leads to no synset"):
        from_wordnet(write_wordnet({**wordnet_files, "data.noun": ""}))
    for name in "ab":
        shutil.copytree(wordnet, tmp_path / name)
    with pytest.raises(ValueError, match="more than one"):
        from_wordnet(tmp_path)
    for options, message in [({"network": "T"}, "network"), ({"network": "GTC"}, "corpus")]:
        with pytest.raises(ValueError, match=message):
            from_wordnet(wordnet, **options)
    with pytest.raises(ValueError, match="synonyms"):
        from_wordnet(wordnet, link_weights={"synonyms": 1})
    monkeypatch.setattr(wndb, "MAX_FILE_BYTES", 100)
    with pytest.raises(ValueError, match="limit is 100"):
        from_wordnet(wordnet)


def mutated(text, chance):
    fields = text.split(" ")
    for _ in range(chance.randint(1, 3)):
        junk = ["", "|", "\n", "-1", "ff", "0", "00", "9" * 30, "(a)", ")", "é", "²", "\0", '"', chance.choice(fields)]
        fields[chance.randrange(len(fields))] = chance.choice(junk)
    text = " ".join(fields)
    return text[: chance.randrange(len(text) + 1)] if chance.random() < 0.1 else text


@pytest.mark.filterwarnings("error")
def test_damaged_files_give_a_sound_graph_or_a_clear_error(wordnet_files, write_wordnet, n_trials=150):
    chance, folder, refused = random.Random(0), write_wordnet(wordnet_files), 0
    for _ in range(n_trials):
        name = chance.choice(sorted(wordnet_files))
        (folder / name).write_text(mutated(wordnet_files[name], chance), encoding="utf-8")
        try:
            graph = from_wordnet(folder, network=chance.choice(["full", "GT"]))
        except ValueError as error:
            assert "WordNet" in str(error)
            refused += 1
        else:
            assert sf.LexicalGraph(graph.words, graph.adjacency).words == graph.words
        (folder / name).write_text(wordnet_files[name])
    assert 0 < refused < n_trials


@pytest.mark.parametrize("packing", ["gztar", "bztar", "xztar", "zip"])
def test_damaged_archives_give_a_graph_or_a_clear_error(wordnet, tmp_path, packing, n_trials=30):
    path, chance, refused = Path(shutil.make_archive(tmp_path / "wordnet", packing, wordnet)), random.Random(0), 0
    whole, expected = path.read_bytes(), from_wordnet(wordnet)
    for trial in range(n_trials):
        at = chance.randrange(len(whole))
        path.write_bytes(whole[:at] + (b"" if trial % 3 == 0 else chance.randbytes(1) + whole[at + 1 :]))
        try:
            assert from_wordnet(path).words == expected.words
        except ValueError as error:
            assert "WordNet" in str(error)
            refused += 1
    assert refused


LMF = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE LexicalResource SYSTEM "http://globalwordnet.github.io/schemas/WN-LMF-1.0.dtd">
<LexicalResource xmlns:dc="http://purl.org/dc/elements/1.1/">
<Lexicon id="es" label="Prueba" language="es" email="" license="" version="1">
<LexicalEntry id="w1"><Lemma writtenForm="bueno" partOfSpeech="a"/><Form writtenForm="buena"/>
  <Sense id="s1" synset="y1"><SenseRelation relType="antonym" target="s2"/></Sense></LexicalEntry>
<LexicalEntry id="w2"><Lemma writtenForm="malo" partOfSpeech="a"/><Sense id="s2" synset="y2"/></LexicalEntry>
<LexicalEntry id="w3"><Lemma writtenForm="Pésimo" partOfSpeech="a"/><Sense id="s3" synset="y2"/></LexicalEntry>
<LexicalEntry id="w4"><Lemma writtenForm="cruel" partOfSpeech="a"/><Sense id="s4" synset="y3"/></LexicalEntry>
<LexicalEntry id="w5"><Lemma writtenForm="amable" partOfSpeech="s"/><Sense id="s5" synset="y4"/></LexicalEntry>
<Synset id="y1" ili="" partOfSpeech="a"><SynsetRelation relType="similar" target="y4"/></Synset>
<Synset id="y2" ili="" partOfSpeech="a"/>
<Synset id="y3" ili="" partOfSpeech="a"><Definition>que nunca es buena</Definition><Example>amable</Example></Synset>
<Synset id="y4" ili="" partOfSpeech="s"/>
</Lexicon></LexicalResource>"""


def test_a_wordnet_of_another_language_comes_through_wn(tmp_path, links_of):
    wn = pytest.importorskip("wn")
    (tmp_path / "es.xml").write_text(LMF, encoding="utf-8")
    wn.config.data_directory = tmp_path
    wn.add(tmp_path / "es.xml", progress_handler=None)
    spanish = {"negations": ["no", "nunca"], "and_words": ["y"], "but_words": ["pero"]}
    graph = from_wordnet(wn.Wordnet("es"), ["amable pero pésimo"], **spanish)
    signs = {word: np.sign(weight) for word, weight in links_of(graph, "bueno").items()}
    assert signs == {"malo": -1, "pésimo": -1, "cruel": -1, "amable": 1}
    assert links_of(graph, "pésimo")["amable"] < 0 < links_of(graph, "pésimo")["malo"]
    lexicon = sf.SpinModel().fit(graph, ["bueno"], ["malo"]).lexicon_
    assert lexicon["amable"] > 0 > max(lexicon["cruel"], lexicon["PÉSIMO"])


def lmf(name, language, lemmas, relations, requires=""):
    """Three synsets with places in the interlingual index, each with one sense."""
    entries = "".join(
        f'<LexicalEntry id="{name}w{at}"><Lemma writtenForm="{lemma}" partOfSpeech="a"/>'
        f'<Sense id="{name}s{at}" synset="{name}y{at}">{relations.get(at, "")}</Sense></LexicalEntry>'
        for at, lemma in enumerate(lemmas)
    )
    synsets = "".join(f'<Synset id="{name}y{at}" ili="i{at + 1}" partOfSpeech="a"/>' for at in range(len(lemmas)))
    head = LMF[: LMF.index("<Lexicon")].replace("1.0.dtd", "1.1.dtd")
    head = head.replace("http://purl.org/dc/elements/1.1/", "https://globalwordnet.github.io/schemas/dc/")
    lexicon = f'<Lexicon id="{name}" label="" language="{language}" email="" license="" version="1">'
    return f"{head}{lexicon}{requires}{entries}{synsets}</Lexicon></LexicalResource>"


def test_a_wordnet_borrows_the_antonyms_of_the_one_that_it_expands(tmp_path, links_of):
    wn = pytest.importorskip("wn")
    relation = '<SenseRelation relType="{}" target="{}"/>'.format
    relations = {0: relation("antonym", "ens1") + relation("derivation", "ens3"), 2: relation("pertainym", "ens0")}
    files = {
        "en": lmf("en", "en", ["good", "bad", "well", "goodness"], relations),
        "es": lmf("es", "es", ["positivo", "malo", "dispositivo"], {}, '<Requires id="en" version="1"/>'),
    }
    wn.config.data_directory = tmp_path
    for name, content in files.items():
        (tmp_path / f"{name}.xml").write_text(content, encoding="utf-8")
        wn.add(tmp_path / f"{name}.xml", progress_handler=None)
    with pytest.warns(UserWarning, match="not English"):
        links = links_of(from_wordnet(wn.Wordnet(lang="es")), "positivo")
    assert {word: np.sign(weight) for word, weight in links.items()} == {"malo": -1, "dispositivo": 1}
    assert from_wordnet(wn.Wordnet("es", expand=""), and_words=["y"]).n_links == 0


@pytest.mark.parametrize(("version", "n_words"), [("3.0", 83_118), ("3.1", 83_253)])
def test_princetons_wordnet_gives_an_accurate_lexicon(data, version, n_words):
    graph, gold = from_wordnet(data / f"wordnet-{version}.tar.gz"), gold_lexicon("tuning_lexicon")
    assert len(graph) == n_words
    lopsided = ([*POSITIVE_SEEDS, "happy", "kind", "beautiful"], ["bad"])
    for seeds in (lopsided, (["good"], ["bad"]), (POSITIVE_SEEDS, NEGATIVE_SEEDS)):
        lexicon = sf.SpinModel().fit(graph, *seeds).lexicon_
        assert np.mean([lexicon[word] * sign > 0 for word, sign in gold.items() if word in lexicon]) > 0.89
    assert lexicon["terrible"] < -0.8
    assert abs(lexicon["table"]) < 0.05
