import json
import shutil

import jsonschema
import pytest
import torch

import nerloom
from helpers import REGISTRY, found, inputs_of
from nerloom import NerloomError, Registry
from nerloom.api import Component, Sentence
from nerloom.authoring.reference import spec_schema
from nerloom.authoring.starters import starter
from nerloom.authoring.starters.encoder import StarterEncoder
from nerloom.model.builder import Builder
from nerloom.specs.fingerprint import fingerprint
from nerloom.specs.spec import load_spec
from nerloom.testing.corpus import tiny_corpus

TRAINING = {"epochs": 1, "batch_size": 12, "learning_rate": 0.02, "pretrained_learning_rate": 0.005}


def stack(*encoders):
    return {"encoder": {"name": "stack", "encoders": list(encoders)}, "loggers": []}


class Penalised(StarterEncoder):
    def loss(self, states, mask, inputs):
        return states[mask].square().sum()


def test_each_piece_joins_the_states_of_its_own_word(bert):
    registry = Registry()
    registry.add(Component("encoder", "penalised", Penalised, starter("encoder").options))
    spec = load_spec(stack("penalised", {"name": "transformer", "model": str(bert)}), registry)
    sentences = [Sentence(["famotidine", "the", "heparin"]), Sentence(["gout"])]
    encoder = Builder(["X"]).stages(spec, sentences)[0].eval()
    by_word, by_piece = (m(None, inputs_of(m, *sentences)) for m in encoder.members)

    inputs = inputs_of(encoder, *sentences)
    states = encoder(None, inputs)
    assert torch.equal(states[0], torch.cat([by_word[0, [0, 0, 1, 2, 2]], by_piece[0]], -1))
    assert torch.equal(states[1, 0], torch.cat([by_word[1, 0], by_piece[1, 0]]))
    own_loss = by_word[0].square().sum() + by_word[1, 0].square().sum()
    torch.testing.assert_close(encoder.loss(states, None, inputs), own_loss)


def test_check_reports_each_inner_fault_at_its_line(cli, file):
    lines = [
        "encoder:",
        "  name: stack",
        "  encoders:",
        "    - lexcal",
        "    - {name: bigru, hiden: 3}",
    ]
    status, _, err = cli("check", file("s.yaml", "\n".join(lines)))
    err = " ".join(err.split())
    assert status == 2 and "2 faults" in err
    assert "s.yaml:4: encoder.encoders.0: unknown encoder 'lexcal'" in err
    assert "s.yaml:5: encoder.encoders.1.hiden: unknown option" in err and "'hidden'" in err


@pytest.mark.parametrize("encoders", [[], "bigru", [3]])
def test_anything_but_a_list_of_encoders_is_refused(encoders):
    with pytest.raises(NerloomError, match=r"1 fault(.|\n)*encoder\.encoders"):
        load_spec({"encoder": {"name": "stack", "encoders": encoders}}, REGISTRY)


def test_inner_options_can_be_set_and_are_in_the_schema():
    spec = load_spec(stack("lexical", "bigru"), REGISTRY, ["encoder.encoders.1.hidden=7"])
    assert spec.as_dict()["encoder"]["encoders"][1]["hidden"] == 7
    validator = jsonschema.Draft202012Validator(spec_schema(REGISTRY))
    assert validator.is_valid(spec.as_dict()) and validator.is_valid(stack("bigru"))
    assert not validator.is_valid(stack({"name": "bigru", "hiden": 7}))


def test_the_fingerprint_has_the_inner_files_and_no_others(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file("glove.txt", "gout 1 2\n"), file("lexical/model.json", "{}")
    spec = load_spec(stack({"name": "lexical", "vectors": "glove.txt"}), REGISTRY)
    assert list(fingerprint(spec.pipeline())["files"]) == ["glove.txt"]


@pytest.mark.slow
def test_a_stack_with_a_strangers_encoder_trains_moves_and_exports(bert, tmp_path):
    registry, corpus = Registry(), tiny_corpus()
    registry.add(starter("encoder"))
    source = shutil.copytree(bert, tmp_path / "source")
    inner = stack({"name": "transformer", "model": str(source), "context": 4})["encoder"]
    training = TRAINING | {"adversarial": 0.1, "layer_decay": 0.9}
    spec = stack(inner, "(starter)") | {"pooling": "mean", "training": training}
    model = nerloom.train(spec, train=corpus * 30, out=tmp_path / "m", registry=registry)
    shutil.rmtree(source)
    assert model.evaluate(corpus).f1 > 0.9

    agreement = nerloom.export(tmp_path / "m", tmp_path / "e", check=corpus, registry=registry)
    assert agreement.score_gap < 1e-4
    exported = nerloom.load(tmp_path / "e", registry=registry)
    assert found(*exported.tag(corpus)) == found(*model.tag(corpus))
    with pytest.raises(NerloomError, match=r"needs the encoder '\(starter\)'"):
        nerloom.load(tmp_path / "m")
    assert json.loads((tmp_path / "m/model.json").read_text())["spec"]["pooling"] == "mean"


def test_an_inner_encoder_that_cannot_export_is_named(tmp_path):
    registry = Registry()
    registry.add(Component("encoder", "odd", StarterEncoder, starter("encoder").options))
    spec = stack("odd") | {"training": TRAINING}
    nerloom.train(spec, train=tiny_corpus(), out=tmp_path / "m", registry=registry)
    with pytest.raises(NerloomError, match=r"the encoder 'odd' .*cannot be exported"):
        nerloom.export(tmp_path / "m", tmp_path / "e", registry=registry)
