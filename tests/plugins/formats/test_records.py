"""JSON lines, tables and plain text."""

import csv
import json

import pytest

import nerloom
from helpers import found, named, read
from nerloom import Document, Entity, NerloomError

TOKENS = ["Has", "breast", "cancer"]


@pytest.mark.parametrize(
    ("record", "options"),
    [
        ({"text": "Has breast cancer", "entities": [{"start": 4, "end": 17, "label": "D"}]}, {}),
        ({"text": "Has breast cancer", "label": [[4, 17, "D"]]}, {}),
        ({"tokens": TOKENS, "ner_tags": ["O", "B-D", "I-D"]}, {}),
        ({"tokens": TOKENS, "ner_tags": [0, 1, 2]}, {"tags": ["O", "B-D", "I-D"]}),
        ({"tokens": TOKENS, "entity_mentions": [{"start": 1, "end": 3, "entity_type": "D"}]}, {}),
    ],
)
def test_every_shape_of_json_gives_the_same_mention(file, record, options):
    assert named(*read(file("a.jsonl", json.dumps(record)), options=options)) == [
        ("breast cancer", "D")
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{broken", "one JSON object"),
        ("[1]", "one JSON object"),
        ('{"id": 1}', "needs `text`"),
        ('{"text": "ab", "entities": [{"start": 2, "end": 1, "label": "X"}]}', "end after it"),
        ('{"tokens": ["a"], "tags": ["O", "O"]}', "1 tokens have 2 tags"),
        ('{"tokens": ["a"], "ner_tags": [1]}', "--option 'tags="),
        ("[" * 100_000, "recursion"),
    ],
    ids=range(7),
)
def test_a_malformed_record_is_reported_with_its_line(file, line, message):
    with pytest.raises(NerloomError, match=rf"a\.jsonl:2: .*{message}"):
        read(file("a.jsonl", '{"text": "fine"}\n' + line))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text,year\n007,"NA, ""null""\r\nend",1999\n'),
        ("a.csv", '\ufeffID;Text;year\r\n007;"NA, ""null""\r\nend";1999\r\n;;\r\n'),
        ("a.csv", 'sep=;\nMy notes;;\n\npmid;abstract;year\n007;"NA, ""null""\r\nend";1999'),
        ("a.tsv", 'id\ttext\tyear\t\n007\t"NA, ""null""\r\nend"\t1999\t\n'),
    ],
)
def test_a_table_reads_alike_however_it_was_saved(file, name, content):
    expected = Document("007", 'NA, "null"\r\nend', extra={"table": {"year": "1999"}})
    assert read(file(name, content)) == [expected]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,story\n1,Gout\n", "--option text_column=NAME"),
        ("id,text\n1,Gout, and more\n", r"a\.csv:2: this row has 3 cells"),
        ('id,text\n1,"Gout\n2,Asthma\n', r"a\.csv:2: a quote is out of place"),
        ("text,text\na,b\n", "two columns have one heading"),
    ],
)
def test_a_faulty_table_names_the_cause(file, content, message):
    with pytest.raises(NerloomError, match=message):
        read(file("a.csv", content))


@pytest.mark.parametrize("rows", ["documents", "mentions"])
def test_no_cell_is_a_formula(tmp_path, rows):
    document = Document(
        "@id", "=SUM(A1)", [Entity(0, 8, "+label")], extra={"table": {"-a": "\t=1"}}
    )
    nerloom.write([document], tmp_path / "a.csv", options={"rows": rows})
    with (tmp_path / "a.csv").open(newline="") as table:
        cells = [cell for row in csv.reader(table) for cell in row]
    assert "'=SUM(A1)" in cells
    assert not any(cell.startswith(("=", "+", "-", "@", "\t")) for cell in cells)
    assert rows == "mentions" or read(tmp_path / "a.csv") == [document]


def test_plain_text_is_one_document_or_one_for_each_line(file):
    path = file("note.txt", "\ufeffNo pain.\r\n\r\nHas gout.")
    assert read(path) == [Document("note", "No pain.\r\n\r\nHas gout.")]
    by_line = [Document("note-1", "No pain."), Document("note-3", "Has gout.")]
    assert read(path, options={"documents": "lines"}) == by_line


def test_a_table_keeps_its_mentions_when_its_headings_are_capitalised(file):
    table = 'ID\tText\tEntities\n1\tgout\t[{"start": 0, "end": 4, "label": "D"}]\n'
    assert found(*read(file("a.tsv", table))) == [(0, 4, "D")]


GOUT = {"text": "Has gout", "entities": [[4, 8, "D"]]}
SPAN = {"start_offset": 4, "end_offset": 8, "label": "D"}


@pytest.mark.parametrize(
    "record",
    [
        GOUT,
        ["Has gout", {"entities": [[4, 8, "D"]]}],
        {"tokenized_text": ["Has", "gout"], "ner": [[1, 1, "D"]]},
        {"text": "Has gout", "annotations": [SPAN]},
        {"tokens": ["Has", "gout"], "bio_tags": ["O", "B-D"]},
    ],
)
@pytest.mark.parametrize("layout", ["lines", "array", "indented"])
def test_records_of_other_tools_are_read_in_lines_or_in_an_array(file, record, layout):
    content = {
        "lines": f"{json.dumps(record)}\n" * 2,
        "array": json.dumps([record] * 2),
        "indented": json.dumps([record] * 2, indent=2),
    }[layout]
    documents = read(file("a.json", content))
    assert named(*documents) == [("gout", "D")] * 2
    assert len({document.id for document in documents}) == 2


@pytest.mark.parametrize(
    "record",
    [
        {"text": "Has gout", "gold": [SPAN]},
        {"text": "Has gout", "gold": {"first": [[4, 8, "D"]]}},
        {"tokens": ["Has", "gout"], "gold": ["O", "B-D"]},
    ],
)
def test_annotations_under_an_unknown_key_are_named(file, caplog, record):
    assert named(*read(file("a.jsonl", json.dumps(record)))) == []
    assert "under the key 'gold', which is not read: 1 left out" in caplog.text


def test_what_prodigy_rejected_or_ignored_is_left_out_and_counted(file, caplog):
    lines = [json.dumps(GOUT | {"id": a, "answer": a}) for a in ("reject", "accept", "ignore")]
    assert [document.id for document in read(file("a.jsonl", "\n".join(lines)))] == ["accept"]
    assert "reject or ignore: 2 left out" in caplog.text


def test_skipping_is_not_advised_for_an_array_under_a_stray_line(file):
    with pytest.raises(NerloomError, match=r"a\.json:1: not valid JSON") as refusal:
        read(file("a.json", "// my notes\n" + json.dumps([GOUT], indent=2)))
    assert "--skip-invalid" not in str(refusal.value)
