"""A span that takes in a space, as a mouse easily makes it."""

import json
from dataclasses import replace

import nerloom
from helpers import TINY_SPEC
from nerloom import Document, Entity
from nerloom.testing.corpus import tiny_corpus

SLOPPY = Document("1", "Has gout now.", [Entity(4, 9, "Disease")])
EXACT = Document("1", "Has gout now.", [Entity(4, 8, "Disease")])


def test_it_is_trimmed_for_scoring_on_either_side_and_counted(caplog):
    assert nerloom.score([SLOPPY], [EXACT]).f1 == nerloom.score([EXACT], [SLOPPY]).f1 == 1
    assert caplog.text.count("trimmed white space from the ends of 1 mention.") == 2


def test_it_trains_and_evaluates_as_the_exact_span_does(tmp_path, caplog):
    exact = tiny_corpus()
    sloppy = [
        Document(
            d.id,
            d.text,
            [
                replace(e, end=e.end + (d.text[e.end : e.end + 1] == " "), text="")
                for e in d.entities
            ],
        )
        for d in exact
    ]
    count = sum(entity.text.endswith(" ") for document in sloppy for entity in document.entities)
    first, second = (
        nerloom.train(TINY_SPEC, train=documents, out=tmp_path / name, device="cpu")
        for name, documents in [("exact", exact), ("sloppy", sloppy)]
    )
    assert count > 1 and f"from the ends of {count} mentions" in caplog.text
    assert first.tag(exact) == second.tag(exact)
    assert first.evaluate(exact) == second.evaluate(sloppy)


def test_inspect_counts_it_and_a_conversion_leaves_it(cli, tmp_path):
    nerloom.write([SLOPPY], tmp_path / "a.jsonl")
    report = json.loads(cli("inspect", "a.jsonl", "--json").out)
    assert (report["trimmed"], report["mid_word"]) == (1, 0)
    assert json.loads(cli("convert", "a.jsonl").out)["entities"][0]["text"] == "gout "
