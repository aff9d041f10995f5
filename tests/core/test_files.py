"""Reading, writing and inspecting, whatever the format."""

import gzip
import io
import json
import sys

import pytest

import nerloom
from helpers import read
from nerloom import Document, NerloomError
from nerloom.data import reading

LINE = '{"id": "1", "text": "Ménière", "entities": [[0, 7, "Disease"]]}\n'


def test_folders_and_gzip_files_read_in_order(file, tmp_path):
    file("in/b/two.jsonl.gz", gzip.compress(LINE.encode()))
    file("in/a.txt", "Gout")
    file("in/.DS_Store", b"\xff")
    assert [document.text for document in read(tmp_path / "in")] == ["Gout", "Ménière"]


def test_standard_input_is_told_apart_like_a_file(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"gout\tB-X\n")))
    assert json.loads(cli("convert", "-").out)["entities"][0]["text"] == "gout"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for_and_never_guessed(file, encoding):
    path = file("a.jsonl", LINE.encode(encoding))
    with pytest.raises(NerloomError, match=r"a\.jsonl:1: not UTF-8.*--encoding"):
        read(path)
    assert read(path, encoding=encoding)[0].text == "Ménière"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.dat", "what", "cannot be detected. Give --from"),
        ("a.tsv", "a\tb\nc\td\n", "ambiguous. Give --from with: conll, tsv"),
        ("a.jsonl.gz", gzip.compress(LINE.encode())[:-9], "cannot be read"),
    ],
    ids=range(3),
)
def test_an_unreadable_file_is_named(cli, file, name, content, message):
    status, out, err = cli("convert", file(name, content))
    assert (status, out) == (2, "")
    assert name in err and message in err


def test_a_document_past_the_limit_is_refused(file):
    with pytest.raises(NerloomError, match="over the limit of 10,000,000 characters"):
        read(file("a.txt", "a" * (reading.MAX_DOCUMENT + 1)))


def test_an_output_is_whole_or_untouched(cli, file, tmp_path):
    source, out = file("a.jsonl", LINE + "{broken\n"), file("out.jsonl", "precious")
    assert "--overwrite" in cli("convert", source, "-o", out).err
    assert "a.jsonl:2" in cli("convert", source, "-o", out, "--overwrite").err
    assert (out.read_text(), len(list(tmp_path.iterdir()))) == ("precious", 2)

    status, _, err = cli("convert", source, "-o", out, "--overwrite", "--skip-invalid")
    assert (status, len(read(out))) == (0, 1)
    assert "skipped 1 invalid record" in err


def test_the_ending_chooses_format_and_compression(tmp_path):
    nerloom.write([Document("1", "Gout")], tmp_path / "a.pubtator.gz")
    assert gzip.decompress((tmp_path / "a.pubtator.gz").read_bytes()) == b"1|t|Gout\n1|a|\n\n"


def test_labels_are_renamed_merged_and_dropped(cli, file):
    path = file("a.conll", "a\tB-X\nb\tB-Y\nc\tB-Z\n")
    merged = cli("convert", path, "--to", "conll", "--labels", "X=", "--labels", "*=W")
    assert merged.out.split()[1::2] == ["O", "B-W", "B-W"]
    assert "cannot rename the label 'x'" in cli("convert", path, "--labels", "x=Y").err


def test_inspect_counts_every_oddity(cli, file, tmp_path):
    text = "Gly12Asp in the p53 gene causes eye and ear pain."
    entities = [[0, 3, "A"], [16, 24, "B"], [16, 19, "A"], [16, 19, "A"]]
    entities += [{"start": 32, "end": 48, "label": "B", "fragments": [[32, 35], [44, 48]]}]
    entities += [{"start": 9, "end": 11, "label": "B", "text": "gout"}]
    line = json.dumps({"id": "1", "text": text, "entities": entities}) + "\n"
    file("corpus/train.jsonl", line + '{"id": "1", "text": "Other"}')
    file("corpus/test.txt", text)
    report = json.loads(cli("inspect", tmp_path / "corpus", "--json").out)

    expected = {"documents": 3, "entities": 6, "labels": {"A": 3, "B": 3}, "nested": 2}
    expected |= dict.fromkeys(["discontinuous", "mid_word", "misplaced"], 1)
    expected |= dict.fromkeys(["duplicate_entities", "duplicate_ids"], 1)
    assert {key: report[key] for key in expected} == expected
    assert report["lengths"]["sentence_words"] == {"mean": 7.7, "max": 11}
    shared = {"of": "corpus test", "in": "corpus train", "documents": 1, "sentences": 1}
    assert report["overlap"] == [shared]
    assert "train.jsonl:1: the mention 'gout'" in report["problems"][0]
    assert "corpus test repeats 1 documents" in cli("inspect", tmp_path / "corpus").out


@pytest.mark.parametrize("text", ["Gout hurts. " * 1000, "# Gout\n\n# Its causes and cures\n"])
def test_one_long_line_or_only_headings_is_plain_text(file, text):
    assert [document.text for document in read(file("a.txt", text))] == [text]
