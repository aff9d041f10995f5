"""Label Studio and doccano, in the shapes that their exporters write."""

import csv
import io
import json

import pytest

import nerloom
from helpers import named, read
from nerloom import Document, Entity, NerloomError

# The emoji is one character, and two UTF-16 code units.
TEXT = "\U0001f915 Has gout.\nTook aspirin."
TAGGED = Document(
    "note-7",
    TEXT,
    [Entity(6, 10, "Disease", score=0.9), Entity(17, 24, "Drug", score=0.6)],
    extra={"year": 2019},
)
MENTIONS = [("gout", "Disease"), ("aspirin", "Drug")]
REGIONS = [
    {"start": 6, "end": 10, "text": "gout", "labels": ["Disease"]},
    {"start": 17, "end": 24, "text": "aspirin", "labels": ["Drug"]},
]
DATA = {"text": TEXT, "document_id": "note-7"}


def annotation(regions, created_at, **more):
    names = {"from_name": "label", "to_name": "text", "type": "labels"}
    return {"result": [{**names, "value": r} for r in regions], "created_at": created_at, **more}


def test_label_studio_gets_tasks_with_predictions_in_characters(tmp_path):
    assert nerloom.write([TAGGED], tmp_path / "a.json", format="label-studio") == {}
    (task,) = json.loads((tmp_path / "a.json").read_text("utf-8"))
    assert task["data"] == DATA | {"year": 2019}
    (prediction,) = task["predictions"]
    assert [result["value"] for result in prediction["result"]] == REGIONS
    names = {(r["from_name"], r["to_name"], r["type"]) for r in prediction["result"]}
    assert (names, prediction["score"]) == ({("label", "text", "labels")}, 0.6)
    assert read(tmp_path / "a.json") == [TAGGED]


def test_label_studios_json_gives_each_finished_tasks_latest_annotation(file, caplog):
    latest = annotation(REGIONS, "2024-02")
    latest["result"].append({"type": "relation", "from_id": "a", "to_id": "b"})
    skipped = annotation([], "2024-03", was_cancelled=True)
    tasks = [
        {"id": 1, "data": DATA, "annotations": [latest, annotation([], "2024-01"), skipped]},
        {"id": 2, "data": {"text": "Fine."}, "annotations": [annotation([], "2024-01")]},
        {"id": 3, "data": DATA, "annotations": [], "predictions": [annotation(REGIONS, "")]},
    ]
    documents = read(file("a.json", json.dumps(tasks)))
    assert [(d.id, named(d)) for d in documents] == [("note-7", MENTIONS), ("2", [])]
    for what in ("nobody has annotated", "a task that has several", "relations and choices"):
        assert f"{what}: 1 left out" in caplog.text


def test_label_studios_ground_truth_beats_a_later_annotation(file):
    annotations = [annotation(REGIONS, "2024-01", ground_truth=True), annotation([], "2024-02")]
    task = {"id": 1, "data": DATA, "annotations": annotations}
    assert named(*read(file("a.json", json.dumps([task])))) == MENTIONS


@pytest.mark.parametrize("name", ["min.json", "a.csv", "a.tsv"])
@pytest.mark.parametrize("key", ["label", "ner"])
def test_label_studios_rows_give_the_same(file, caplog, name, key):
    rows = [
        {"id": 2, "text": "Fine.", "annotator": 1, "annotation_id": 6},
        {"id": 1, **DATA, key: REGIONS, "annotator": 1, "annotation_id": 5},
        {"id": 1, **DATA, key: REGIONS[:1], "annotator": 2, "annotation_id": 4},
        {"id": 3, "text": "Has asthma.", "annotator": None, "annotation_id": None},
    ]
    stream = io.StringIO()
    if name == "min.json":
        json.dump(rows, stream, indent=2)
    else:
        delimiter = "," if name == "a.csv" else "\t"
        table = csv.DictWriter(stream, sorted(rows[1]), delimiter=delimiter, quoting=csv.QUOTE_ALL)
        table.writeheader()
        table.writerows(row | {key: json.dumps(row[key]) if key in row else ""} for row in rows)
    documents = read(file(name, stream.getvalue()))
    assert [(d.id, named(d)) for d in documents] == [("2", []), ("note-7", MENTIONS)]
    assert "nobody has annotated: 1 left out" in caplog.text
    assert "a task that has several: 1 left out" in caplog.text


def test_doccano_gets_spans_in_utf_16_code_units(tmp_path):
    losses = nerloom.write([TAGGED], tmp_path / "a.jsonl", format="doccano")
    record = json.loads((tmp_path / "a.jsonl").read_text("utf-8"))
    units = TEXT.encode("utf-16-le")
    spans = [(units[2 * a : 2 * b].decode("utf-16-le"), label) for a, b, label in record["label"]]
    assert (spans, record["year"], losses) == (MENTIONS, 2019, {"mentions' scores": 2})
    assert [(d.id, named(d)) for d in read(tmp_path / "a.jsonl")] == [("note-7", MENTIONS)]


TRIPLES = [[7, 11, "Disease"], [18, 25, "Drug"]]
OBJECTS = [{"id": a, "label": label, "start_offset": a, "end_offset": b} for a, b, label in TRIPLES]


@pytest.mark.parametrize(
    ("record", "format"),
    [
        ({"text": TEXT, "label": TRIPLES, "Comments": []}, None),
        ({"text": TEXT, "entities": OBJECTS, "relations": []}, None),
        ({"text": TEXT, "entities": TRIPLES, "cats": ["urgent"]}, None),
        ({"data": TEXT, "label": TRIPLES}, "doccano"),
        ({"text": TEXT, "annotations": OBJECTS}, "doccano"),
    ],
)
def test_each_of_doccanos_shapes_gives_the_same_mentions(file, record, format):
    assert named(*read(file("a.jsonl", json.dumps(record)), format=format)) == MENTIONS


def test_an_emoji_in_a_file_of_unknown_origin_is_remarked_on(file, caplog):
    read(file("a.jsonl", json.dumps({"text": TEXT, "label": TRIPLES})))
    assert "If doccano wrote this, give --from doccano" in caplog.text


def test_labels_that_are_numbers_are_refused_without_advice_to_skip(file):
    record = {"text": "Gout", "annotations": [{"label": 2, "start_offset": 0, "end_offset": 4}]}
    with pytest.raises(NerloomError, match="the label 2 has no name") as refusal:
        read(file("a.jsonl", json.dumps(record)))
    assert "--skip-invalid" not in str(refusal.value)
    options = {"tags": ["O", "Drug", "Disease"]}
    assert named(*read(file("a.jsonl", json.dumps(record)), options=options)) == [
        ("Gout", "Disease")
    ]


def test_label_studios_csv_is_known_after_a_spreadsheet_has_had_it(file):
    table = "sep=;\nID;Annotation ID;Annotator;Text\n1;5;1;Fine.\n2;;;Has gout.\n"
    assert [document.text for document in read(file("a.csv", table))] == ["Fine."]


def test_relations_go_with_the_mentions_that_tagging_replaces(file, cli):
    relation = {"id": 1, "from_id": 7, "to_id": 18, "type": "treated_by"}
    path = file("a.jsonl", json.dumps({"text": TEXT, "entities": OBJECTS, "relations": [relation]}))
    assert json.loads(cli("convert", path, "--to", "jsonl").out)["relations"] == [relation]
    _, out, err = cli("tag", "biomedical", path)
    assert json.loads(out)["relations"] == []
    assert "relations of mentions that are gone: 1 lost" in err


@pytest.mark.parametrize("regions", [REGIONS, []])
@pytest.mark.parametrize(
    "address",
    [
        "/data/upload/3/5f2c-my note.txt",
        "s3://notes/2024/a",
        "https://files.example/notes/a.txt?v=1",
    ],
)
def test_a_task_with_a_files_address_for_its_text_is_refused(file, address, regions):
    task = {"id": 1, "data": {"text": address}, "annotations": [annotation(regions, "")]}
    row = {"id": 1, "text": address, "label": regions, "annotator": 1, "annotation_id": 1}
    for record in (task, row):
        with pytest.raises(NerloomError, match="a file's address in place of its text"):
            read(file("a.json", json.dumps([record])))


def test_a_text_that_is_only_a_link_is_still_read(file):
    regions = [{"start": 8, "end": 12, "text": "gout", "labels": ["Disease"]}]
    data = {"text": "https://gout.example"}
    task = {"id": 1, "data": data, "annotations": [annotation(regions, "")]}
    assert named(*read(file("a.json", json.dumps([task])))) == [("gout", "Disease")]


@pytest.mark.parametrize(
    "command",
    [
        ["train", "light", "--train", "tasks.json", "--out", "model"],
        ["score", "tasks.json", "tasks.json"],
        ["split", "tasks.json", "--out", "data"],
    ],
    ids=lambda command: command[0],
)
def test_unchecked_predictions_are_refused_as_gold(cli, command):
    nerloom.write([TAGGED], "tasks.json", format="label-studio")
    status, _, err = cli(*command)
    assert status != 0
    assert "unchecked predictions are not gold" in err
