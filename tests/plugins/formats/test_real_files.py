"""The public corpora, against the counts that their makers give."""

import json

import pytest

import nerloom
from helpers import read
from nerloom.data.inspection import nested

CDR = "corpora/bc5cdr-pubtator/CDR_{}Set.PubTator.txt"
NCBI = "corpora/ncbi-disease-pubtator/NCBI{}set_corpus.txt"
BIO = {
    "ncbi-disease": (5134, 787, 960),
    "bc5cdr-disease": (4182, 4246, 4424),
    "bc5cdr-chem": (5203, 5347, 5385),
    "bc2gm": (15197, 3061, 6325),
    "jnlpba": (32178, 8575, 6241),
    "linnaeus": (2119, 711, 1433),
    "species-800": (2557, 384, 767),
}
FILES = {
    f"corpora/{name}/{split}.tsv": (count, "conll")
    for name, counts in BIO.items()
    for split, count in zip(("train", "devel", "test"), counts, strict=True)
} | {
    CDR.format("Training"): (9385, "pubtator"),
    CDR.format("Development"): (9591, "pubtator"),
    CDR.format("Test"): (9809, "pubtator"),
    NCBI.format("train"): (5145, "pubtator"),
    NCBI.format("develop"): (787, "pubtator"),
    NCBI.format("test"): (960, "pubtator"),
    "samples/bc5cdr-bioc/CDR_TrainingSet.BioC.xml": (9570, "bioc"),
    "samples/bc5cdr-bioc/CDR_TestSet.BioC.xml": (9928, "bioc"),
    "samples/brat-chia": (6481, "brat"),
    "samples/pubtator3/22439397_abstract_240916.json": (37, "bioc-json"),
    "samples/pubtator3/pubtator3.37026113_240614.json": (33, "bioc-json"),
    "samples/genia-nested/dev.jsonlines": (4714, "jsonl"),
    "samples/genia-nested/test.jsonlines": (5119, "jsonl"),
    "samples/ud-ewt/dev-subset.conllu": (0, "conllu"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_mention_goes_through_jsonl_and_back(shared, name, tmp_path):
    count, format = FILES[name]
    documents = read(shared / name)
    assert sum(len(document.entities) for document in documents) == count

    assert nerloom.write(documents, tmp_path / "between.jsonl") == {}
    assert nerloom.write(read(tmp_path / "between.jsonl"), tmp_path / "back", format=format) == {}
    back = read(tmp_path / "back")
    assert [(d.text, d.entities, d.extra, d.details) for d in back] == [
        (d.text, d.entities, d.extra, d.details) for d in documents
    ]


@pytest.mark.parametrize(
    ("name", "expected", "problems"),
    [
        ("samples/brat-chia", {"documents": 200, "discontinuous": 289}, []),
        ("samples/ud-ewt/dev-subset.conllu", {"sentences": 411}, []),
        ("samples/bc5cdr-bioc/CDR_TrainingSet.BioC.xml", {}, ["does not match"] * 3),
        (NCBI.format("train"), {"misplaced": 1}, ["does not match", "8528200"]),
    ],
)
def test_inspect_finds_the_known_oddities(shared, cli, name, expected, problems):
    report = json.loads(cli("inspect", shared / name, "--json").out)
    assert {key: report[key] for key in expected} == expected
    assert all(part in line for part, line in zip(problems, report["problems"], strict=True))


def test_the_continuous_ranges_nested_in_chia_are_all_found(shared):
    documents = read(shared / "samples/brat-chia")
    inner = [nested([e for e in d.entities if not e.fragments]) for d in documents]
    assert sum(len({entity.ranges for entity in entities}) for entities in inner) == 2183
