"""Written tables, as other readers see them."""

import csv
import json

import pyarrow.parquet
import pytest

import nerloom
from helpers import read
from nerloom import Document, Entity


def rows_of(path):
    if path.suffix == ".parquet":
        return pyarrow.parquet.read_table(path).to_pylist()
    with path.open(newline="") as table:
        return list(csv.DictReader(table, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("rows", ["documents", "mentions"])
@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("a.csv", ["5", "1", "1", ""], ["2.5", "n/a", str(2**70), "x"]),
        ("a.parquet", [5.0, "1", "1", None], [2.5, "n/a", str(2**70), "x"]),
    ],
)
def test_a_late_row_may_bring_a_column_or_a_type(tmp_path, rows, name, first, last):
    late = {"dose": 2.5, "ward": "n/a", "key": 2**70, "late": "x"}
    extras = [*[{"dose": 5, "ward": 1, "key": 1}] * 5050, late]
    documents = [
        Document("1", "gout", [Entity(0, 4, "D")], words=[[(0, 4)]], extra=extra)
        for extra in extras
    ]
    assert nerloom.write(documents, tmp_path / name, options={"rows": rows}) == {}
    written = [[row[column] for column in late] for row in rows_of(tmp_path / name)]
    assert written == [*[first] * 5050, last]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize("start", ["- ", "=", "@", "\t", " + ", "'- "])
def test_offsets_hold_for_any_reader_where_a_text_starts_like_a_formula(tmp_path, name, start):
    text, at = f"{start}asthma and gout", len(start)
    gapped = Entity(at, at + 15, "D", fragments=((at, at + 6), (at + 11, at + 15)))
    sections = [{"start": 0, "end": len(text), "name": "title"}]
    document = Document("1", text, [Entity(at, at + 6, "D"), gapped], extra={"sections": sections})
    nerloom.write([document], tmp_path / name, format=name[2:])
    (row,) = rows_of(tmp_path / name)
    cell, (whole, parts), (title,) = (
        row["text"],
        *map(json.loads, [row["entities"], row["sections"]]),
    )
    assert cell.startswith("'")
    assert cell[whole["start"] : whole["end"]] == "asthma"
    assert [cell[start:end] for start, end in parts["fragments"]] == ["asthma", "gout"]
    assert cell[title["start"] : title["end"]] == text
    assert read(tmp_path / name) == [document]


def test_a_table_that_version_0_1_escaped_reads_as_it_was_written(file, caplog):
    table = (
        "id,text,entities,sections\r\n"
        '1,\'- aaa,"[{""start"": 3, ""end"": 5, ""label"": ""D"", ""text"": ""aa""}]",'
        '"[{""start"": 0, ""end"": 5, ""name"": ""title""}]"\r\n'
    )
    extra = {"sections": [{"start": 0, "end": 5, "name": "title"}]}
    assert read(file("a.csv", table)) == [Document("1", "- aaa", [Entity(3, 5, "D")], extra=extra)]
    assert caplog.text == ""
