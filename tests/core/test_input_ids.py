"""The ids that documents get from their files' names."""

import json

import pytest


@pytest.mark.parametrize(
    ("files", "ids"),
    [
        (["a.csv"], ["1"]),
        (["p1/note.txt"], ["note"]),
        (["a.csv", "b.csv"], ["a-1", "b-1"]),
        (["a.csv", "a.tsv"], ["a.csv-1", "a.tsv-1"]),
        (["other.txt", "p1/note.txt", "p2/note.txt"], ["other", "p1/note", "p2/note"]),
        (["a.jsonl", "old/a.jsonl"], ["a-1", "old/a-1"]),
        (["p1/a.conll", "p2/a.conll"], ["p1/a-1", "p2/a-1"]),
    ],
)
@pytest.mark.parametrize("as_folder", [True, False])
def test_no_two_inputs_share_a_made_up_id(cli, file, files, ids, as_folder):
    contents = {"jsonl": '{"text": "Gout."}', "conll": "Gout\tO\n"}
    paths = [file(f"in/{name}", contents.get(name.split(".")[1], "text\nGout.")) for name in files]
    lines = cli("convert", *(["in"] if as_folder else paths)).out.splitlines()
    assert [json.loads(line)["id"] for line in lines] == ids
