import json

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import nerloom
from helpers import TINY_SPEC


def test_the_loggers_tell_the_same_story(tmp_path, capsys):
    overrides = {"loggers": ["progress", "metrics", "tensorboard"]}
    for _ in range(2):  # the second run must hide the first one's records
        model = nerloom.train(
            TINY_SPEC, "sample", out=tmp_path, overrides=overrides, overwrite=True
        )
    records = list(map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines()))
    steps = [record for record in records if "loss" in record]
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()

    assert [record["step"] for record in steps] == list(range(1, 19))  # 280 sentences, twice
    logged = [event.value for event in events.Scalars("train/loss")]
    assert logged == pytest.approx([record["loss"] for record in steps])
    f1 = model.training["dev_f1"]
    assert [event.value for event in events.Scalars("dev/f1")] == pytest.approx(f1)
    assert [record["dev"]["f1"] for record in records if "dev" in record] == f1
    assert f"epoch 1/2, dev F1 {100 * f1[0]:.2f} (best), 0:00:0" in capsys.readouterr().err
