"""What a saved model's linker keeps, and when it reads its sources again."""

import json
import shutil
from pathlib import Path

import pytest

import nerloom
from helpers import TINY_SPEC

DISEASES = "id,name\nD:1,Gout\nD:2,Malaria\n"


def write_mentions(path, *mentions):
    """A document for each: a name, a label, and perhaps an id."""
    lines = []
    for name, label, *id in mentions:
        entity = {"start": 6, "end": 6 + len(name), "label": label}
        entities = [entity | {"concept": id[0]} if id else entity]
        lines.append(json.dumps({"text": f"It is {name} .", "entities": entities}) + "\n")
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(lines))


def ids(cli, model, *mentions, settings=()):
    write_mentions("in.jsonl", *mentions)
    lines = cli("link", model, "in.jsonl", *settings).out.splitlines()
    return [json.loads(line)["entities"][0].get("concept") for line in lines]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved-linker")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("diseases.csv").write_text(DISEASES)
        write_mentions("data/train.jsonl", *[("podagra", "Disease", "D:1")] * 3)
        sources = {"sources": {"Disease": ["diseases.csv"]}}
        parts = {
            "mixers": [{"name": "terms", **sources}],
            "linker": {"name": "dictionary", **sources},
        }
        nerloom.train(TINY_SPEC | parts, "data", out="model", overrides={"training.epochs": 1})
    return folder


@pytest.fixture(autouse=True)
def model_and_source(trained, cli, tmp_path):
    shutil.copytree(trained, tmp_path, dirs_exist_ok=True)


def test_link_keeps_the_ids_of_a_label_that_the_model_cannot_link(cli):
    mentions = [("gout", "Disease", "OLD:1"), ("biopsy", "Procedure", "P:1")]
    assert ids(cli, "model", *mentions) == ["D:1", "P:1"]


def test_a_source_that_the_user_names_is_read_again(cli):
    Path("diseases.csv").write_text("id,name\nY:1,Gout\n")
    settings = ["--set", "linker.sources={Disease: [diseases.csv]}"]
    assert ids(cli, "model", ("gout", "Disease"), settings=settings) == ["Y:1"]
    assert ids(cli, "model", ("gout", "Disease")) == ["D:1"]


@pytest.mark.parametrize("has_source", [True, False])
def test_fine_tuning_keeps_the_learned_ids_and_adds_to_them(cli, has_source):
    if not has_source:
        Path("diseases.csv").unlink()
    write_mentions("more/train.jsonl", *[("marsh fever", "Disease", "D:2")] * 3)
    assert cli("train", "--init", "model", "--data", "more", "--out", "tuned").status == 0
    shutil.rmtree("model")
    found = ids(cli, "tuned", ("podagra", "Disease"), ("marsh fever", "Disease"))
    assert found[0] == "D:1" and (found[1] == "D:2" or not has_source)
