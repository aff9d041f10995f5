"""A user's own terminology, as such files are really saved, through the command line."""

import json

import pytest

import nerloom
from nerloom.api import Document, Entity


@pytest.fixture
def link(cli, file, monkeypatch, tmp_path):
    """The ids that some names get from one file."""
    monkeypatch.setenv("NERLOOM_CACHE", str(tmp_path / "cache"))

    def run(name, content, *names, label="Disease"):
        file(name, content)
        documents = [Document(n, n, [Entity(0, len(n), label)]) for n in names]
        (tmp_path / "in.jsonl").unlink(missing_ok=True)
        nerloom.write(documents, tmp_path / "in.jsonl")
        linker = f"linker={{name: dictionary, sources: {{{label}: [{name}]}}}}"
        outcome = cli("link", "biomedical", "in.jsonl", "--set", linker)
        lines = map(json.loads, outcome.out.splitlines())
        return [line["entities"][0].get("concept") for line in lines] or outcome.err

    return run


@pytest.mark.parametrize(
    "heading", ["ICD10,Description,Chapter", "ICD-10-CM,Title,Block", "Our ID,Term,Area"]
)
def test_a_heading_is_no_concept_and_a_category_no_synonym(link, heading):
    table = f"{heading}\nM10,Gout,Arthropathies\nJ45,Asthma,Airways\n"
    assert link("a.csv", table, "gout", "arthropathies") == ["M10", None]


@pytest.mark.parametrize(
    "table",
    [
        "ICD10,Diagnosis,Chapter\nM10,Gout,Joints\nJ45,Asthma,Airways\n",
        "M10,Gout,Joints\nM15,Arthrosis,Joints\n",
    ],
)
def test_a_table_whose_columns_are_unclear_is_refused(link, table):
    assert "a.csv:1: expected a heading" in link("a.csv", table, "gout")


@pytest.mark.parametrize("title", ["Our terms", "Our terms;;\nMay, 2024;;\n;;"])
def test_title_rows_are_passed_over(link, title):
    assert link("a.csv", f"{title}\nid;name;note\nD:1;Gout;x\n", "gout") == ["D:1"]


@pytest.mark.parametrize(
    "cell", ["podagra; t(9;22) gout", "podagra|t(9;22) gout", "\"['podagra', 't(9;22) gout']\""]
)
def test_synonyms_are_split_however_they_are_listed(link, cell):
    table = f"id,name,synonyms\nD:1,Urate arthritis,{cell}\n"
    assert link("a.csv", table, "podagra", "t(9;22) gout") == ["D:1", "D:1"]


@pytest.mark.parametrize("cell", ['"guardian", "cell antigen"', '"""guardian"", ""cell antigen"""'])
def test_hgncs_quoted_names_stay_apart(link, cell):
    table = f"HGNC ID\tApproved symbol\tAlias names\nHGNC:1\tTP53\t{cell}\n"
    assert link("a.txt", table, "guardian", "cell antigen", label="Gene") == ["HGNC:1"] * 2


def test_an_obo_term_with_only_an_id_is_left_out(link):
    assert link("a.obo", "[Term]\nid: S:0\n\n[Term]\nid: S:1\nname: gout\n", "gout") == ["S:1"]


def test_a_mesh_record_with_no_tree_number_is_no_disease(link):
    record = (
        "<DescriptorRecord><DescriptorUI>{}</DescriptorUI><DescriptorName><String>{}</String>"
        "</DescriptorName>{}</DescriptorRecord>"
    )
    tree = "<TreeNumberList><TreeNumber>C05</TreeNumber></TreeNumberList>"
    records = record.format("D1", "Gout", tree) + record.format("D2", "Female", "")
    mesh = f"<DescriptorRecordSet>{records}</DescriptorRecordSet>"
    assert link("a.xml", mesh, "gout", "female") == ["MESH:D1", None]


def test_a_damaged_compiled_index_is_rebuilt(link, tmp_path):
    link("a.csv", "id,name\nD:1,Gout", "gout")
    [index] = tmp_path.rglob("*.index")
    damaged = index.read_bytes()[:-9]
    index.unlink()
    index.write_bytes(damaged)
    assert link("a.csv", "id,name\nD:1,Gout", "gout") == ["D:1"]


def test_an_unusable_cache_is_named_with_the_fix(link, file):
    cache = file("cache", "a file, not a folder")
    message = link("a.csv", "id,name\nD:1,Gout", "gout")
    assert str(cache) in message.replace("\n", "") and "NERLOOM_CACHE" in message
