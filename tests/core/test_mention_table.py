"""The table of mentions, as a file and as a data frame."""

import csv

import pandas
import pytest

import nerloom
from nerloom import Concept, Document, Entity

TRP53 = Concept("NCBIGene:22059", "Trp53", 0.97, "name", "NCBITaxon:10090", "NCBIGene:7157")


def rows_of(documents, path):
    assert nerloom.write(documents, path, options={"rows": "mentions"}) == {}
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_an_attribute_that_first_appears_late_has_its_column(tmp_path, name):
    late = Entity(0, 5, "Gene", concepts=(TRP53,), attributes={"negated": True, "copies": 2})
    documents = [Document(str(n), "Trp53", [Entity(0, 5, "Gene")]) for n in range(600)]
    documents.append(Document("last", "Trp53", [late]))
    assert nerloom.write(documents, tmp_path / name, options={"rows": "mentions"}) == {}
    last = (pandas.read_csv if name == "a.csv" else pandas.read_parquet)(tmp_path / name).iloc[-1]
    assert (last.negated, last.copies, last.concept_match) == (True, 2, "name")
    assert (last.concept_taxon, last.concept_ortholog) == ("NCBITaxon:10090", "NCBIGene:7157")


def test_a_data_frame_has_flags_to_filter_by_and_keeps_the_users_own_columns():
    said = {"negated": True, "family": True, "label": "x"}
    entities = [Entity(0, 4, "D", attributes=said), Entity(5, 8, "D")]
    frame = nerloom.to_dataframe(Document("1", "gout flu", entities, extra={"family": "Smith"}))
    assert frame[~frame.negated].mention.tolist() == ["flu"]
    assert (frame.family.tolist(), frame.label.tolist()) == (["Smith"] * 2, ["D"] * 2)
    assert frame["family (attribute)"].tolist() == [True, False]
    assert frame["label (attribute)"][0] == "x"


def test_documents_tagged_one_by_one_in_a_series_take_its_index():
    texts = pandas.Series(["gout", None, "flu"], index=["p7", "p8", "p9"])
    tagged = texts.map(lambda text: Document("1", text, [Entity(0, 3, "D")]), na_action="ignore")
    assert nerloom.to_dataframe(tagged).id.tolist() == ["p7", "p9"]


def test_an_endless_sentence_is_cut_around_each_mention(tmp_path):
    words = [[(start, start + 4) for start in range(0, 5000, 5)]]
    entities = [Entity(start, start + 4, "D") for start in (0, 2500)]
    document = Document("1", "gout " * 1000, entities, words=words)
    first, second = (row["sentence"] for row in rows_of([document], tmp_path / "a.csv"))
    assert (first, second) == ("gout " * 40 + "gout…", "…" + "gout " * 80 + "gout…")


def test_each_mention_has_the_first_section_that_holds_it(tmp_path):
    spans = [(4, 7, "Methods"), (0, 11, "Body")]
    sections = [{"start": start, "end": end, "name": name} for start, end, name in spans]
    entities = [Entity(start, start + 3, "D") for start in (8, 0, 4, 12)]
    document = Document("1", "flu flu flu flu", entities, extra={"sections": sections})
    rows = rows_of([document], tmp_path / "a.csv")
    assert [row["section"] for row in rows] == ["Body", "Body", "Methods", ""]
    assert [row["section_type"] for row in rows] == ["other", "other", "methods", ""]
