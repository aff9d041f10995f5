"""BioC as different tools write it: the unit of offsets, folded mentions, and infons for ids."""

# ruff: noqa: RUF001

import json
from dataclasses import replace

import pytest

import nerloom

PASSAGES = ["β-blockers and TNF-α", "In 5 µg of 💊, TNF-α, IL-1β and IL-6 rose; IL-6 fell."]
NAMES = ["TNF-α", "IL-1β", "IL-6"]


def in_bytes(text):
    return len(text.encode())


def passages(size, between=None, fold=str):
    offset = 0
    for text in PASSAGES:
        places = [(n, name) for n in range(len(text)) for name in NAMES if text.startswith(name, n)]
        annotations = [
            {
                "infons": {"type": "Gene"},
                "text": fold(name),
                "locations": [{"offset": offset + size(text[:start]), "length": size(name)}],
            }
            for start, name in places
        ]
        yield {"offset": offset, "text": text, "annotations": annotations}
        offset += (between or size)(text) + 1


@pytest.fixture
def read(file):
    def read(passages, **more):
        collection = {"documents": [{"id": "1", "passages": passages, **more}]}
        (document,) = nerloom.read(file("a.json", json.dumps(collection)))
        return document

    return read


def check(document):
    text = "\n".join(PASSAGES)
    starts = [n for n in range(len(text)) if text.startswith(tuple(NAMES), n)]
    assert document.text == text
    assert sorted(entity.start for entity in document.entities) == starts
    assert all(text[e.start : e.end] == e.text and e.text in NAMES for e in document.entities)


FOLDS = {"as is": {}, "letter": {"α": "a", "β": "b"}, "name": {"α": "alpha", "β": "beta"}}


@pytest.mark.parametrize("fold", FOLDS)
@pytest.mark.parametrize("units", [(len, len), (in_bytes, in_bytes), (in_bytes, len)])
def test_bytes_and_folded_mentions_read_as_characters_do(read, caplog, units, fold):
    check(read(list(passages(*units, lambda name: name.translate(str.maketrans(FOLDS[fold]))))))
    assert not caplog.text


def test_bytes_are_read_in_sentences_and_on_the_document_too(read, caplog):
    title, abstract = passages(in_bytes)
    check(read([{"offset": 0, "sentences": [title, abstract]}]))
    moved = title.pop("annotations") + abstract.pop("annotations")
    check(read([title, abstract], annotations=moved))
    assert not caplog.text


def test_a_document_that_was_in_bytes_is_written_consistently(read, tmp_path, caplog):
    nerloom.write([read(list(passages(in_bytes)))], tmp_path / "b.xml", format="bioc")
    check(*nerloom.read(tmp_path / "b.xml"))
    assert not caplog.text


def test_a_mention_that_is_another_word_is_still_reported(read, caplog):
    read(list(passages(len, fold=lambda name: name.replace("TNF-α", "TGF-a"))))
    assert "'TGF-a' does not match" in caplog.text


@pytest.mark.parametrize(
    "key",
    ["NCBI Gene", "NCBI Gene identifier", "NCBI Taxonomy", "Identifier", "OMIM", "ncbi_gene_id"],
)
def test_ids_are_read_under_each_corpus_infon_and_written_back_there(read, tmp_path, key):
    title, _ = passages(len)
    title["annotations"][0]["infons"][key] = "7124,21926"
    document = read([title])
    assert [concept.id for concept in document.entities[0].concepts] == ["7124", "21926"]
    nerloom.write([document], tmp_path / "b.xml", format="bioc")
    assert f'<infon key="{key}">7124,21926</infon>' in (tmp_path / "b.xml").read_text("utf-8")


def test_a_blank_line_after_a_greek_letter_is_no_sign_of_bytes(read):
    document = read([{"offset": 0, "text": "IL-1β"}, {"offset": 7, "text": "It rose."}])
    assert document.text == "IL-1β\n\nIt rose."


def test_bytes_are_found_in_a_text_of_another_script(read):
    text = "患者的TNF水平明显升高了"
    place = {"offset": in_bytes("患者的"), "length": 3}
    annotation = {"infons": {"type": "Gene"}, "text": "TNF", "locations": [place]}
    (entity,) = read([{"offset": 0, "text": text, "annotations": [annotation]}]).entities
    assert (entity.start, entity.end, entity.text) == (3, 6, "TNF")


def test_what_a_file_said_of_an_id_goes_when_the_mention_is_linked_anew(read, tmp_path):
    def infons_of(document):
        nerloom.write([document], tmp_path / "b.json", format="bioc-json", overwrite=True)
        (record,) = json.loads((tmp_path / "b.json").read_text("utf-8"))["documents"]
        return record["passages"][0]["annotations"][0]["infons"]

    title, _ = passages(len)
    given = {"type": "Gene", "identifier": "1", "normalized_id": 1, "OMIM": "2", "annotator": "a"}
    title["annotations"][0]["infons"] = given
    document = read([title])
    assert infons_of(document) == given
    relinked = replace(document, entities=[document.entities[0].linked_to([nerloom.Concept("3")])])
    assert infons_of(relinked) == {"type": "Gene", "identifier": "3", "annotator": "a"}
