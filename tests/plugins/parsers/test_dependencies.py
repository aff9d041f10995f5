import json
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import nerloom
from helpers import REGISTRY, TINY_PARSER, build, found, invented_parse, read, words, write_parses
from nerloom import NerloomError
from nerloom.model.parsing import Parsing
from nerloom.testing.corpus import tiny_corpus
from nerloom_parsers.dependencies.network import Dependencies
from nerloom_parsers.dependencies.trees import best_trees

TEXT = tiny_corpus()[0].text


def is_tree(heads):
    tops = list(range(len(heads)))
    for _ in heads:
        tops = [heads[word] for word in tops]
    return len(set(tops)) == 1


def train(out, spec=TINY_PARSER, **data):
    return nerloom.train(spec, out=out, device="cpu", registry=REGISTRY, **data)


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    """A corpus of the tiny corpus's sentences with invented trees, and no mentions."""
    folder = tmp_path_factory.mktemp("trees")
    once = write_parses(folder / "once.txt", extremes=False).read_text()
    (folder / "train.conllu").write_text(once * 10)
    return folder


@pytest.fixture(scope="module")
def gold(trees):
    return read(trees / "train.conllu")[: len(tiny_corpus())]


@pytest.fixture(scope="module")
def joint(made_once, trees):
    return made_once("joint", lambda out: train(out, data=trees, train=tiny_corpus() * 10))


@pytest.mark.parametrize("size", [1, 2, 3, 4, 5])
def test_the_tree_is_the_best_of_all_with_one_root(size):
    every = np.array([h for h in product(range(size), repeat=size) if is_tree(h)])
    arcs = np.random.default_rng(size).normal(size=(200, 6, 6)).astype(np.float32)
    heads = best_trees(arcs, np.tile(np.arange(6) < size, (200, 1)))
    for scores, chosen in zip(arcs, heads, strict=True):
        assert list(chosen[:size]) == list(every[scores[range(size), every].sum(1).argmax()])


def test_a_treebank_alone_trains_a_parser_whose_epoch_is_chosen_by_las(parser_folder, gold, cli):
    model = nerloom.load(parser_folder, registry=REGISTRY)
    dev = model.training["dev"]
    assert model.labels == [] and dev["f1"] == dev["syntax"]["LAS"]["f1"] > 0.95
    nerloom.write(gold, "gold.conllu")
    assert cli("tag", parser_folder, "gold.conllu", "-o", "parsed.conllu").status == 0
    scored = json.loads(cli("score", "gold.conllu", "parsed.conllu", "--json").out)
    assert scored["syntax"] == dev["syntax"]
    assert "UAS" in cli("evaluate", parser_folder, "gold.conllu").out


def test_uas_and_las_count_heads_and_relations(gold):
    (tree,), size = gold[0].trees, len(gold[0].words[0])
    heads, relations = [*tree.heads[:-2], 0, tree.heads[-1]], [*tree.relations[:-1], "other"]
    wrong = replace(gold[0], trees=[tree._replace(heads=heads, relations=relations)])
    syntax = nerloom.score(gold[:1], [wrong]).syntax
    assert [syntax[name].correct for name in ("UPOS", "UAS", "LAS")] == [size, size - 1, size - 2]


@pytest.mark.slow
def test_each_corpus_teaches_only_what_it_annotates(joint, gold):
    """The treebank has the same sentences, so taken for ones without mentions it would conflict."""
    model = nerloom.load(joint, registry=REGISTRY)
    assert model.evaluate(tiny_corpus()).f1 > 0.95
    scores = model.evaluate(gold)
    assert scores.syntax["LAS"].f1 > 0.95 and not scores.labels


def test_the_head_runs_only_for_an_output_that_holds_parses(joint, cli, monkeypatch):
    rows = cli("tag", joint, "--text", TEXT, "--to", "conllu").out.splitlines()
    columns = list(zip(*(row.split("\t") for row in rows if "\t" in row), strict=True))
    expected = invented_parse(columns[1])
    assert (list(columns[3]), list(columns[7])) == (expected.pos, expected.relations)
    assert list(map(int, columns[6])) == [0, *(head + 1 for head in expected.heads[1:])]
    for method in ("prepare", "forward"):
        monkeypatch.setattr(Dependencies, method, None)
    tagged = nerloom.load(joint, registry=REGISTRY).tag(TEXT)
    assert tagged.entities and tagged.parses is None


def test_a_sentence_of_many_windows_gets_one_tree(parser_folder):
    (parse,) = build("parser", "biomedical", {"model": parser_folder}).parse([["gout", ","] * 600])
    assert len(parse.heads) == 1200 and is_tree(parse.heads) and parse.relations.count("root") == 1


@pytest.mark.slow
def test_an_export_tags_and_parses_alike(joint, tmp_path):
    nerloom.export(joint, tmp_path / "export", check=tiny_corpus(), registry=REGISTRY)
    original, exported = (
        nerloom.load(path, registry=REGISTRY).with_parses().tag(tiny_corpus())
        for path in (joint, tmp_path / "export")
    )
    assert found(*original) == found(*exported)
    assert [d.parses for d in original] == [d.parses for d in exported]
    as_parser = build("parser", "biomedical", {"model": tmp_path / "export"})
    assert as_parser.parse(words(original[0])) == original[0].parses


def test_without_a_treebank_the_parser_teaches_and_tagging_does_not_need_it(gold, tmp_path):
    ready = write_parses(tmp_path / "ready.conllu", extremes=False)
    spec = TINY_PARSER | {"parser": {"name": "conllu", "files": str(ready)}}
    trained = train(tmp_path / "model", spec, train=tiny_corpus() * 10)
    ready.unlink()
    for model in (trained, nerloom.load(tmp_path / "model", registry=REGISTRY)):
        assert not any(isinstance(step, Parsing) for step in model.steps)
        assert model.evaluate(gold).syntax["LAS"].f1 > 0.95


def test_fine_tuning_keeps_the_head(joint, gold, tmp_path):
    settings = {"init": joint, "overrides": {"training.epochs": 1}}
    model = train(tmp_path / "tuned", None, train=tiny_corpus(), **settings)
    assert model.evaluate(gold).syntax["LAS"].f1 > 0.9


def test_a_changed_tree_is_not_resumed_from(parser_folder, gold, tmp_path):
    (tree,) = gold[0].trees
    changed = [replace(gold[0], trees=[tree._replace(heads=[0] * len(tree.heads))]), *gold[1:]]
    with pytest.raises(NerloomError, match="differs in data"):
        train(parser_folder, train=changed * 10, dev=gold, resume=True)


def test_what_cannot_parse_or_teach_is_refused(model_folder, tmp_path):
    with pytest.raises(NerloomError, match="no trees to learn from"):
        train(tmp_path / "model", train=tiny_corpus())
    with pytest.raises(NerloomError, match="cannot parse"):
        build("parser", "biomedical", {"model": model_folder})


def test_a_word_of_several_rows_has_one_arc(file, tmp_path):
    rows = ["1 geht _ VERB _ _ 0 root _ _", "2-3 im _ _ _ _ _ _ _ _", "2 in _ ADP _ _ 4 case _ _"]
    rows += ["3 dem _ DET _ _ 4 det _ _", "4 Haus _ NOUN _ _ 1 obl _ _"]
    (document,) = read(file("de.conllu", "\n".join(rows).replace(" ", "\t") + "\n"))
    assert document.trees == [(["VERB", "ADP", "NOUN"], [0, 2, 0], ["root", "case", "obl"])]
    other = document.trees[0]._replace(heads=[1, 1, 1], relations=["dep", "root", "dep"])
    nerloom.write([replace(document, parses=[other])], tmp_path / "out.conllu")
    assert read(tmp_path / "out.conllu")[0].trees == [other]
