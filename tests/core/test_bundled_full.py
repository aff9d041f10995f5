"""The bundled model `biomedical-full`."""

import json
import re

import pytest

import nerloom
from helpers import REGISTRY, ROOT, named
from nerloom import Document, Entity
from nerloom.model.folder import BUNDLED
from nerloom.specs.spec import load_spec
from nerloom_encoders.lexical import subwords

FOLDER = BUNDLED / "biomedical-full"
TEXT = "Pembrolizumab was given for BRAF V600E melanoma after COVID-19 in mice."


@pytest.fixture(scope="module")
def model():
    return nerloom.load("biomedical-full")


def test_it_finds_and_links_each_kind_offline(cli):
    entities = json.loads(cli("tag", "biomedical-full", "--text", TEXT).out)["entities"]
    assert [(TEXT[e["start"] : e["end"]], e["label"], e.get("concept")) for e in entities] == [
        ("Pembrolizumab", "Chemical", "MESH:C582435"),
        ("BRAF", "Gene", "NCBIGene:109880"),
        ("V600E", "Variant", "HGVS:p.Val600Glu"),
        ("melanoma", "Disease", "MESH:D008545"),
        ("COVID-19", "Disease", "MESH:D000086382"),
        ("mice", "Species", "NCBITaxon:10090"),
    ]


@pytest.mark.parametrize("case", [str, str.upper, str.title])
def test_it_reads_any_case(model, case):
    found = named(model.tag(case("Cisplatin caused renal failure in rats.")))
    expected = [("Cisplatin", "Chemical"), ("renal failure", "Disease"), ("rats", "Species")]
    assert found == [(case(text), label) for text, label in expected]


def test_it_reads_a_list(model):
    found = named(model.tag("- asthma\n- heparin\n- HeLa cells\n"))
    assert found == [("asthma", "Disease"), ("heparin", "Chemical"), ("HeLa", "CellLine")]


def test_it_fits_in_twenty_megabytes_with_its_vectors():
    files = [subwords.BUNDLED, *(path for path in FOLDER.rglob("*") if path.is_file())]
    assert sum(path.stat().st_size for path in files) <= 20_000_000


def test_it_was_trained_by_the_spec_that_rebuilds_it(model):
    committed = load_spec(ROOT / "tools/biomedical-full/third.yaml", REGISTRY)
    assert load_spec(model.spec, REGISTRY).decisive_settings() == committed.decisive_settings()


def test_training_goes_on_from_it_offline(tmp_path):
    own = [Document("1", "She had gout.", [Entity(8, 12, "Disease")])]
    overrides = {"training.epochs": 1, "training.augment.terms": 0, "loggers": []}
    tuned = nerloom.train(train=own, init="biomedical-full", out=tmp_path, overrides=overrides)
    assert "files" not in tuned.network.mixers[1].numbers  # so it learns as it will answer
    (gene,) = tuned.tag("BRCA1 was mutated.").entities
    assert (gene.label, gene.concepts[0].id) == ("Gene", "NCBIGene:672")


def test_it_scores_on_biored_as_its_card_says(shared):
    model = nerloom.load("biomedical-full", overrides={"linker": None})
    scores = model.evaluate("biored")
    # The card's first rows: label, mentions, precision, recall, F1.
    pattern = r"\| (\w+) \| ([\d,]+) \| ([\d.]+) \| ([\d.]+) \| ([\d.]+) \|"
    rows = re.findall(pattern, (FOLDER / "README.md").read_text("utf-8"))[:7]
    assert [row[0] for row in rows] == ["all", *sorted(model.labels)]
    for label, mentions, *points in rows:
        counts = scores if label == "all" else scores.labels[label]
        assert counts.gold == int(mentions.replace(",", ""))
        # int8 rounds differently on other processors, which may move two mentions.
        gap = 0.05 + 200 / counts.predicted
        measured = [100 * counts.precision, 100 * counts.recall, 100 * counts.f1]
        assert measured == pytest.approx(list(map(float, points)), abs=gap), label


def test_ordinary_words_units_and_references_are_no_mentions(model):
    lines = list(nerloom.read(ROOT / "benchmarks/biomedical-full/ordinary.jsonl"))
    wrong = [a.text for a, b in zip(lines, model.tag(lines), strict=True) if named(a) != named(b)]
    assert len(lines) == 33 and len(wrong) <= 3, wrong  # the card's figure
