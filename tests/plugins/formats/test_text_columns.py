"""Finding the text of a row or record: all of its prose is read, or the user is told."""

import json

import pandas
import pytest

from helpers import read
from nerloom import NerloomError

ENDINGS = pytest.mark.parametrize("ending", [".csv", ".jsonl", ".xlsx", ".parquet"])


def saved(rows, path):
    frame = pandas.DataFrame(rows)
    if path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{path.suffix[1:].replace('xlsx', 'excel')}")(path, index=False)
    return path


@ENDINGS
@pytest.mark.parametrize(
    "names",
    [
        ("title", "abstractText"),
        ("Title", "Abstract Text"),
        ("Document Title", "ABSTRACT_TEXT"),
        ("Note", "Report"),
        ("title", "body"),
        ("title", "summary"),
    ],
)
def test_columns_named_as_prose_are_all_read(tmp_path, caplog, ending, names):
    row = {
        "pmid": 7,
        names[0]: "On gout",
        "Authors": "Ng A, Roy B, van der Berg C.",
        names[1]: "Flu.",
    }
    (document,) = read(saved([row], tmp_path / f"a{ending}"))
    assert (document.id, document.text, caplog.text) == ("7", "On gout\n\nFlu.", "")


@ENDINGS
def test_prose_in_any_other_column_is_counted_unless_the_text_is_named(tmp_path, caplog, ending):
    rows = [{"text": "Gout.", "ward": "North Wing", "Letter": "SHE HAS HAD ASTHMA FOR YEARS"}] * 2
    path = saved(rows, tmp_path / f"a{ending}")
    read(path, options={"text_column": "text"})
    assert caplog.text == ""
    read(path)
    (message,) = caplog.messages
    assert "texts under 'Letter'" in message and "2 left out" in message


@pytest.mark.parametrize("name", ["Resuscitation", "source_text", "Preferences", "Fundoscopy"])
def test_a_name_that_only_resembles_a_bibliographic_one_hides_no_prose(file, caplog, name):
    read(file("a.csv", f"text,{name}\nGout.,She has asthma.\n"))
    assert f"texts under '{name}'" in caplog.text


def test_nested_prose_is_counted_under_its_path(file, caplog):
    record = {"text": "Gout.", "visits": [{"letter": "She has asthma."}]}
    read(file("a.jsonl", json.dumps(record)))
    assert "texts under 'visits.letter'" in caplog.text


def test_an_empty_column_of_entities_hides_no_text(file):
    assert read(file("a.csv", "title,abstract,Entities\nGout,Flu.,\n"))[0].text == "Gout\n\nFlu."


def test_offsets_keep_counting_their_column_and_the_other_is_counted(file, caplog):
    table = 'Report,Note,entities\nFlu.,Has gout,"[[4, 8, ""D""]]"\n'
    assert read(file("a.csv", table))[0].entities[0].text == "gout"
    assert "texts under 'Report'" in caplog.text


HITS = [
    {"id": "PPR1", "source": "PPR", "title": "On flu", "pubYear": "2021"},
    {
        "id": "101",
        "source": "MED",
        "pmid": "101",
        "title": "On gout",
        "abstractText": "Aspirin helps.",
        "authorList": {"author": [{"affiliation": "The Cancer Centre of the North, Leeds."}]},
    },
]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "wanted", [None, "title,abstractText", ["resultList.result.title", "abstractText"]]
)
def test_europe_pmcs_json_is_read_as_saved(file, caplog, indent, wanted):
    answer = {"hitCount": 2, "request": {"queryString": "gout"}, "resultList": {"result": HITS}}
    path = file("a.json", json.dumps(answer, indent=indent))
    documents = read(path, options={"text_column": wanted})
    assert [(d.id, d.text) for d in documents] == [
        ("PPR1", "On flu"),
        ("101", "On gout\n\nAspirin helps."),
    ]
    assert caplog.text == ""


def test_a_search_with_no_hits_gives_no_documents(file):
    assert read(file("a.json", '{"hitCount": 0, "resultList": {"result": []}}')) == []


def test_records_are_found_in_an_envelope_of_any_name(file):
    answer = {"total": 2, "papers": [{"text": "Gout."}, {"text": "Flu."}]}
    documents = read(file("a.json", json.dumps(answer)))
    assert [(d.id, d.text) for d in documents] == [("a-1", "Gout."), ("a-2", "Flu.")]


@pytest.mark.parametrize(
    "record",
    [
        {"story": "She has gout.", "found": [{"text": "gout"}]},
        {"story": "Gout", "found": [{"text": "Gout", "begin": 0, "type": "D"}]},
        {"doc_id": 1, "parts": [{"text": "Gout."}]},
    ],
)
def test_one_records_parts_or_mentions_are_not_taken_for_records(file, record):
    with pytest.raises(NerloomError, match="text_column"):
        read(file("a.jsonl", json.dumps(record)))


def study(number, **description):
    identification = {"nctId": f"NCT{number}", "briefTitle": "A trial"}
    section = {"identificationModule": identification, "descriptionModule": description}
    return {"protocolSection": section, "hasResults": False}


STUDIES = [study(1, briefSummary="Aspirin for gout."), study(2, briefSummary="Rest.", more="Tea.")]
SUMMARY = "protocolSection.descriptionModule.briefSummary"
MORE = "protocolSection.descriptionModule.more"


@pytest.mark.parametrize("content", [STUDIES, {"studies": STUDIES, "nextPageToken": "x"}])
def test_the_advice_for_clinical_trials_names_a_path_that_reads_them(file, content):
    path = file("a.json", json.dumps(content))
    with pytest.raises(NerloomError, match=f"'{SUMMARY}'.*text_column"):
        read(path)
    documents = read(path, options={"text_column": [SUMMARY, MORE]})
    assert [(d.id, d.text) for d in documents] == [
        ("NCT1", "Aspirin for gout."),
        ("NCT2", "Rest.\n\nTea."),
    ]


def test_records_without_the_path_are_counted_and_a_path_that_none_has_is_refused(file, caplog):
    path = file("a.json", json.dumps(STUDIES))
    assert [document.id for document in read(path, options={"text_column": MORE})] == ["NCT2"]
    assert f"records with nothing under '{MORE}': 1 left out" in caplog.text
    with pytest.raises(NerloomError, match=f"needs 'typo.x', and has .*'{SUMMARY}'"):
        read(path, options={"text_column": [SUMMARY, "typo.x"]})


@pytest.mark.parametrize("ending", [".jsonl", ".parquet"])
def test_a_path_goes_through_lists_and_may_name_the_id(tmp_path, ending):
    rows = [{"about": {"key": 7}, "parts": [{"prose": "Gout."}, {"prose": "Flu."}], "uid": "u"}]
    options = {"text_column": "parts.prose", "id_column": "about.key"}
    (document,) = read(saved(rows, tmp_path / f"a{ending}"), options=options)
    assert (document.id, document.text) == ("7", "Gout.\n\nFlu.")
