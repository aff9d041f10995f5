"""An output never costs the user an input, or a result that has not yet been replaced."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import nerloom
from helpers import NERLOOM, ROOT, read, wait_until
from nerloom.api import atomic, cache_folder

MODEL = ROOT / "tests/release/a35f85e/export"
GOLD = '{"id": "g", "text": "Gout", "entities": [{"start": 0, "end": 4, "label": "Mine"}]}\n'
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals, links or limits")


@pytest.mark.parametrize("command", [["convert"], ["tag", MODEL], ["link", "biomedical"]])
@pytest.mark.parametrize("others", [0, 1])
def test_a_file_of_an_input_folder_is_not_replaced(cli, file, command, others):
    gold = file("notes/gold.jsonl", GOLD)
    if others:
        file("notes/other.txt", "Flu.")
    status, _, err = cli(*command, "notes", "-o", gold, "--overwrite")
    assert (status, gold.read_text()) == (2, GOLD) and "input" in err


@posix
def test_an_input_is_known_through_a_link(cli, file, tmp_path):
    gold = file("elsewhere/gold.jsonl", GOLD)
    file("notes/other.txt", "Flu.").with_name("linked").symlink_to(gold.parent)
    assert cli("convert", "notes", "-o", gold, "--overwrite").status == 2
    assert gold.read_text() == GOLD


def test_the_text_beside_brats_annotations_is_an_input(cli, file):
    text = file("a.txt", "Gout")
    annotations = file("a.ann", "T1\tDisease 0 4\tGout\n")
    assert cli("convert", annotations, "-o", text, "--to", "jsonl", "--overwrite").status == 2
    assert text.read_text() == "Gout"


@pytest.mark.parametrize(
    "command",
    [
        ["tag", MODEL],
        ["link", "biomedical"],
        ["convert", "--skip-invalid"],
        ["convert", "--to", "conll"],
    ],
)
def test_a_file_is_rewritten_in_place_only_if_nothing_is_lost(cli, file, command):
    content = GOLD.replace('"id"', '"ward": 3, "id"').replace('"end"', '"concept": "X:1", "end"')
    gold = file("gold.jsonl", content)
    assert cli(*command, gold, "-o", gold, "--overwrite").status == 2
    assert gold.read_text() == content
    assert cli("convert", gold, "-o", gold, "--overwrite", "--labels", "Mine=D").status == 0
    assert read(gold)[0].entities[0].label == "D"


def test_a_page_of_errors_does_not_replace_the_gold(cli, file):
    gold = file("gold.jsonl", GOLD)
    for command in (["score", gold, gold], ["evaluate", MODEL, gold, "--labels", "Mine=Disease"]):
        assert cli(*command, "--errors", gold, "--overwrite").status == 2
        assert gold.read_text() == GOLD


def test_python_writes_over_what_it_is_reading(file, tmp_path):
    gold, _ = file("gold.jsonl", GOLD), file("other.txt", "Flu.")
    nerloom.write(nerloom.read(tmp_path), gold, overwrite=True)
    assert [document.text for document in read(gold)] == ["Gout", "Flu."]


def test_a_second_command_with_the_same_output_is_refused(cli, file, tmp_path):
    def documents():
        status, _, err = cli("convert", file("second.txt", "Second"), "-o", "out.jsonl")
        assert status == 2 and "another nerloom is writing" in err
        yield nerloom.Document("1", "First")

    nerloom.write(documents(), tmp_path / "out.jsonl")
    assert read(tmp_path / "out.jsonl")[0].text == "First"


def test_a_file_that_appears_meanwhile_is_not_replaced(file, tmp_path):
    def documents():
        yield nerloom.Document("1", file("out.jsonl", "precious").name)

    with pytest.raises(nerloom.NerloomError, match="exists"):
        nerloom.write(documents(), tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "precious"


@pytest.mark.slow
@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_stopped_command_leaves_no_draft_for_good(cli, file, tmp_path, name):
    out = tmp_path / "out"
    command = [*NERLOOM, "convert", "-", "-o", out / "a.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        wait_until(lambda: list(out.glob(".*.partial")))
        process.send_signal(getattr(signal, name))
        assert process.wait() != 0
    assert name == "SIGKILL" or not list(out.iterdir())
    cli("convert", file("a.txt", "Gout"), "-o", out / "a.jsonl")
    assert [path.name for path in out.iterdir()] == ["a.jsonl"]


@posix
@pytest.mark.parametrize("command", [["convert", "-o", "out.jsonl"], ["split", "-o", "out"]])
def test_a_full_disk_gives_the_path_and_the_fix(cli, file, tmp_path, command):
    import resource

    texts = file("a.jsonl", "".join(json.dumps({"text": f"{n} " * 900}) + "\n" for n in range(50)))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        status, _, err = cli(*command, texts)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == 2 and err.startswith("error: out") and "make room" in err
    assert [path.name for path in tmp_path.iterdir()] == ["a.jsonl"]


def test_an_unusable_cache_gives_the_path_and_the_fix(file, monkeypatch):
    monkeypatch.setenv("NERLOOM_CACHE", str(file("a-file", "")))
    with (
        pytest.raises(nerloom.NerloomError, match=r"a-file.*set NERLOOM_CACHE"),
        atomic(cache_folder() / "terms/index"),
    ):
        pass


def test_a_redirected_report_is_utf_8_whatever_the_code_page(file):
    gold = file("gold.jsonl", GOLD.replace("Mine", "TNF-\u03b1"))
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    report = subprocess.check_output([*NERLOOM, "inspect", gold], env=windows)
    assert "label TNF-\u03b1" in report.decode()


def test_a_folder_that_cannot_be_renamed_costs_no_old_result(cli, file, tmp_path, monkeypatch):
    """Windows renames no folder that has an open or mapped file."""

    def refuse(path, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(path))

    texts = file("a.jsonl", "".join(f'{{"text": "Note {n}"}}\n' for n in range(10)))
    cli("split", texts, "-o", "data")
    monkeypatch.setattr(Path, "rename", refuse)
    assert cli("split", texts, "-o", "data", "--overwrite").status == 2
    assert len(read(tmp_path / "data")) == 10


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_an_export_renames_no_folder_with_a_mapped_terminology(cli, monkeypatch):
    rename = Path.rename

    def as_on_windows(path, target):
        assert f"{path.resolve()}/" not in Path("/proc/self/maps").read_text()
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", as_on_windows)
    assert cli("export", ROOT / "tests/release/ba059d9/linker", "--out", "fast").status == 0


def test_the_version_is_the_packages(cli):
    from importlib.metadata import version

    assert cli("--version")[:2] == (0, f"nerloom {version('nerloom')}\n")
