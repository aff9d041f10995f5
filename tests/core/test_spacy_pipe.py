import shutil
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc

from nerloom import NerloomError
from nerloom.api import Concept

TEXT = "The patient was given cisplatin for renal failure."


def pipeline(model, **config):
    nlp = spacy.blank("en")
    nlp.add_pipe("nerloom", config={"model": str(model), **config})
    return nlp


def mentions(doc):
    return [span.text for span in doc.ents]


def test_a_saved_pipeline_holds_its_model(model_folder, tmp_path):
    pipeline(shutil.copytree(model_folder, tmp_path / "model")).to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "model")
    moved = (tmp_path / "saved").rename(tmp_path / "moved")
    spacy.load(moved).to_disk(moved)
    assert mentions(spacy.load(moved)(TEXT)) == ["cisplatin", "renal failure"]


def test_the_saved_copy_wins_over_the_folder_that_it_came_from(model_folder, tmp_path):
    pipeline(model_folder).to_disk(tmp_path)
    manifest = tmp_path / "nerloom" / "model.json"
    manifest.write_text(manifest.read_text().replace('"Chemical"', '"Drug"'))
    assert spacy.load(tmp_path)(TEXT).ents[0].label_ == "Drug"


def test_a_pipeline_saved_with_no_copy_uses_the_folder_in_its_config(model_folder, tmp_path):
    pipeline(model_folder).to_disk(tmp_path)
    shutil.rmtree(tmp_path / "nerloom")
    assert mentions(spacy.load(tmp_path)(TEXT)) == ["cisplatin", "renal failure"]


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(NerloomError, match="absent: not a model"):
        pipeline(tmp_path / "absent")(TEXT)


def test_min_score_leaves_out_the_unsure(model, model_folder):
    unsure, sure = sorted(model.tag(TEXT).entities, key=lambda entity: entity.score)
    nlp = pipeline(model_folder, min_score=(unsure.score + sure.score) / 2)
    assert mentions(nlp(TEXT)) == [sure.text]


def test_concepts_reach_the_spans(model, model_folder, monkeypatch):
    tagged, nlp = model.tag(TEXT), pipeline(model_folder)
    drug, disease = tagged.entities
    linked = disease.linked_to([Concept("X:1", "Kidney"), Concept("X:2", "Failure", 0.5, "near")])
    linked = linked.with_attributes(negated=True)
    result = replace(tagged, entities=[drug, linked])
    monkeypatch.setattr(nlp.get_pipe("nerloom").loaded, "tag", lambda text: result)
    doc = Doc(nlp.vocab).from_bytes(nlp(TEXT).to_bytes())
    group = doc.spans["nerloom"]
    assert [s.kb_id_ for s in doc.ents] == [s.kb_id_ for s in group] == ["", "X:1|X:2"]
    assert list(map(list, group.attrs["concepts"])) == [[], ["X:1", "X:2"]]
    assert list(map(list, group.attrs["concept_names"])) == [[], ["Kidney", "Failure"]]
    assert list(map(list, group.attrs["concept_matches"])) == [[], [None, "near"]]
    assert list(group.attrs["attributes"]) == [{}, {"negated": True}]
