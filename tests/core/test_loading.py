"""What a model is loaded with: filters and overrides, which it can be saved with."""

import json
import shutil

import pytest

import nerloom
from helpers import SAMPLES, named, read

TEXT = "The patient was given cisplatin for renal failure."


@pytest.fixture(scope="module")
def article():
    return read(SAMPLES / "pubmed.xml")[0]


def test_only_some_types_of_section_keep_their_mentions(cli, article):
    everything = nerloom.to_dataframe(nerloom.load("biomedical").tag(article))
    wanted = everything[everything.section_type.isin(["methods", "results"])]
    assert 0 < len(wanted) < len(everything)
    arguments = "--sections", "methods", "--sections", "results", "-o", "out.jsonl"
    assert cli("tag", "biomedical", SAMPLES / "pubmed.xml", *arguments).status == 0
    assert [entity.start for entity in read("out.jsonl")[0].entities] == list(wanted.start)


def test_an_unknown_type_of_section_and_a_text_without_sections_are_named(cli, model_folder):
    tag = "tag", model_folder, "--text", TEXT, "--sections"
    assert "Did you mean 'results'?" in cli(*tag, "result").err
    assert "a text with no sections" in cli(*tag, "results").err
    assert len(json.loads(cli(*tag, "other").out)["entities"]) == 2


def test_gold_in_other_sections_is_no_miss(article):
    gold = [nerloom.load("biomedical").tag(article)]
    assert nerloom.load("biomedical", sections=["title"]).evaluate(gold).f1 == 1


def test_a_model_is_saved_with_its_overrides_and_its_filter(model_folder, tmp_path):
    source = shutil.copytree(model_folder, tmp_path / "source")
    nerloom.load(source, overrides=["refiners+=[repeats]"], only=["Disease"]).save(tmp_path / "new")
    shutil.rmtree(source)
    saved = nerloom.load(tmp_path / "new")
    assert saved.spec["refiners"][-1]["name"] == "repeats"
    assert named(saved.tag(TEXT)) == [("renal failure", "Disease")]
    assert len(nerloom.load(tmp_path / "new", only=[]).tag(TEXT).entities) == 2


def test_saving_replaces_a_model_only_if_told_to_and_never_other_files(model, file, tmp_path):
    model.save(tmp_path / "new")
    with pytest.raises(nerloom.NerloomError, match="overwrite=True"):
        model.save(tmp_path / "new")
    nerloom.load(tmp_path / "new", only=["Chemical"]).save(tmp_path / "new", overwrite=True)
    assert named(nerloom.load(tmp_path / "new").tag(TEXT)) == [("cisplatin", "Chemical")]
    with pytest.raises(nerloom.NerloomError, match="holds other files"):
        model.save(file("mine/notes.txt", "").parent, overwrite=True)


def test_a_list_that_replaces_the_models_own_says_what_it_takes_away(caplog):
    nerloom.load("biomedical", overrides=["refiners=[repeats]"])
    assert "takes away the model's abbreviations" in caplog.text


def test_lookup_takes_terms_and_files_of_terms(cli, file):
    lookup = "lookup", "biomedical", "--set", "linker=dictionary"
    terms = file("terms.txt", "\ufeffgout\r\n\r\nqzxw\r\n")
    lines = list(map(json.loads, cli(*lookup, "Aspirin", terms, "--json").out.splitlines()))
    best = [(line["term"], [c["concept"] for c in line["candidates"][:1]]) for line in lines]
    assert best == [("Aspirin", ["MESH:D001241"]), ("gout", ["MESH:D006073"]), ("qzxw", [])]
    assert lines[0]["candidates"][0]["concept_name"] == "Aspirin"
    row = cli(*lookup, "gout").out.splitlines()[1]
    assert row.split()[:3] == ["gout", "MESH:D006073", "Gout"]
    assert "absent.txt: cannot be read" in cli(*lookup, "absent.txt").err
    assert "two.csv:2: expected one" in cli(*lookup, file("two.csv", '"1,2-diol"\ngout,1')).err


def test_lookup_can_keep_to_one_label(model):
    linking = nerloom.load("biomedical", overrides={"linker": "dictionary"})
    assert linking.lookup("aspirin", "Chemical")[0].name == "Aspirin"
    assert "Aspirin" not in [concept.name for concept in linking.lookup("aspirin", "Species")]
    assert linking.lookup(" ") == []
    with pytest.raises(nerloom.NerloomError, match="Did you mean 'Chemical'"):
        linking.lookup("aspirin", "chemical")
    with pytest.raises(nerloom.NerloomError, match="no linker"):
        model.lookup("aspirin")
