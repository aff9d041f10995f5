"""A bulk job keeps an output while it is good, and until its new one is whole."""

import shutil
import sys

import pytest

from helpers import ROOT, read

MODEL = ROOT / "tests/release/a35f85e/export"


@pytest.fixture
def bulk(cli, in_process):
    return lambda *flags: cli("tag", MODEL, "in", "-o", "out", "--jobs", 1, *flags)


@pytest.mark.parametrize("typo", [["--option", "text_colum=text"], ["--from", "jsnol"]])
def test_a_typo_costs_no_output(bulk, file, tmp_path, typo):
    file("in/a.jsonl", '{"text": "Gout."}\n')
    bulk()
    assert bulk("--overwrite", *typo).status == 2
    assert read(tmp_path / "out")[0].text == "Gout."
    assert "1 of 1 file tagged already" in bulk().err


def test_an_old_output_stays_while_its_input_is_broken(bulk, file, tmp_path):
    file("in/a.jsonl", '{"text": "Gout."}\n')
    bulk("--to", "brat")
    file("in/a.jsonl", '{"text": "Flu."}\n{"text"\n'), file("in/b.txt", "Acne.")
    assert bulk("--to", "brat").status == 2
    assert [document.text for document in read(tmp_path / "out")] == ["Gout.", "Acne."]
    file("in/a.jsonl", '{"text": "Flu."}\n')
    assert bulk("--to", "brat").status == 0
    assert [document.text for document in read(tmp_path / "out")] == ["Flu.", "Acne."]


def test_an_output_that_lacks_skipped_records_is_not_taken_for_whole(bulk, file):
    file("in/a.jsonl", '{"text": "Gout."}\n{"text"\n')
    assert bulk("--skip-invalid").status == 0
    assert "tagged already" in bulk("--skip-invalid").err
    status, _, err = bulk()
    assert status == 2 and "a.jsonl:2" in err


def test_a_damaged_output_is_made_again_and_a_corrected_one_is_kept(bulk, file, tmp_path):
    for name in ("emptied", "cut", "corrected"):
        file(f"in/{name}.jsonl", '{"text": "Gout."}\n{"text": "Flu."}\n')
    bulk()
    whole = {path: path.read_text() for path in (tmp_path / "out").glob("[!.]*")}
    file("out/emptied.jsonl.jsonl", "")
    cut, corrected = tmp_path / "out/cut.jsonl.jsonl", tmp_path / "out/corrected.jsonl.jsonl"
    cut.write_text(whole[cut].splitlines()[0])
    whole[corrected] = whole[corrected].replace('"id"', '"checked": true, "id"')
    corrected.write_text(whole[corrected])
    assert "1 of 3 files tagged already" in bulk().err
    assert {path: path.read_text() for path in whole} == whole

    mine, _ = file("out/new.txt.jsonl", "mine"), file("in/new.txt", "Acne.")
    assert bulk().status == 2 and mine.read_text() == "mine"


@pytest.mark.skipif(sys.platform == "win32", reason="needs links")
def test_a_broken_link_is_named_and_the_rest_go_on(cli, bulk, file, tmp_path):
    file("in/a.txt", "Gout.")
    (tmp_path / "in/broken.txt").symlink_to("gone.txt")
    (tmp_path / "in/loop.txt").symlink_to("loop.txt")
    for inputs in (["in"], sorted((tmp_path / "in").iterdir())):
        status, _, err = cli("tag", MODEL, *inputs, "-o", "out", "--jobs", 1)
        assert status == 2 and "broken.txt" in err and "2 files failed" in err
        assert read(tmp_path / "out")[0].text == "Gout."
        shutil.rmtree(tmp_path / "out")


def test_files_of_one_name_get_distinct_ids(bulk, file, tmp_path):
    file("in/p1/note.txt", "Gout."), file("in/p2/note.txt", "Flu.")
    bulk()
    assert len({document.id for document in read(tmp_path / "out")}) == 2


def test_small_files_that_share_a_batch_each_get_their_own_documents(bulk, file, tmp_path):
    for number in range(70):
        file(f"in/{number}.jsonl", f'{{"text": "Case {number} has gout."}}\n' * (number % 3 + 1))
    file("in/33.jsonl", '{"text"\n'), file("in/8.jsonl", '{"text": "a", "entities": [[0, 1, "X"]]}')
    err = bulk().err
    assert "1 file failed" in err and "8.jsonl: the output has the model's mentions" in err
    for number in set(range(70)) - {8, 33}:
        texts = [document.text for document in read(tmp_path / f"out/{number}.jsonl.jsonl")]
        assert texts == [f"Case {number} has gout."] * (number % 3 + 1)


def test_an_edited_output_that_is_made_again_is_kept_aside(bulk, file, tmp_path):
    file("in/a.txt", "Gout.")
    bulk("--to", "html")
    file("out/a.txt.html", "my notes")
    assert ".a.txt.html.changed" in bulk("--to", "html").err
    assert (tmp_path / "out/.a.txt.html.changed").read_text() == "my notes"
    assert "Gout" in (tmp_path / "out/a.txt.html").read_text("utf-8")
