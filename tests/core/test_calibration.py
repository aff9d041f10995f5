import json
import math
import random

import pytest

import nerloom
from nerloom import Document, Entity
from nerloom.model.steps import Recognising
from nerloom.scoring.calibration import Calibration


def test_fitting_undoes_overconfidence():
    rng = random.Random(0)
    true_odds = [rng.gauss(1, 1.5) for _ in range(20_000)]
    outcomes = [
        (1 / (1 + math.exp(-2 * odds - 1)), rng.random() < 1 / (1 + math.exp(-odds)))
        for odds in true_odds
    ]
    assert Calibration.fit(outcomes) == pytest.approx((0.5, -0.5), abs=0.05)


def test_the_error_is_the_gap_between_score_and_share_right():
    gold = [Document("", "a b c d", [Entity(0, 1, "X"), Entity(4, 5, "X")])]
    found = [Entity(at, at + 1, "X", score=s) for at, s in [(0, 0.9), (2, 1), (4, 0.3), (6, 0.3)]]
    scores = nerloom.score(gold, [Document("", "a b c d", found)])
    assert scores.calibration_error == pytest.approx((abs(0.95 - 0.5) + abs(0.3 - 0.5)) / 2)
    assert nerloom.score(gold, gold).calibration_error is None


def test_a_models_scores_pass_through_the_line_fitted_on_dev(model):
    text = "The patient was given cisplatin for breast cancer."
    raw = nerloom.Model([model.steps[0], Recognising(model.network)], model.spec, {}).tag(text)
    line = Calibration(**model.training["calibration"]["Disease"])
    assert line != (1, 0) and raw.entities
    assert [e.score for e in model.tag(text).entities] == [line(e.score) for e in raw.entities]


def test_min_score_leaves_out_the_less_sure(cli, model, model_folder):
    text = "The patient was given cisplatin for breast cancer."
    low, high = sorted(model.tag(text).entities, key=lambda entity: entity.score)
    out = cli("tag", model_folder, "--text", text, "--min-score", (low.score + high.score) / 2).out
    assert [entity["text"] for entity in json.loads(out)["entities"]] == [high.text]
    assert cli("tag", model_folder, "--text", text, "--min-score", 80).status == 2
