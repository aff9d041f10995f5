"""Tables to read, and the table of mentions."""

import csv
import json
import sys

import openpyxl
import pandas
import pytest

import nerloom
from helpers import SAMPLES, named, read
from nerloom import Concept, Document, Entity, NerloomError
from nerloom.api import MENTION_COLUMNS

ARTICLES = [
    {"PMID": 11, "Title": "On gout", "Abstract": "Aspirin helps. It is cheap.", "Year": 2019},
    {"PMID": 12, "Title": "On flu", "Abstract": None, "Year": 2020},
]


def saved(rows, path):
    frame = pandas.DataFrame(rows)
    {
        ".csv": lambda: frame.to_csv(path, index=False),
        ".tsv": lambda: frame.to_csv(path, index=False, sep="\t"),
        ".txt": lambda: frame.to_csv(path, index=False, sep="\t"),
        ".jsonl": lambda: frame.to_json(path, orient="records", lines=True),
        ".xlsx": lambda: frame.to_excel(path, index=False),
        ".parquet": lambda: frame.to_parquet(path),
    }[path.suffix]()
    return path


KINDS = pytest.mark.parametrize("ending", [".csv", ".tsv", ".txt", ".jsonl", ".xlsx", ".parquet"])


@KINDS
def test_title_and_abstract_are_both_read(tmp_path, ending):
    documents = read(saved(ARTICLES, tmp_path / f"a{ending}"))
    assert [(d.id, d.text) for d in documents] == [
        ("11", "On gout\n\nAspirin helps. It is cheap."),
        ("12", "On flu"),
    ]
    assert documents[0].extra["sections"][1] == {"start": 9, "end": 36, "name": "abstract"}


@pytest.mark.parametrize("ending", [".csv", ".tsv", ".jsonl", ".xlsx", ".parquet"])
def test_other_columns_are_listed_and_then_read_by_name(cli, tmp_path, ending):
    rows = [
        {"id": 1, "kind": "Note", "report": "Gout."},
        {"id": 2, "kind": "Letter", "report": "Flu."},
    ]
    path = saved(rows, tmp_path / f"a{ending}")
    status, _, err = cli("convert", path)
    assert status == 2 and "'kind', 'report'" in err and "text_column" in err
    assert "--skip-invalid" not in err
    lines = cli("convert", path, "--option", "text_column=[report, kind]").out.splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Gout.\n\nNote", "Flu.\n\nLetter"]


def test_a_column_that_looks_like_tags_leaves_a_table_a_table(file):
    documents = read(file("a.csv", "id,text,sex\n1,Gout was seen.,M\n2,Flu was seen.,F\n"))
    assert [(d.text, d.extra["table"]["sex"]) for d in documents] == [
        ("Gout was seen.", "M"),
        ("Flu was seen.", "F"),
    ]


def test_a_title_beside_the_text_is_said_to_be_left_out(file, caplog):
    assert read(file("a.csv", "title,text\nOn gout,It hurts.\n"))[0].text == "It hurts."
    assert "texts under 'title'" in caplog.text


def test_lines_lost_to_a_quote_are_counted(file, caplog):
    documents = read(file("a.csv", 'id,text\n1,A.\n2,"B\n3,C.\n'), skip_invalid=True)
    assert [document.id for document in documents] == ["1"]
    assert "lines from a quote that is out of place: 2 left out" in caplog.text


def test_rows_that_quotes_would_merge_name_the_option(file):
    path = file("a.tsv", 'id\ttext\n1\t"Gout, he said\n2\tFlu.\n3\tHe is 70"\n')
    with pytest.raises(NerloomError, match=r"a\.tsv:2: quotes join 3 lines.*quotes=false"):
        read(path)
    assert [document.id for document in read(path, options={"quotes": False})] == ["1", "2", "3"]


@pytest.mark.parametrize("cell", ['"[[4, 8, ""D""]]"', "\"[(4, 8, 'D')]\""])
def test_spans_in_a_label_column_are_read(file, cell):
    assert named(*read(file("a.csv", f"text,label\nHas gout,{cell}\n"))) == [("gout", "D")]


def test_a_workbook_is_read_below_its_title_and_other_sheets_are_counted(tmp_path, caplog):
    book = openpyxl.Workbook()
    book.active.append(["Read the next sheets"])
    for name, text in [("2023", "Gout."), ("2024", "Flu.")]:
        sheet = book.create_sheet(name)
        for row in [["Notes of the ward"], [], ["id", "text"], [12345678, text]]:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [Document("12345678", "Gout.")]
    assert "rows of the sheet '2024'" in caplog.text and "above the heading" in caplog.text
    assert read(tmp_path / "a.xlsx", options={"sheet": 2024})[0].text == "Flu."


def test_parquet_with_tokens_and_numbered_tags_is_read(tmp_path):
    path = saved([{"tokens": ["Has", "gout"], "ner_tags": [0, 1]}], tmp_path / "a.parquet")
    assert named(*read(path, options={"tags": ["O", "B-D"]})) == [("gout", "D")]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_a_damaged_binary_table_is_named(file, name):
    with pytest.raises(NerloomError, match=f"{name}: cannot be read as"):
        read(file(name, "id,text\n1,Gout\n"))


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(NerloomError, match=r'install "\.\[tables\]'):
        read(SAMPLES / "xlsx.xlsx")


def test_the_table_of_mentions_is_the_same_as_csv_parquet_and_dataframe(tmp_path):
    first, second = read(saved([row | {"label": "x"} for row in ARTICLES], tmp_path / "a.parquet"))
    aspirin = Entity(9, 16, "Drug", score=0.5).linked_to([Concept("MESH:D001241", "Aspirin", 0.9)])
    entities = [Entity(3, 7, "Disease", score=0.75), aspirin]
    documents = [Document(first.id, first.text, entities, extra=first.extra), second]
    expected = pandas.DataFrame(
        {
            "id": ["11", "11"],
            "start": [3, 9],
            "end": [7, 16],
            "label": ["Disease", "Drug"],
            "mention": ["gout", "Aspirin"],
            "score": [0.75, 0.5],
            "concept": [None, "MESH:D001241"],
            "concept_name": [None, "Aspirin"],
            "concept_score": [None, 0.9],
            "section": ["title", "abstract"],
            "sentence_number": [1, 2],
            "sentence": ["On gout", "Aspirin helps."],
            "Year": [2019, 2019],
            "label (given)": ["x", "x"],
        }
    )
    for name in ("m.csv", "m.parquet"):
        assert nerloom.write(documents, tmp_path / name, options={"rows": "mentions"}) == {}
    as_csv = pandas.read_csv(tmp_path / "m.csv", dtype={"id": str})
    for table in (
        as_csv,
        pandas.read_parquet(tmp_path / "m.parquet"),
        nerloom.to_dataframe(documents),
    ):
        assert list(table) == [*MENTION_COLUMNS, "Year", "label (given)"]
        pandas.testing.assert_frame_equal(table[list(expected)], expected)
    assert list(nerloom.to_dataframe(second)) == list(MENTION_COLUMNS)
    with pytest.raises(NerloomError, match="a table of mentions lacks the whole texts"):
        read(tmp_path / "m.csv")


def test_a_users_key_called_table_is_a_column(cli, file):
    out = cli(
        "convert", file("a.jsonl", '{"text": "No gout.", "table": "Table 2"}'), "--to", "csv"
    ).out
    (row,) = csv.DictReader(out.splitlines())
    assert (row["text"], row["table"]) == ("No gout.", "Table 2")


@pytest.mark.parametrize("ending", [".jsonl", ".xlsx", ".parquet"])
def test_a_gap_among_the_ids_leaves_the_others_whole_numbers(tmp_path, ending):
    rows = [ARTICLES[0], ARTICLES[1] | {"PMID": None}]
    first, second = read(saved(rows, tmp_path / f"a{ending}"))
    assert first.id == "11" and second.id.startswith("a-")
