import json
import sys

import pytest

from helpers import REGISTRY, run
from nerloom import NerloomError
from nerloom.specs.layers import builtin_specs
from nerloom.specs.spec import load_spec


def resolved(spec, *overrides):
    return load_spec(spec, REGISTRY, overrides).as_dict()


@pytest.mark.parametrize("name", builtin_specs())
def test_a_resolved_spec_resolves_to_itself(name):
    assert resolved(resolved(name)) == resolved(name)


def test_layers_apply_in_order(file):
    file("base.yaml", "extends: biobygans\ntraining: {learning_rate: 5e-5}\nparser: {model: a}")
    path = file("mine.yaml", "\ufeffextends: base.yaml\r\ndecoder: crf\r\ntraining: {epochs: 7}")
    spec = resolved(path, "mixers.1.layers=2", "training.epochs=3")
    assert (spec["parser"], spec["decoder"]["name"]) == ({"name": "spacy", "model": "a"}, "crf")
    assert (spec["mixers"][1]["layers"], spec["mixers"][1]["heads"]) == (2, 12)
    assert (spec["training"]["epochs"], spec["training"]["learning_rate"]) == (3, 5e-5)


def test_another_component_starts_from_its_own_defaults():
    assert (
        resolved("biobert", "encoder=bigru")["encoder"] == resolved({"encoder": "bigru"})["encoder"]
    )


def test_a_bare_transformer_is_not_wrecked_by_the_rate_for_new_layers():
    assert resolved({"encoder": "transformer"})["training"]["pretrained_learning_rate"] == 3e-5


def test_every_fault_is_reported_at_once_with_line_path_and_cure(cli, file):
    spec = "encoder: bigrew\nmixers:\n  - name: gat\n    layer: 2\n"
    spec += "training:\n  epochs: -1\ndecodr: crf"
    status, out, err = cli("check", file("a.yaml", spec), "--set", "training.sed=1")
    assert (status, out) == (2, "")
    for fault in [
        "a.yaml:1: encoder: unknown encoder 'bigrew'. Did you mean 'bigru'?",
        "a.yaml:3: mixers.0: 'gat' needs a parse",
        "a.yaml:4: mixers.0.layer: unknown option. Did you mean 'layers'?",
        "a.yaml:6: training.epochs: Input should be greater than 0",
        "a.yaml:7: decodr: unknown key. Did you mean 'decoder'?",
        "--set: training.sed: unknown option. Did you mean 'seed'?",
    ]:
        assert fault in err


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BOMB, "aliases expanded"),
        ("a: &a [*a]", "aliases expanded"),
        ("#" * 1_000_001, "at most 1,000,000 bytes"),
        ("encoder: bigru\nencoder: transformer", r"a\.yaml:2: .*duplicate key"),
        ("encoder: !!python/name:os.getcwd", "not valid YAML"),
        ("extends: a.yaml", "in a circle"),
        ("- bigru", "key: value"),
    ],
    ids=range(7),
)
def test_an_unsound_file_is_refused(file, content, message):
    with pytest.raises(NerloomError, match=message):
        resolved(file("a.yaml", content))


def test_light_commands_import_no_heavy_library():
    script = (
        "import contextlib, json, sys\nfrom nerloom.cli import main\n"
        "for line in ['--help', 'plugins', 'plugins gat', 'check biobygans', 'schema']:\n"
        "    with contextlib.suppress(SystemExit): main(line.split())\n"
        "print(json.dumps(list(sys.modules)))"
    )
    out = run(sys.executable, "-c", script)
    assert "syntax-features" in out
    assert not {"torch", "transformers", "spacy", "stanza", "numpy"} & {
        *json.loads(out.splitlines()[-1])
    }


@pytest.mark.parametrize(
    ("spec", "settings", "new", "pretrained"),
    [
        ("light", "encoder=transformer", 6e-3, 3e-5),
        ("gru-scanet", "encoder=transformer", 1e-3, 3e-5),
        ("biobygans", "encoder=bigru", 1e-3, 3e-5),
        ("biobygans", "encoder.model=other", 3e-5, 3e-5),
        ("biobert", "encoder.lora=8", 1e-3, 3e-5),
        ("biobert", "encoder.frozen=true", 1e-3, 3e-5),
        ("biobert", "training.learning_rate=1e-3", 1e-3, 3e-5),
        ("biobert", "training.learning_rate=5e-5", 5e-5, 5e-5),
        ("biobert", "training.learning_rate=2e-5 encoder=bigru", 2e-5, 2e-5),
        ("light", "training.pretrained_learning_rate=2e-3 encoder=transformer", 6e-3, 2e-3),
        ({"extends": "biobert", "encoder": "lexical"}, "", 1e-3, 3e-5),
        ({"encoder": "bigru", "training": {"learning_rate": 1e-5}}, "encoder.hidden=8", 1e-5, 1e-5),
    ],
)
def test_new_and_pretrained_weights_each_get_a_rate_that_suits(spec, settings, new, pretrained):
    training = resolved(spec, *settings.split())["training"]
    assert (training["learning_rate"], training["pretrained_learning_rate"]) == (new, pretrained)


def test_settings_that_were_tuned_for_one_encoder_are_not_handed_to_another():
    assert resolved("light", "encoder.width=64")["training"]["adversarial"] == 4
    assert resolved("light", "encoder=transformer")["training"]["adversarial"] == 0
    kept = resolved("light", "training.adversarial=1", "encoder=transformer")
    assert kept["training"]["adversarial"] == 1
    layered = {"extends": "biobert", "training": {"layer_decay": 0.9}}
    assert resolved(layered, "encoder=bigru")["training"]["layer_decay"] == 1


def test_plus_equals_appends_to_a_list():
    def names(key, *settings):
        return [choice["name"] for choice in resolved("light-biomedical", *settings)[key]]

    assert names("refiners", "refiners+=[repeats]") == ["abbreviations", "repeats"]
    assert names("mixers", "mixers+={name: attention, heads: 2}")[-2:] == ["bilstm", "attention"]
    assert names("refiners", "refiners=null", "refiners+=[repeats]") == ["repeats"]
    with pytest.raises(NerloomError, match=r"--set: encoder: `\+=` appends to a list"):
        resolved("light", "encoder+=[bigru]")


def test_check_shows_a_saved_model(cli):
    status, out, _ = cli("check", "biomedical-full", "--set", "refiners+=[repeats]")
    assert status == 0 and "dictionary" in out and "repeats" in out
