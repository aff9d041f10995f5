"""Cells and rows as spreadsheets, pandas and databases leave them."""

import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from helpers import read
from nerloom import NerloomError


@pytest.fixture
def workbook(tmp_path):
    def save(*rows, edit=lambda book: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        edit(book)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return save


@pytest.fixture
def parquet(tmp_path):
    def save(**columns):
        pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "a.parquet")
        return tmp_path / "a.parquet"

    return save


def test_binary_cells_of_parquet_are_decoded(parquet, caplog):
    path = parquet(id=[b"n1"], text=["TNF-\u03b1".encode()], scan=[b"\xff\xd8"])
    assert [(d.id, d.text) for d in read(path)] == [("n1", "TNF-\u03b1")]
    assert "cells under 'scan' that are binary data: 1 left out" in caplog.text
    assert read(parquet(tokens=[[b"Has", b"gout"]]))[0].text == "Has gout"


def test_binary_text_in_another_encoding_needs_its_name(parquet):
    path = parquet(text=["M\xe9ni\xe8re".encode("latin-1")])
    with pytest.raises(NerloomError, match=r"a\.parquet:1: .* not UTF-8 text.*--encoding"):
        read(path)
    assert read(path, encoding="latin-1")[0].text == "M\xe9ni\xe8re"


def test_formulas_with_no_stored_value_are_counted(workbook, caplog):
    path = workbook(["title", "abstract"], ["Gout", "=A2"], ["=A2", "=A2"])
    assert [document.text for document in read(path)] == ["Gout"]
    assert "formulas with no stored value" in caplog.text and "3 left out" in caplog.text


def test_a_hidden_sheet_is_read_only_by_name(workbook, caplog):
    def hide(book):
        shown = book.create_sheet("Now")
        shown["A1"], shown["A2"] = "text", "Flu."
        book["Sheet"].sheet_state = "hidden"

    path = workbook(["text"], ["Gout."], edit=hide)
    assert read(path)[0].text == "Flu."
    assert "rows of the sheet 'Sheet'" in caplog.text
    assert read(path, options={"sheet": "Sheet"})[0].text == "Gout."


def test_rows_of_units_and_totals_are_no_documents(workbook, parquet, file, caplog):
    for path in [
        workbook(["id", "text", "dose"], [None, None, "mg"], [1, "Gout.", 5], ["Total", None, 5]),
        file("a.csv", "id,text,dose\n,,mg\n1,Gout.,5\nTotal, ,5\n"),
        parquet(id=[None, "1", "Total"], text=[None, "Gout.", ""]),
    ]:
        assert [(d.id, d.text) for d in read(path)] == [("1", "Gout.")]
        assert f"{path}: rows with no text: 2 left out" in caplog.text


def test_a_carriage_return_in_a_workbook_is_decoded(workbook):
    assert read(workbook(["text"], ["Gout._x000D_\nFlu."]))[0].text == "Gout.\r\nFlu."


@pytest.mark.parametrize(
    ("table", "ids"),
    [
        ("PMID,text\n101.0,A\n,B\n102,C\n", ["101", "a-3", "102"]),
        ("id,text\n101.0,A\n,B\n102.0,C\n", ["101", "a-3", "102"]),
        ("id,text\n1.0,A\n1.1,B\n", ["1.0", "1.1"]),
        ("id,text,entities\n1.0,A,[]\n", ["1.0"]),
    ],
)
def test_ids_that_pandas_made_floats_are_whole_again(file, table, ids):
    assert [document.id for document in read(file("a.csv", table))] == ids


def test_a_far_cell_is_refused_in_the_sheet_that_is_read(workbook):
    path = workbook(["text"], ["Gout."], edit=lambda book: book.active.cell(6000, 1000, "x"))
    with pytest.raises(NerloomError, match="reaches row 6,000 and column 1,000, with only 3"):
        read(path)


def test_a_far_cell_in_another_sheet_or_an_empty_one_does_no_harm(workbook, caplog):
    def stray(book):
        book.active["XFD1000"].number_format = "0.00"
        book.create_sheet("Other").cell(6000, 1000, "x")

    assert read(workbook(["text"], ["Gout."], edit=stray))[0].text == "Gout."
    assert "rows of the sheet 'Other'" in caplog.text


def ods(path, last_cell):
    def cell(text):
        tag = "table:table-cell"
        return f'<{tag} office:value-type="string"><text:p>{text}</text:p></{tag}>'

    gap = '<table:table-cell table:number-columns-repeated="1000"/>'
    content = (
        '<office:document-content><office:body><office:spreadsheet><table:table table:name="A">'
        f"<table:table-row>{cell('text')}{gap}</table:table-row>"
        f"<table:table-row>{cell('Gout.')}{gap}</table:table-row>"
        f'<table:table-row table:number-rows-repeated="6000">{gap}</table:table-row>'
        f"<table:table-row>{gap}{last_cell and cell(last_cell)}</table:table-row>"
        "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", content)
    return path


def test_a_far_cell_of_an_ods_file_is_refused_and_its_padding_is_not(tmp_path):
    assert read(ods(tmp_path / "a.ods", ""))[0].text == "Gout."
    with pytest.raises(NerloomError, match="reaches row 6,003 and column 1,001"):
        read(ods(tmp_path / "a.ods", "x"))


def test_a_space_after_each_comma_is_no_part_of_a_cell(file):
    (document,) = read(file("a.csv", 'text, id, note\nGout., 7, "a, b"\n'))
    assert (document.id, document.extra["table"]) == ("7", {"note": "a, b"})


def test_an_empty_tsv_file_has_no_documents(file):
    assert read(file("a.tsv", "")) == []
