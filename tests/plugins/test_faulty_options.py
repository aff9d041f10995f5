"""`check` refuses what would otherwise fail only once the data is read."""

import sys

import pytest

from helpers import run


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("encoder={name: transformer, context: -1}", "encoder.context"),
        ("encoder={name: transformer, lora: 0}", "encoder.lora"),
        ("encoder={name: transformer, spacing: none}", "encoder.spacing"),
        ("encoder={name: transformer, model: ., revision: v1}", "is a folder"),
        ("encoder.vectors=glove.txt", "no file glove.txt"),
        ("encoder={name: stack, encoders: [{name: lexical, vectors: a.vec}]}", "no file a.vec"),
        ("mixers=[{name: terms, sources: {Disease: mondo.obo}}]", "mondo.obo"),
        ("parser={name: spacy, model: en_absent}", "python -m spacy download en_absent"),
        ("parser={name: spacy, model: .}", "nor a pipeline's folder"),
        ("segmenter={name: spacy, model: en_absent}", "python -m spacy download en_absent"),
        ("parser={name: stanza, pos_model: a.pt, depparse_model: b.pt}", "a.pt"),
        ("parser={name: conllu, files: parses.conllu}", "parses.conllu"),
        ("decoder={name: discontinuous, max_width: 2}", "decoder.max_width"),
        ("loggers=[{name: tracker, service: mlflwo}]", "loggers.0.service"),
        ("training.average=1", "training.average"),
        ("training.layer_decay=0.9", "no pretrained layers"),
    ],
)
def test_check_names_the_fault(settings, cause, cli):
    status, _, err = cli("check", "light", "--set", settings)
    assert status == 2 and cause in " ".join(err.split())


def test_checking_a_transformer_and_a_parser_imports_neither_torch_nor_spacy(spacy_model):
    script = "import sys; sys.modules.update(torch=None, spacy=None); "
    script += "from nerloom.cli import main; main()"
    arguments = "check", "strong", "--set", "training.layer_decay=0.9", "--set", "parser=spacy"
    assert "layer_decay=0.9" in run(sys.executable, "-c", script, *arguments)
