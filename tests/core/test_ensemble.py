"""Several models as one, which keeps the mentions that they vote for."""

import json
import shutil
from dataclasses import dataclass, replace

import pytest

import nerloom
from helpers import TINY_SPEC
from nerloom import Document, Entity, NerloomError
from nerloom.contracts.parts import PipelineStep
from nerloom.model.voting import Voting

TEXT = "The patient was given cisplatin for breast cancer."


@dataclass
class Finds(PipelineStep):
    mentions: list
    added_labels: tuple = ("X",)

    def __call__(self, documents):
        entities = [Entity(*mention[:3], score=mention[3]) for mention in self.mentions]
        return [replace(document, entities=entities) for document in documents]


def voted(*members):
    (document,) = Voting([[member] for member in members])([Document("", TEXT)])
    return [(e.start, e.end, e.label, round(e.score, 3)) for e in document.entities]


def answers(model):
    return [(e.text, e.label, round(e.score, 3)) for e in model.tag(TEXT).entities]


@pytest.fixture(scope="module")
def pair(model_folder, tmp_path_factory):
    """Of a new model and the shared one."""
    folder = tmp_path_factory.mktemp("ensemble")
    spec = TINY_SPEC | {"decoder": "softmax", "refiners": ["repeats"]}
    nerloom.train(spec, "sample", overrides=["training.epochs=1"], out=folder / "second")
    nerloom.ensemble([folder / "second", model_folder], folder / "both")
    return shutil.move(folder / "both", folder / "moved"), folder / "second"


def test_a_score_is_the_mean_with_zero_for_a_miss_and_a_lone_vote_of_three_is_dropped():
    first = Finds([(0, 3, "X", 0.9), (4, 11, "X", 0.95)])
    assert voted(first, Finds([(0, 3, "X", 0.6)]), Finds([])) == [(0, 3, "X", 0.5)]


def test_of_two_edges_the_better_wins_but_one_members_nested_mentions_stay():
    wide, narrow = (36, 49, "X", 0.9), (43, 49, "X", 0.8)
    assert voted(Finds([wide]), Finds([narrow])) == [(36, 49, "X", 0.45)]
    assert voted(Finds([wide, narrow]), Finds([wide])) == [wide, (43, 49, "X", 0.4)]


def test_a_member_does_not_vote_on_a_label_that_it_does_not_know():
    expert = Finds([(0, 3, "Y", 0.6)], ("Y",))
    assert voted(Finds([]), Finds([]), expert) == [(0, 3, "Y", 0.6)]


def test_an_ensemble_is_scored_and_saved_like_any_model(cli, pair, model, tmp_path):
    both = nerloom.load(pair[0], min_score=0.4)
    assert ("cisplatin", "Chemical") in [answer[:2] for answer in answers(both)]
    assert both.labels == model.labels and both.spec["refiners"][0]["name"] == "repeats"
    assert json.loads(cli("evaluate", pair[0], "sample", "--json").out)["f1"] > 0.3
    both.save(tmp_path / "again")
    assert answers(nerloom.load(tmp_path / "again")) == answers(both)


@pytest.mark.slow
def test_an_ensemble_is_exported_member_by_member(pair, tmp_path):
    assert nerloom.export(pair[0], tmp_path / "out").share == 1
    assert not list(tmp_path.rglob("*.safetensors"))
    assert answers(nerloom.load(tmp_path / "out")) == answers(nerloom.load(pair[0]))


def test_what_an_ensemble_cannot_do_is_refused(cli, pair, model_folder):
    both, second = pair
    assert "no model twice" in cli("ensemble", both, model_folder, "--out=e").err
    assert "two or more" in cli("ensemble", second, "--out=e").err
    assert "one of the models" in cli("ensemble", second, model_folder, "-o", second).err
    assert "--overwrite" in cli("ensemble", second, model_folder, "-o", both).err
    with pytest.raises(NerloomError, match=r"an ensemble\. Give a member"):
        nerloom.train(init=both, data="sample", out="m")
