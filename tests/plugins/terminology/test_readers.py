import gzip

import pytest

from nerloom import NerloomError
from nerloom_terminology.readers import read

OBO = """format-version: 1.2

[Term]
id: S:1
name: backache ! a comment
synonym: "back \\"pain\\"" EXACT []

[Term]
id: S:2
name: vapours
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""
RECORD = """<DescriptorRecord><DescriptorUI>{}</DescriptorUI>
<DescriptorName><String>{}</String></DescriptorName>
<TreeNumberList><TreeNumber>{}</TreeNumber></TreeNumberList>
<ConceptList><Concept><TermList><Term><String>{}</String></Term></TermList></Concept></ConceptList>
</DescriptorRecord>"""
MESH = f"""<?xml version="1.0"?>
<!DOCTYPE DescriptorRecordSet SYSTEM "absent.dtd">
<DescriptorRecordSet>
{RECORD.format("D1", "Gout", "C05.1", "Podagra")}
{RECORD.format("D2", "Zinc", "D01.2", "Zn")}
</DescriptorRecordSet>"""
HGNC = (
    "HGNC ID\tApproved symbol\tApproved name\tStatus\tAlias symbols\tNCBI Gene ID\n"
    "HGNC:1\tTP53\ttumor protein p53\tApproved\tp53, LFS1\t7157\n"
    "HGNC:2\tOLD\tgone\tEntry Withdrawn\t\t\n"
)
GENE_INFO = (
    "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\n"
    "10090\t22059\tTrp53\t-\tp53|bbl\t-\t11\t-\ttumor protein\tprotein-coding\t-\t-\tO\t-\t2023\n"
)
TRP53 = {"NCBIGene:22059": {"Trp53", "p53", "bbl", "tumor protein"}}
CELLOSAURUS = """ Description: Cellosaurus: a knowledge resource on cell lines
____
ID   HeLa
AC   CVCL_0030
SY   Hela; He La
OX   NCBI_TaxID=9606; ! Homo sapiens (Human)
//
"""
GOUT = {"D:1": {"Gout", "podagra", "gouty arthritis"}}


def names(path, label="Disease"):
    found = {}
    for entry in read(path, label):
        found.setdefault(entry.id, set()).update(filter(None, [entry.name, *entry.synonyms]))
    return found


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.obo", OBO, {"S:1": {"backache", 'back "pain"'}}),
        ("a.obo.gz", gzip.compress(OBO.encode(), mtime=0), {"S:1": {"backache", 'back "pain"'}}),
        ("a.xml", MESH, {"MESH:D1": {"Gout", "Podagra"}}),
        ("a.txt", HGNC, {"NCBIGene:7157": {"TP53", "tumor protein p53", "p53", "LFS1"}}),
        ("a.csv", "id,name,synonyms\nD:1,Gout,podagra|gouty arthritis\n", GOUT),
        ("a.csv", "\ufeffName;ID\r\nGout;D:1\r\npodagra;D:1\r\ngouty arthritis;D:1\r\n;\r\n", GOUT),
        ("a.tsv", "D:1\tGout\tpodagra | gouty arthritis\n", GOUT),
        ("a.csv", "id,name,obsolete\nD:1,Gout,no\nD:2,vapours,TRUE\n", {"D:1": {"Gout"}}),
        ("a.csv", "sep=;\nid;name\nD:1;Gout\n", {"D:1": {"Gout"}}),
        ("a.csv", "hgnc_id,symbol,entrez_id\nHGNC:1,TP53,7157.0\n", {"NCBIGene:7157": {"TP53"}}),
        ("Mus_musculus.gene_info", GENE_INFO, TRP53),
        ("gene_info.gz", gzip.compress(GENE_INFO.encode(), mtime=0), TRP53),
        ("genes.tsv", GENE_INFO.replace("\n", "\r\n"), TRP53),
        ("cellosaurus.txt", CELLOSAURUS, {"Cellosaurus:CVCL_0030": {"HeLa", "Hela", "He La"}}),
    ],
    ids=range(14),
)
def test_a_terminology_gives_the_names_of_its_current_concepts(file, name, content, expected):
    assert names(file(name, content)) == expected


def test_a_label_takes_its_own_branch_of_mesh_and_any_other_takes_all(file):
    path = file("mesh.xml", MESH)
    assert list(names(path, "Chemical")) == ["MESH:D2"]
    assert list(names(path, "Topic")) == ["MESH:D1", "MESH:D2"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.obo", "[Term]\nid: S:1\nname: gout\nsynonym: podagra\n", "a.obo:4: a synonym"),
        ("a.obo", "format-version: 1.2\n", "a.obo: the terminology is empty"),
        ("a.xml", MESH.replace("</DescriptorUI>", "", 1), "a.xml:8: "),
        ("a.csv", "id,name\nD:1,Gout\nD:2,\n", "a.csv:3: this row has no name"),
        ("a.csv", "id,name\nD:1,Gout, acute\n", "a.csv:2: 3 columns, not 2"),
        ("a.csv", "drug,dose\nzinc,5\n", "a.csv:1: expected a heading"),
        ("a.csv", "id,name\nD:1,Ménière\n".encode("cp1252"), "a.csv: not UTF-8"),
        ("a.owl", "", "must end in .obo"),
        ("a.tsv", "id\tname\nD:1,2\tGout\n", "a.tsv:2: an id holds no"),
        ("a.obo", "[Term]\nid: S:1;2\nname: gout\n", "a.obo:1: an id holds no"),
        ("a.xml", MESH.rpartition("\n")[0], "a.xml:13: .* the file ends too early"),
        ("a.gene_info", GENE_INFO + "9606\t1\n", "a.gene_info:3: not a row"),
        ("a.txt", CELLOSAURUS.removesuffix("//\n"), "a.txt:3: .* cut short"),
    ],
    ids=range(13),
)
def test_a_fault_is_named_with_its_place(file, name, content, message):
    with pytest.raises(NerloomError, match=message):
        names(file(name, content))
