"""No command loses a user's file, or a result that it has not yet replaced."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import nerloom
from helpers import NERLOOM, ROOT, TINY_SPEC, named, read
from nerloom.api import Component, Logger, hookimpl

RELEASED = ROOT / "tests/release/a35f85e"
ONE_EPOCH = {"training.epochs": 1}


def train(out, overrides=ONE_EPOCH, **settings):
    return nerloom.train(TINY_SPEC, "sample", out=out, overrides=overrides, **settings)


def during_training(action):
    class Meddler(Logger):
        @hookimpl
        def nerloom_evaluation(self):
            action()

    registry = nerloom.Registry()
    registry.add(Component("logger", "meddler", Meddler))
    return {"overrides": {"training.epochs": 2, "loggers": ["meddler"]}, "registry": registry}


@pytest.mark.slow
def test_export_replaces_only_its_own_files(cli, file, tmp_path):
    shutil.copytree(RELEASED / "export", tmp_path / "fast")
    notes = file("fast/NOTES.md", "mine")
    assert cli("export", RELEASED / "bigru-softmax", "--out", "fast", "--overwrite").status == 0
    assert notes.read_text() == "mine"
    assert nerloom.load("fast").spec["encoder"]["name"] == "bigru"
    assert not (tmp_path / "fast/components/encoder").exists()


def test_a_study_refuses_a_folder_that_only_looks_like_one(cli, file):
    table = file("mine/results.csv", "mine")
    file("mine/runs/monday.txt", "5 km")
    status, _, err = cli("compare", RELEASED / "study.yaml", "--out", "mine")
    assert status == 2 and "in use" in err and table.read_text() == "mine"


@pytest.mark.slow
def test_a_second_run_on_one_folder_is_refused(tmp_path):
    refusals = []

    def second():
        try:
            train(tmp_path, overwrite=True)
        except nerloom.NerloomError as error:
            refusals.append(str(error))

    train(tmp_path, **during_training(second))
    assert len(refusals) == 2 and "another nerloom is writing" in refusals[0]


@pytest.mark.slow
def test_the_old_model_stays_until_the_new_one_is_whole(file, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    out = shutil.copytree(RELEASED / "lexical-crf", tmp_path / "model")
    notes, before = file("model/NOTES.md", "mine"), nerloom.load(out).tag("He has gout.")
    with pytest.raises(KeyboardInterrupt):
        train(out, overwrite=True, **during_training(interrupt))
    assert nerloom.load(out).tag("He has gout.") == before

    train(out, resume=True, **during_training(lambda: None))
    assert nerloom.load(out).spec["encoder"]["name"] == "bigru" and notes.exists()
    assert not list(out.glob(".*")) and not (out / "components/encoder").exists()


@pytest.mark.slow
@pytest.mark.parametrize("kilobytes", [10, 60])
def test_a_full_disk_gives_a_message_and_the_run_resumes(cli, file, kilobytes):
    import resource

    command = ["train", file("spec.yaml", json.dumps(TINY_SPEC)), "--data", "sample", "--out", "m"]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1024 * kilobytes, limits[1]))
    try:
        status, _, err = cli(*command)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2 and "disk is full" in err
    assert cli(*command, "--resume").status == 0


@pytest.mark.slow
def test_a_failing_logger_is_a_warning(tmp_path, caplog):
    assert train(tmp_path, **during_training(lambda: 1 / 0)).training["finished"]
    assert caplog.text.count("Meddler failed") == 1


def test_an_output_is_never_an_input(cli, file, tmp_path):
    file("notes/a.jsonl", '{"text": "gout"}\n')
    for _ in range(2):
        cli("convert", "notes", "-o", "notes/all.jsonl", "--overwrite")
    assert len(read(tmp_path / "notes/all.jsonl")) == 1
    both = ["notes/a.jsonl", "notes/all.jsonl"]
    assert "output too" in cli("convert", *both, "-o", both[1], "--overwrite").err


@pytest.mark.slow
def test_redirected_output_is_never_an_input(file, tmp_path):
    file("a.jsonl", '{"text": "He has gout."}\n' * 5000)  # more than is read ahead
    with (tmp_path / "out.jsonl").open("w") as out:
        command = [*NERLOOM, "tag", RELEASED / "export", "."]
        subprocess.run(command, stdout=out, cwd=tmp_path, check=True, timeout=100)
    assert len(read(tmp_path / "out.jsonl")) == 5000


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes")
def test_a_private_file_stays_private(cli, file):
    private = file("out.jsonl", "")
    private.chmod(0o600)
    cli("convert", file("a.txt", "Gout."), "-o", private, "--overwrite")
    assert private.stat().st_size and private.stat().st_mode & 0o777 == 0o600


@pytest.fixture
def bulk(cli, tmp_path, in_process):
    shutil.copytree(RELEASED / "export", tmp_path / "model")
    return lambda *arguments: cli("tag", "model", *arguments, "-o", "out", "--jobs", 1)


def long_ago(path):
    os.utime(path, (0, 0))


def test_bulk_takes_no_file_for_another_of_its_name(bulk, file, tmp_path):
    file("2023/notes.txt", "Gout.")
    long_ago(file("2024/notes.txt", "Flu."))
    bulk("2023")
    status, _, err = bulk("2024")
    assert status == 2 and "would replace" in err
    assert read(tmp_path / "out")[0].text == "Gout."


def test_bulk_knows_an_input_by_its_content_not_its_date(bulk, file, tmp_path):
    file("in/notes.txt", "Gout.")
    bulk("in")
    long_ago(file("in/notes.txt", "Flu."))
    assert "made again" in bulk("in").err
    assert read(tmp_path / "out")[0].text == "Flu."
    file("in/notes.txt", "Flu.")
    assert "tagged already" in bulk("in").err


@pytest.mark.parametrize("changed", ["names.txt", "model/network.onnx.data"])
def test_bulk_notices_a_changed_file_of_the_model(bulk, file, changed):
    file("in/notes.txt", "Gout.")
    file("names.txt", "zinc"), file(changed, "zinc")
    settings = ["in", "--set", "refiners=[{name: names, add: {Chemical: names.txt}}]"]
    assert bulk(*settings).status == 0
    file(changed, "iron")
    assert "other settings" in bulk(*settings).err


def test_bulk_redoes_outputs_left_from_other_settings(bulk, file, tmp_path):
    for name in "ab":
        file(f"in/{name}.txt", "The patient was given heparin.")
    bulk("in", "--min-score", 1)
    assert not named(*read(tmp_path / "out"))
    bulk("in/a.txt", "--overwrite")
    bulk("in")
    assert named(*read(tmp_path / "out")) == [("heparin", "Chemical")] * 2
