import json
import sys
from dataclasses import replace

import pytest

import nerloom
from helpers import REGISTRY, ROOT, build, run
from nerloom.api import Parse
from nerloom.documents.sentence import sentences_of
from nerloom.scoring.syntax import syntax_scores
from nerloom.specs.spec import load_spec
from nerloom_parsers import BUNDLED
from parser.restyling import projected


@pytest.fixture(scope="module")
def parser():
    return build("parser", "biomedical")


def test_it_fits_in_eight_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED.rglob("*")) < 8e6


def test_it_was_trained_by_the_spec_that_rebuilds_it():
    stored = json.loads((BUNDLED / "model.json").read_text())["spec"]
    specs = (load_spec(spec, REGISTRY) for spec in (stored, ROOT / "tools/parser/parser.yaml"))
    assert next(specs).decisive_settings() == next(specs).decisive_settings()


@pytest.mark.parametrize(
    "text",
    [
        "The drug reduced the IL - 2 levels by 17 . 5 % in mice .",
        "The drug reduced the IL - 2 levels by 17.5 % in mice .",
        "The drug reduced the IL-2 levels by 17.5 % in mice .",
        "The drug reduced the IL-2 levels by 17.5% in mice.",
    ],
)
def test_each_style_of_words_gets_the_same_clause(parser, text):
    words = text.split()
    (parse,) = parser.parse([words])
    arcs = {w: (words[h], r) for w, _, h, r in zip(words, *parse, strict=True)}
    assert [arcs[word] for word in ("drug", "reduced", "levels")] == [
        ("reduced", relation) for relation in ("nsubj", "root", "dobj")
    ]


def test_a_tree_is_carried_over_to_other_words():
    text, words = "IL-2 fell 1.5", [(0, 2), (2, 3), (3, 4), (5, 9), (10, 13)]
    relations = ["nsubj", "punct", "nummod", "root", "dobj"]
    tree = Parse(["NOUN", "PUNCT", "NUM", "VERB", "NUM"], [3, 0, 0, 3, 3], relations)
    _, heads, relations = projected(
        text, words, tree, [(0, 4), (5, 9), (10, 11), (11, 12), (12, 13)]
    )
    assert (heads, relations) == ((1, 1, 1, 2, 2), ("nsubj", "root", "dobj", "punct", "dep"))


@pytest.mark.slow
def test_it_writes_conllu_without_torch_or_spacy():
    script = (
        "import sys; sys.modules.update(torch=None, spacy=None); from nerloom.cli import main\n"
        "main([*'tag biomedical --set parser=biomedical --to conllu --text'.split(), 'It hurts.'])"
    )
    rows = [row.split("\t") for row in run(sys.executable, "-c", script).splitlines()[3:6]]
    assert [row[6:8] for row in rows] == [["2", "nsubj"], ["0", "root"], ["2", "punct"]]


def test_it_has_the_las_on_its_card(parser, shared):
    gold = list(nerloom.read(shared / "treebanks/craft/dev.conllu.gz"))
    parsed = [replace(d, parses=parser.parse([s.words for s in sentences_of(d)])) for d in gold]
    assert syntax_scores(gold, parsed)["LAS"].f1 > 0.885
