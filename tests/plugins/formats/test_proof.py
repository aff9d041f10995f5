"""A format is claimed by proof. Whatever proves nothing is prose, and is read whole."""

import io
import json
import sys
import tarfile
import tempfile
import textwrap
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nerloom
from helpers import REGISTRY, SAMPLES, named, read
from nerloom import NerloomError

PROSE = [
    "Patient has hepatitis B",
    "Patient has hepatitis B\nShe lacks vitamin E\nBlood group O\n",
    "Effect of L-dopa treatment",
    "Hepatitis B",
    "Give name, id, title, abstract\nand the year.",
    "Tag each word\nof hepatitis B\n",
    "Paired U-test: P < 0.01\nCells were counted again on the next day.\nPaired U-test: P = 0.4\n",
    "Note, the patient has gout.\nHeparin was given, then stopped.\n",
    "Title, abstract, and text\nwere read, marked, and filed\n",
    "Note\tthe patient has gout.\n",
    "[Gout in the elderly].",
    "{1} Gout hurts.",
    "The estimate had Pr>|t| of 0.03.",
    "PMID- 123 is the article that we cite.",
    "<p> values were low.",
    "1. Start aspirin.\n2. See PMID: 101 for the dose.\n",
    "PT J was seen today.\nER visit last week.\n",
]
# Many are a tag, a column's name or a separator of some format.
TRAPS = """B I O E S L U M B-cell L-dopa I-131 S-phase E-cadherin hepatitis vitamin group type of
text note, Note, title; abstract, id, word tag label 1 12 3,5 # - | (a) [b] "c" it's"""
WORDS = st.sampled_from(TRAPS.split())
PLAIN = st.sampled_from(["patient", "has", "gout", "was", "given", "after", "two", "weeks"])
READER = nerloom.Reader(registry=REGISTRY)


@st.composite
def prose(draw):
    """Sentences that start with two ordinary words, on one line, one to a line, or wrapped."""
    sentence = st.tuples(PLAIN, PLAIN, st.lists(WORDS | PLAIN, max_size=12), st.sampled_from(". ,"))
    sentences = [
        " ".join([first.title(), second, *rest]) + end.strip()
        for first, second, rest, end in draw(st.lists(sentence, min_size=1, max_size=6))
    ]
    wrapped = textwrap.wrap(" ".join(sentences), draw(st.integers(30, 80)))
    lines = draw(st.sampled_from([[" ".join(sentences)], sentences, wrapped]))
    return draw(st.sampled_from(["\n", "\r\n", "\n\n"])).join(lines)


@pytest.mark.parametrize("text", PROSE)
def test_prose_is_read_whole_from_a_file_and_from_standard_input(text, file, cli, monkeypatch):
    assert [document.text for document in read(file("a.txt", text))] == [text]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert json.loads(cli("convert", "-").out)["text"] == text


@settings(max_examples=200)
@given(text=prose())
def test_any_prose_is_read_whole(text):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_bytes(text.encode())
        assert [document.text for document in READER.read(folder)] == [text]


@pytest.mark.parametrize(
    "content",
    [
        "-DOCSTART- -X- -X- O\n\nHas VBZ B-VP O\ngout NN B-NP B-D\n",
        "Has VBZ B-VP O\ngout NN B-NP B-D\n",
        "Has O\ngout B-D\n",
        "gout\tB-D\n",
        "word,tag\nHas,O\ngout,B-D\n",
        "1|t|Has gout\n1|a|\n1\t4\t8\tgout\tD\n",
        '{"text": "Has gout", "entities": [[4, 8, "D"]]}',
        'id,text,entities\n1,Has gout,"[[4, 8, ""D""]]"\n',
    ],
)
def test_a_signature_proves_the_format_of_a_txt_file(file, content):
    assert named(*read(file("a.txt", content))) == [("gout", "D")]


@pytest.mark.parametrize("name", ["pubmed.xml", "medline.nbib", "jats.nxml"])
def test_articles_are_known_under_any_name(file, name):
    assert read(file("a.txt", (SAMPLES / name).read_bytes())) == read(SAMPLES / name)


def test_where_both_readings_are_plausible_the_user_is_asked(file):
    with pytest.raises(NerloomError, match=r"ambiguous\. Give --from with: conll, text"):
        read(file("a.txt", "Group O\nHepatitis B\n"))


def archive(kind, member):
    stream = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(stream, "w") as packed:
            packed.writestr(member, "Gout.")
    else:
        with tarfile.open(fileobj=stream, mode=kind) as packed:
            packed.addfile(tarfile.TarInfo(member))
    return stream.getvalue()


ABSTRACT = """J Toes. 2020 May;1(2):3-4.

Gout in winter.

Ng A(1).

Author information:
(1)Cancer Centre, Leeds.

Aspirin did not help.

DOI: 10.1000/1
PMID: 101 [Indexed for MEDLINE]
"""
FOREIGN = {
    "a.zip": (archive("zip", "a.txt"), "a zip archive. Unpack it"),
    "a.docx": (archive("zip", "word/document.xml"), "a Word document"),
    "a.csv": ((SAMPLES / "xlsx.xlsx").read_bytes(), "an Excel workbook. End its name with .xlsx"),
    "a.tar": (archive("w", "a.txt"), "a tar archive. Unpack it"),
    "a.tar.gz": (archive("w:gz", "a.txt"), "a tar archive. Unpack it"),
    "a.tgz": (archive("w:gz", "a.txt"), "compressed with gzip"),
    "a.pdf": (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n", "a PDF. Extract its text"),
    "marked.txt": ("Gout.".encode("utf-16"), "UTF-16. Give --encoding utf-16."),
    "bare.txt": ("Gout.".encode("utf-16-le"), "UTF-16. Give --encoding utf-16-le."),
    "a.tsv": ("#FORMAT=WebAnno TSV 3.3\n\n#Text=Gout\n1-1\t0-4\tGout\tD\n", "WebAnno TSV. Export"),
    "a.bib": ("% Saved today\n@article{ng20,\n  title = {Gout}\n}\n", "BibTeX. Export RIS"),
    "enw.txt": ("%0 Journal Article\n%T Gout\n", "EndNote's tagged text. Export RIS"),
    "refworks.txt": ("RT Journal Article\nA1 Ng, A\nT1 Gout\n", "RefWorks' tagged text"),
    "scopus.txt": ("Scopus\nEXPORT DATE: 1 May 2024\n\nNg A.\nGout\n", "Scopus's plain text"),
    "abstract.txt": (f"1. {ABSTRACT}\n\n2. {ABSTRACT}", "save with the format `PubMed`"),
    "abstract-crlf.txt": (f"\n1. {ABSTRACT}".replace("\n", "\r\n"), "PubMed's Abstract"),
    "one-abstract.txt": (ABSTRACT, "PubMed's Abstract"),
    "summary.txt": ("1: Ng A. Gout. J Toes. 2020;1:2. PMID:\n101; PMCID: PMC1.\n", "or Summary"),
    "a.html": ("<!DOCTYPE html>\n<html><p>Gout.</p></html>", "a web page"),
    "a.xml": ("<TEI><p>Gout.</p></TEI>", "it starts with <TEI>"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_file_that_is_not_read_is_called_what_it_is(cli, file, name):
    content, message = FOREIGN[name]
    status, out, err = cli("convert", file(name, content))
    assert (status, out) == (2, "")
    assert message in " ".join(err.split()) and "--skip-invalid" not in err
