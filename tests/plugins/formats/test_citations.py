"""RIS, and Web of Science's exports."""

import csv
import io

import pytest

from helpers import SAMPLES, read
from nerloom import NerloomError

RIS = (SAMPLES / "ris.ris").read_text()
WOS = (SAMPLES / "wos.txt").read_text()
TABS = (
    "PT\tAU\tTI\tSO\tID\tAB\tPY\tDI\tPM\tUT\n"
    "J\tNg, A\tGout in winter\tJ Toes\tURATE\tAspirin did not help, but colchicine did."
    "\t2020\t10.1000/1\t101\tWOS:000001\t\n"
    "B\t\tAsthma\t\t\tSalbutamol helps.\t\t\t\tWOS:000002\t\n"
)
TEXTS = [
    "Gout in winter\n\nAspirin did not help, but colchicine did.",
    "Asthma\n\nSalbutamol helps.",
]
EXPORTS = pytest.mark.parametrize("content", [RIS, WOS, TABS], ids=["ris", "wos", "tabs"])


@EXPORTS
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_record_is_a_document_of_title_and_abstract(file, content, line_end):
    first, second = read(file("savedrecs.txt", "\ufeff" + content.replace("\n", line_end)))
    assert [first.text, second.text] == TEXTS
    assert (first.id, second.id) == ("101", "savedrecs-2" if content is RIS else "WOS:000002")
    assert [first.extra[key] for key in ("year", "journal", "doi")] == [2020, "J Toes", "10.1000/1"]
    sections = [(s["start"], s["end"], s["name"]) for s in second.extra["sections"]]
    assert sections == [(0, 6, "title"), (8, 25, "abstract")]


@EXPORTS
def test_exports_joined_end_to_end_are_read_whole(file, content):
    assert [d.text for d in read(file("all.txt", f"\ufeff{content}" * 2))] == TEXTS * 2


def test_a_providers_lines_around_ris_records_are_no_text(file):
    content = "Provider: A library\nContent: text/plain\n\n1.\n" + RIS.replace(
        "\n\n", "\nLink\n2.\n"
    )
    assert [document.text for document in read(file("a.txt", content))] == TEXTS


def test_every_abstract_is_read_once_and_notes_are_counted(file, caplog):
    content = "TY  - JOUR\nAB  - Gout.\nAB  - Flu.\nN2  - Gout.\nN1  - Read again.\nER  -\n"
    assert read(file("a.ris", content))[0].text == "Gout.\n\nFlu."
    assert "notes, under N1 or RN: 1 left out" in caplog.text


def test_a_record_that_is_cut_short_is_read_with_a_warning(file, caplog):
    assert read(file("a.ris", RIS.partition(" helps")[0]))[1].text == "Asthma\n\nSalbutamol"
    assert "a.ris:13: this record has no ER line" in caplog.text


@pytest.mark.parametrize("content", ["Just prose.", RIS.replace("TY  - CHAP\n", "")])
def test_text_outside_any_record_is_refused(file, content):
    with pytest.raises(NerloomError, match="record starts with the tag TY"):
        read(file("a.ris", content))


def test_a_quote_that_starts_a_tab_delimited_title_is_text(file):
    documents = read(file("savedrecs.txt", TABS.replace("Gout in", '"Gout" in')))
    assert documents[0].text.startswith('"Gout" in winter') and len(documents) == 2


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_the_tab_delimited_export_may_have_passed_through_a_spreadsheet(file, delimiter, quoting):
    rows = [["Include?", *line.split("\t")[:10]] for line in TABS.splitlines()]
    rows[2][3] = '"Asthma"'
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter, quoting=quoting).writerows([["My search"], *rows])
    texts = [document.text for document in read(file("a.csv", saved.getvalue()))]
    assert texts == [TEXTS[0], '"Asthma"\n\nSalbutamol helps.']


def test_a_wrapped_line_that_looks_like_a_field_stays_in_the_abstract(file):
    content = "TY  - JOUR\nAB  - Risk fell,\nHR - 0.5.\nER  - \n"
    assert read(file("a.ris", content))[0].text == "Risk fell, HR - 0.5."
