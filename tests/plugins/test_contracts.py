import pytest

from helpers import REGISTRY, SAMPLES
from nerloom.api import Choice
from nerloom.backends.export.export import unportable
from nerloom.contracts.kinds import KINDS
from nerloom.testing import check_component

# The checks of every kind but the formats train a model.
BUILT_IN = [
    pytest.param(c.kind, c.name, marks=() if c.kind == "format" else pytest.mark.slow)
    for c, origin in REGISTRY.entries()
    if origin == "nerloom"
]
SMALL = {
    "bigru": {"hidden": 32},
    "dependencies": {"arc_width": 8, "relation_width": 4, "weight": 0.3},
    "gat": {"units": 8, "layers": 1},
    "parallel": {"branches": [[{"name": "gat", "units": 8, "relations": True}, "dense"], []]},
    "discontinuous": {"hidden": 32, "max_width": 4},
}


@pytest.mark.parametrize(("kind", "name"), BUILT_IN)
def test_every_built_in_keeps_its_contract(kind, name, request):
    fixture, options = request.getfixturevalue, SMALL.get(name)
    if name == "transformer":
        options = {"model": str(fixture("bert"))}
    elif name == "stack":
        options = {"encoders": [{"name": "transformer", "model": str(fixture("bert"))}, "lexical"]}
    elif name == "vocabulary":
        options = {"file": str(fixture("file")("ours.csv", "name,label\ngout,Disease\n"))}
    elif name == "tracker":
        fixture("mlflow_store")
    elif kind == "parser":
        options = {
            "biomedical": lambda: {"model": str(fixture("parser_folder"))},
            "conllu": lambda: {"files": str(fixture("treebank"))},
            "spacy": lambda: {"model": fixture("spacy_model")},
            "stanza": lambda: fixture("stanza_options"),
        }[name]()
    sample = next(SAMPLES.glob(f"{name}.*"), None) if kind == "format" else None
    check_component(kind, name, options, sample=sample, registry=REGISTRY)


@pytest.mark.slow
def test_a_transformer_with_context_and_adapters_keeps_it_too(bert):
    options = {"model": str(bert), "context": 4, "lora": 8}
    check_component("encoder", "transformer", options, training={"epochs": 5}, registry=REGISTRY)


def test_every_stage_but_pytorch_crf_is_held_to_the_export_check():
    stages = [entry for entry in REGISTRY.entries() if KINDS[entry.component.kind].trains]
    refused = [entry.component.name for entry in stages if unportable(Choice("", entry, None))]
    assert refused == ["pytorch-crf"]
