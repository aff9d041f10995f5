import json
import shutil

import pytest

import nerloom
from helpers import REGISTRY, named
from nerloom.model.folder import BUNDLED, SavedModel
from nerloom.specs.spec import load_spec

FOLDER = BUNDLED / "biomedical"


def test_it_tags_offline(cli):
    text = "Tacrolimus caused thrombotic microangiopathy (TMA) in two children."
    entities = json.loads(cli("tag", "biomedical", "--text", text).out)["entities"]
    assert [(text[e["start"] : e["end"]], e["label"]) for e in entities] == [
        ("Tacrolimus", "Chemical"),
        ("thrombotic microangiopathy", "Disease"),
        ("TMA", "Disease"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- asthma\n- hypertension\n- pneumonia\n", ["asthma", "hypertension", "pneumonia"]),
        ("asthma\nhypertension\npneumonia\n", ["asthma", "hypertension", "pneumonia"]),
        ("gout", ["gout"]),
        ("She had acute renal\nfailure.", ["acute renal\nfailure"]),
        ("Hyper\xadtension was seen.", ["Hyper\xadtension"]),
        ("She had hyper-\ntension.", ["hyper-\ntension"]),
        ("She had TA (tranexamic acid).", ["TA", "tranexamic acid"]),
        ("She had tranexamic acid [TA].", ["tranexamic acid", "TA"]),
    ],
)
def test_it_reads_text_as_it_is_laid_out(text, expected):
    assert [entity.text for entity in nerloom.load("biomedical").tag(text).entities] == expected


def test_it_fits_in_eight_megabytes():
    assert sum(path.stat().st_size for path in FOLDER.rglob("*") if path.is_file()) <= 8_000_000


def test_it_was_trained_by_the_spec_beside_it():
    saved = json.loads((FOLDER / "model.json").read_text())["spec"]
    assert (
        load_spec(saved, REGISTRY).as_dict() == load_spec(FOLDER / "spec.yaml", REGISTRY).as_dict()
    )


def test_a_model_of_your_own_with_that_name_comes_first(model_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "biomedical").mkdir()
    assert nerloom.load("biomedical").spec["encoder"]["name"] == "lexical"
    shutil.copytree(model_folder, "biomedical", dirs_exist_ok=True)
    assert nerloom.load("biomedical").spec["encoder"]["name"] == "bigru"


def test_training_goes_on_from_it_offline(tmp_path):
    overrides = {"training.epochs": 1, "training.learning_rate": 1e-4, "loggers": []}
    model = nerloom.train(data="sample", init="biomedical", out=tmp_path, overrides=overrides)
    assert model.training["init_sha256"] == SavedModel.open(FOLDER).checksum()
    assert named(model.tag("She took tacrolimus.")) == [("tacrolimus", "Chemical")]


def test_it_scores_on_the_raw_test_abstracts_as_its_card_says(shared):
    scores = nerloom.load("biomedical").evaluate("bc5cdr-pubtator")
    assert scores.f1 >= 0.85 and scores.calibration_error < 0.05
    assert f"| {100 * scores.f1:.1f} |" in (FOLDER / "README.md").read_text()
