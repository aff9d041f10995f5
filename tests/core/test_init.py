"""Fine-tuning a saved model with `--init`."""

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file

import nerloom
from helpers import TINY_SPEC, named
from nerloom import Document, Entity

STILL = ["--set=training.epochs=1", "--set=training.learning_rate=1e-9"]
TEXT = "The patient was given cisplatin for breast cancer."
GENES = ["BRCA1", "TP53", "EGFR", "KRAS"]


def weight(folder, name):
    return load_file(folder / "weights.safetensors")[name]


def gene_sentences():
    return [
        Document(gene, f"Tests found {gene} again.", [Entity(12, 12 + len(gene), "Gene")])
        for gene in GENES * 10
    ]


def scored(model):
    return [(e.text, e.label, round(e.score, 3)) for e in model.tag(TEXT).entities]


@pytest.fixture
def genes(file):
    return file("genes.conll", "BRCA1\tB-Gene\n")


def test_a_run_starts_from_a_models_weights_vocabulary_and_labels(cli, file, model, model_folder):
    data = file("a.conll", "gout\tB-Disease\n")
    status, _, err = cli("train", "--init", model_folder, "--train", data, "--out", "m", *STILL)
    assert status == 0 and "teaches nothing about Chemical" in err
    assert nerloom.load("m").evaluate("sample").labels == model.evaluate("sample").labels


@pytest.mark.slow
@pytest.mark.parametrize("decoder", ["softmax", "crf", "pytorch-crf", "span", "discontinuous"])
def test_labels_are_matched_by_name_when_one_is_added_between_them(cli, file, tmp_path, decoder):
    gold = Document("", TEXT, [Entity(22, 31, "Chemical"), Entity(36, 49, "Disease")])
    spec = TINY_SPEC | {
        "decoder": decoder,
        "training": {"epochs": 1, "batch_size": 1, "learning_rate": 0.03},
    }
    nerloom.train(spec, train=[gold] * 30, out=tmp_path / "base")
    data = file("a.conll", "stent\tB-Device\n")
    assert cli("train", "--init", "base", "--train", data, "--out", "m", *STILL).status == 0
    tuned = nerloom.load("m")
    assert tuned.labels == ["Chemical", "Device", "Disease"]
    assert named(tuned.tag(TEXT)) == named(gold)


@pytest.mark.slow
def test_a_new_label_is_learned_and_the_old_ones_are_kept(tmp_path):
    model, quick = nerloom.load("biomedical"), {"training": {"batch_size": 8, "adversarial": 0}}
    tuned = nerloom.train(init="biomedical", train=gene_sentences(), out=tmp_path, overrides=quick)
    assert named(tuned.tag("Tests found TP53 again.")) == [("TP53", "Gene")]
    assert tuned.evaluate("sample").f1 >= model.evaluate("sample").f1 - 0.02


def test_a_label_is_dropped_only_when_asked(cli, genes, model_folder):
    command = ["train", "--init", model_folder, "--train", genes, *STILL]
    assert cli(*command, "--labels", "Chemical=", "--out", "m").status == 0
    assert nerloom.load("m").labels == ["Disease", "Gene"]
    assert ("breast cancer", "Disease") in named(nerloom.load("m").tag(TEXT))


def test_the_rows_of_a_new_label_owe_nothing_to_the_old(cli, genes, model_folder, tmp_path):
    cli("train", "--init", model_folder, "--train", genes, "--out", "m", *STILL)
    old, new = (
        weight(folder, "decoder.linear.weight") for folder in (model_folder, tmp_path / "m")
    )
    assert torch.equal(new[: len(old)], old) and new[len(old) :].abs().max() < 1e-5


def test_a_decoder_that_starts_anew_does_not_redraw_the_old_ones_first_weights(cli, file, tmp_path):
    spec, data = file("s.yaml", json.dumps(TINY_SPEC)), file("a.conll", "gout\tB-X\n")
    cli("train", spec, "--train", data, "--out", "base", *STILL)
    err = cli(
        "train", "--init=base", "--train", data, "--set=decoder=softmax", "--out=m", *STILL
    ).err
    first, second = (weight(tmp_path / name, "decoder.linear.weight") for name in ("base", "m"))
    assert "the decoder is reinitialised" in err and not torch.allclose(first, second, atol=0.01)


def test_a_few_dev_mentions_leave_the_calibration_nearly_alone(model, model_folder, tmp_path):
    wrong = [Document("", TEXT, [Entity(4, 11, "Disease")])] * 3
    still = {"training.epochs": 1, "training.learning_rate": 1e-9}
    for name, dev in {"few": wrong, "none": None}.items():
        tuned = nerloom.train(
            init=model_folder, train=wrong, dev=dev, out=tmp_path / name, overrides=still
        )
        (*_, chemical), (*_, disease) = scored(tuned)
        (*_, old_chemical), (*_, old_disease) = scored(model)
        assert chemical == old_chemical and disease == pytest.approx(old_disease, abs=0.06)


@pytest.mark.parametrize(
    "setting", ["encoder.dropout=0.4", "mixers+=[attention]", "mixers+=bilstm"]
)
def test_a_change_is_allowed_where_the_old_weights_fit(cli, genes, model_folder, tmp_path, setting):
    command = ["train", "--init", model_folder, "--train", genes, "--out", "m", "--set", setting]
    assert cli(*command, *STILL).status == 0
    assert nerloom.load("m").labels == ["Chemical", "Disease", "Gene"]
    name = "encoder.embedding.weight"
    torch.testing.assert_close(weight(tmp_path / "m", name), weight(model_folder, name))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gru-scanet --init MODEL --out m", "in its encoder.embedding and encoder.hidden"),
        ("--init MODEL --set encoder.min_count=9 --out m", "in its encoder.min_count"),
        ("--init MODEL --set encoder=lexical --out m", "in its encoder."),
        ("--init MODEL --out MODEL --overwrite", "--init reads this folder"),
        ("--init absent --out m", "not a model"),
        ("--out m", "give a spec"),
    ],
)
def test_a_mistake_is_refused(cli, model_folder, arguments, message):
    given = [model_folder if word == "MODEL" else word for word in arguments.split()]
    status, _, err = cli("train", "--data", "sample", *given)
    assert status == 2 and message in err


def test_a_model_holds_its_lists_of_names(cli, file, genes, model_folder, tmp_path):
    wards = file("wards.txt", "Ward 7\n")
    refiner = "--set=refiners+=[{name: names, add: {Ward: wards.txt}}]"
    cli("train", "--init", model_folder, "--train", genes, "--out", "m", refiner, *STILL)
    shutil.move(tmp_path / "m", tmp_path / "moved")
    wards.write_text("Ward 9\n")
    text = "From Ward 7 to Ward 9."

    def wards_of(folder, *overrides):
        return named(nerloom.load(folder, overrides=overrides, only=["Ward"]).tag(text))

    assert wards_of("moved") == [("Ward 7", "Ward")]
    assert wards_of("moved", "refiners.0.add={Ward: wards.txt}") == [("Ward 9", "Ward")]
    wards.unlink()
    assert cli("train", "--init", "moved", "--train", genes, "--out", "again", *STILL).status == 0
    assert wards_of("again") == [("Ward 7", "Ward")]
