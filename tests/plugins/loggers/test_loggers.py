import json
from contextlib import suppress
from unittest.mock import Mock

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import nerloom
from helpers import TINY_SPEC
from nerloom.training.learner import Learner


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


def tracked(store, project, out):
    overrides = {"loggers": [{"name": "tracker", "project": project, "every": 9}]}
    overrides["training.batch_size"] = 8
    model = None
    with suppress(nerloom.NerloomError, KeyboardInterrupt):
        model = nerloom.train(TINY_SPEC, "sample", out=out, overrides=overrides)
    (run,) = store.search_runs([store.get_experiment_by_name(project).experiment_id])
    return model, run


def test_mlflow_gets_the_spec_the_curves_and_the_test_scores(mlflow_store, tmp_path):
    model, run = tracked(mlflow_store, "whole", tmp_path)
    assert run.info.status == "FINISHED" and run.data.metrics["ended/finished"] == 1
    assert run.data.params["encoder.hidden"] == "16"
    assert run.data.metrics["test/f1"] == model.evaluate("sample").f1 > 0
    curve = mlflow_store.get_metric_history(run.info.run_id, "dev/f1")
    assert [(m.step, m.value) for m in curve] == list(
        zip([35, 70], model.training["dev_f1"], strict=True)
    )


@pytest.mark.parametrize(
    ("error", "status", "metric"),
    [
        (nerloom.NerloomError, "FAILED", "ended/failed"),
        (KeyboardInterrupt, "KILLED", "ended/interrupted"),
    ],
)
def test_mlflow_is_told_of_a_run_that_broke_off(
    error, status, metric, mlflow_store, tmp_path, monkeypatch
):
    monkeypatch.setattr(Learner, "step", Mock(side_effect=error("stop")))
    _, run = tracked(mlflow_store, status, tmp_path)
    assert (run.info.status, run.data.metrics) == (status, {metric: 1})


def test_a_tracker_that_is_not_installed_is_named_before_any_work(tmp_path):
    overrides = {"loggers": [{"name": "tracker", "service": "swanlab"}]}
    with pytest.raises(nerloom.NerloomError, match="pip install swanlab"):
        nerloom.train(TINY_SPEC, "sample", out=tmp_path, overrides=overrides)


def test_mlflow_takes_any_name_of_a_corpus_or_a_label(mlflow_store, cli, file):
    record = {"text": "No gout.", "entities": [{"start": 3, "end": 7, "label": "Sign (x)/"}]}
    for corpus in "ab":
        file(f"{corpus}/train.jsonl", json.dumps(record))
        file(f"{corpus}/test.jsonl", json.dumps(record | {"text": "A  gout!"}))
    file("terms.csv", "id,name\n1,gout\n")
    spec = TINY_SPEC | {"loggers": [{"name": "tracker", "project": "names"}]}
    spec["mixers"] = [{"name": "terms", "sources": {"Sign (x)/": "terms.csv"}}]
    corpora = ["--data", "a/", "--data", "./b/../b//"]
    assert cli("train", file("spec.yaml", json.dumps(spec)), *corpora, "--out", "m").status == 0
    (run,) = mlflow_store.search_runs([mlflow_store.get_experiment_by_name("names").experiment_id])
    tested = [name for name in run.data.metrics if name.startswith("test_")]
    assert "test_a/f1" in tested and len(tested) == 2 * 4  # precision, recall, F1, the label's F1
    assert "terms.csv" in run.data.params.values()
