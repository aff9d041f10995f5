"""The ids of `biomedical-full`, for each kind of mistake that a linker can make."""

import json

import pytest

import nerloom
from marked import ids, linker_of, marked
from nerloom.api import Setup
from nerloom.model.folder import BUNDLED
from nerloom_terminology import DictionaryOptions
from nerloom_terminology.dictionary.linker import Dictionary

MOUSE, RAT = "NCBITaxon:10090", "NCBITaxon:10116"


@pytest.fixture(scope="module")
def linker():
    fitted = json.loads((BUNDLED / "biomedical-full/components/fitted.json").read_text("utf-8"))
    return Dictionary(DictionaryOptions(), Setup(fitted=fitted["linker"]))


@pytest.fixture(scope="module")
def last(linker):
    """The last mention of a text, linked."""
    return lambda text, label="Disease": linker.link(marked(text, label)).entities[-1]


def names(mention):
    return " + ".join(concept.name for concept in mention.concepts) or None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Chemical/statins]", "Hydroxymethylglutaryl-CoA Reductase Inhibitors"),
        ("[hepatitis]", "Hepatitis"),
        ("[Ischemic stroke]", "Ischemic Stroke"),
        ("[neuroinflammation]", "Neuroinflammatory Diseases"),
        ("[hemorrhagic]", "Hemorrhage"),
        ("[endothelial dysfunction]", None),
        ("[renal and hepatic failure]", "Liver Failure + Renal Insufficiency"),
    ],
)
def test_the_terminologys_name_beats_a_corpuss_habit(last, text, expected):
    assert names(last(text)) == expected


@pytest.mark.parametrize(
    ("name", "id"),
    [("docetaxel", "D000077143"), ("gemcitabine", "D000093542"), ("atorvastatin", "D000069059")],
)
def test_only_current_ids_are_given(last, name, id):
    assert last(f"[Chemical/{name}]").concepts[0].id == f"MESH:{id}"


def test_a_retired_id_is_not_learned():
    linker = linker_of(training=["[Chemical/taxoterin=MESH:C067311]"] * 3)
    assert ids(linker.link(marked("[Chemical/taxoterin]"))) == [None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Chemical/Arsenic trioxide] (ATO) works. [Chemical/ATO]", "Arsenic Trioxide"),
        ("Congenital hepatic fibrosis (CHF) is rare. [CHF]", "Hepatic Fibrosis, Congenital"),
        ("Lymphatic endothelial cells (LECs) grow. [Gene/LEC]", None),
        ("[Chemical/Ginsenoside Rg1] helps. [Gene/Rg1]", None),
        ("[Chemical/Ginsenoside Rg1] helps. [Chemical/Rg1]", "ginsenoside Rg1"),
        ("[Gene/CD8A] ([Gene/red]) is bright. [Gene/CD8A]", "CD8A"),
    ],
)
def test_a_definition_wins_if_its_letters_fit(last, text, expected):
    assert names(last(text)) == expected


@pytest.mark.parametrize(
    ("text", "opposite"),
    [
        ("[non-alcoholic cirrhosis]", "Alcoholic"),
        ("non-[alcoholic cirrhosis]", "Alcoholic"),
        ("[Hypoamylasemia]", "Hyper"),
        ("[small cell lung cancers]", "Non-Small"),
        ("[HER2- breast cancer]", "ositive"),
        ("[Gene/TSHβ]", "CGA"),
        ("[type 3 diabetes]", "Type"),
    ],
)
def test_the_opposite_concept_is_never_given(last, text, opposite):
    assert opposite not in (names(last(text)) or "")


@pytest.mark.parametrize(
    "text", ["[Hyperviscosity]", "[malaise]", "[systemic toxicity]", "[Species/Prevotella xopri]"]
)
def test_a_name_that_only_looks_like_another_gets_no_id(last, text):
    assert names(last(text)) is None


@pytest.mark.parametrize("label", ["Disease", "Chemical", "Gene"])
@pytest.mark.parametrize("name", ["MC", "CP", "PRN", "NPI", "PDX", "ASD"])
def test_a_short_name_needs_the_documents_support(last, name, label):
    assert names(last(f"We looked at [{label}/{name}].")) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Autism spectrum disorder] is common. [ASD] is.", "Autism Spectrum Disorder"),
        ("[Chemical/Infliximab] helps. [Chemical/IFX] does.", "Infliximab"),
        ("[Chemical/Phlorhizin] ([Chemical/P]) helps. [Chemical/P] does.", "Phlorhizin"),
        ("An [atrial septal defect] was closed. The [ASD] was.", "Heart Septal Defects, Atrial"),
    ],
)
def test_the_document_gives_a_short_name_its_sense(last, text, expected):
    assert names(last(text)) == expected


@pytest.mark.parametrize("name", ["RAS", "miRNAs", "cytokines", "AKT", "AMPK", "collagen"])
def test_a_family_gets_no_id_or_is_marked(last, name):
    family = last(f"[Gene/{name}]")
    assert not family.concepts or (
        family.concepts[0].match == "broader" and family.attributes["gene_family"]
    )


def test_a_family_gets_the_members_that_the_document_names(last):
    family = last("[MMP-2] and [MMP-9] are [MMPs].", "Gene")
    assert (names(family), family.attributes) == ("MMP2 + MMP9", {"gene_family": True})
    assert names(last("[ACE2] is not [ACE].", "Gene")) != "ACE2"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[Chemical/Isoniazid]-induced [hepatitis] is rare. [Hepatitis]", "Drug Induced"),
        ("[Chemical/Isoniazid] was given despite [hepatitis].", "Hepatitis"),
        ("A fall caused [liver injury].", "Liver Diseases"),
    ],
)
def test_a_disease_is_drug_induced_only_where_the_document_says_so(last, text, expected):
    assert expected in names(last(text))


@pytest.mark.parametrize(
    ("text", "id", "taxon", "ortholog"),
    [
        ("[Trp53] was lost.", 22059, MOUSE, 7157),
        ("In rats that ate well, [p53] rose.", 24842, RAT, 7157),
        ("Mouse [p53] is not like human [p53].", 7157, "NCBITaxon:9606", None),
        ("Yeast [GAL4] binds DNA.", 855828, "NCBITaxon:4932", None),
        ("[Species/SARS-CoV-2] binds [ACE2].", 59272, "NCBITaxon:9606", None),
        ("Mice bore xenografts. In HCT116 cells, [EGFR] rose.", 1956, "NCBITaxon:9606", None),
        ("In zebrafish, [tp53] rose.", 30590, "NCBITaxon:7955", 7157),
        ("In Drosophila, [hedgehog] rose.", 42737, "NCBITaxon:7227", ...),
        ("In C. elegans, [daf-2] rose.", 175410, "NCBITaxon:6239", ...),
        ("In Arabidopsis, [PHYB] rose.", 816394, "NCBITaxon:3702", None),
    ],
)
def test_a_gene_gets_its_own_organisms_id(last, text, id, taxon, ortholog):
    [gene] = last(text, "Gene").concepts
    assert (gene.id, gene.taxon) == (f"NCBIGene:{id}", taxon)
    assert ortholog is ... or gene.ortholog == (ortholog and f"NCBIGene:{ortholog}")


@pytest.mark.parametrize(
    "text",
    [
        "E. coli [crp] is on.",
        "In piglets, [IL6] rose.",
        "In Arabidopsis, [ELF4] rose.",
        "They [met] us.",
        "The [eGFR] fell.",
    ],
)
def test_a_word_or_the_gene_of_an_unlisted_organism_gets_no_id(last, text):
    assert names(last(text, "Gene")) is None


def test_an_id_has_one_name(linker, file):
    texts = ["[TNF]", "[TNF-alpha] in patients", "[tumor necrosis factor] in HeLa"]
    assert {names(linker.link(marked(text, "Gene")).entities[0]) for text in texts} == {"TNF"}
    own = file("own.csv", "id,name\nMESH:D006073,podagra")
    linked = linker_of({"Disease": [str(own), "bundled"]}).link(marked("[podagra] [gout]"))
    assert list(map(names, linked.entities)) == ["Gout", "Gout"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Of the mycobacteria, [M. bovis] is one.", "Mycobacterium bovis"),
        ("Of Moraxella, [M. bovis] is one.", "Moraxella bovis"),
        ("[Ruminococcus gnavus]", "gnavus"),
        ("[Firmicutes]", "Bacillota"),
        ("[Prevotella copri]", "copri"),
    ],
)
def test_a_species_has_the_documents_genus_and_may_be_rare(last, text, expected):
    found = names(last(text, "Species"))
    assert found.endswith(expected) if expected else found is None


@pytest.mark.parametrize(
    ("odd", "plain"),
    [
        ("Gene/IL-1\u00df", "Gene/IL-1beta"),
        ("Gene/TNF-\u0251", "Gene/TNF-alpha"),
        ("Chemical/2\u2032-deoxyadenosine", "Chemical/2'-deoxyadenosine"),
    ],
)
def test_a_look_alike_letter_reads_as_the_plain_one(last, odd, plain):
    assert names(last(f"[{odd}]")) == names(last(f"[{plain}]")) is not None


@pytest.mark.parametrize(
    ("brand", "substance"),
    [("Advil", "Ibuprofen"), ("LIPITOR", "Atorvastatin"), ("MK-3475", "pembrolizumab")],
)
def test_a_brand_or_code_gets_its_substances_id(last, brand, substance):
    assert names(last(f"[Chemical/{brand}]")) == substance


@pytest.mark.parametrize(
    ("spellings", "id"),
    [
        (["rs334", "RS334"], "dbSNP:rs334"),
        (["V600E", "p.Val600Glu", "p.(V600E)", "Val600-->Glu"], "HGVS:p.Val600Glu"),
        (["c.677C>T", "677 C-->T", "c.C677T"], "HGVS:c.677C>T"),
        (["F508del", "ΔF508", "p.Phe508del"], "HGVS:p.Phe508del"),
        (["c.35delG", "35delG"], "HGVS:c.35del"),
        (["C677T", "a deletion"], None),  # bases or amino acids
    ],
)
def test_a_variant_has_one_id_in_any_spelling(linker, spellings, id):
    text = " ".join(f"[{spelling}]" for spelling in spellings)
    assert set(ids(linker.link(marked(text, "Variant")))) == {id}


def test_a_variant_is_tied_to_the_gene_that_the_text_shows(linker):
    text = "[Gene/BRAF] [V600E] and [Gene/KRAS] [G12D] differ. [V600E] is common, and [T790M] not."
    variants = [e for e in linker.link(marked(text, "Variant")).entities if e.label == "Variant"]
    genes = [variant.attributes.get("gene") for variant in variants]
    assert genes == ["NCBIGene:673", "NCBIGene:3845", "NCBIGene:673", None]


@pytest.mark.parametrize(
    ("name", "id"), [("HeLa", "0030"), ("Hep G2", "0027"), ("HepG2", "0027"), ("MCF7", "0031")]
)
def test_a_cell_line_gets_its_cellosaurus_id(last, name, id):
    assert last(f"[CellLine/{name}]").concepts[0].id == f"Cellosaurus:CVCL_{id}"


@pytest.mark.parametrize(
    ("text", "match"),
    [
        ("[gout]", "name"),
        ("[Chemical/paracetamol]", "synonym"),
        ("Gouty arthritis (GA) hurts. [GA]", "abbreviation"),
        ("[failure of the liver]", "near"),
        ("[severe refractory gout]", "broader"),
    ],
)
def test_the_match_says_why(last, text, match):
    assert last(text).concepts[0].match == match


def test_candidates_are_ranked_and_include_those_that_need_support(linker):
    assert linker.candidates("aspirin")[0].id == "MESH:D001241"
    assert "Autism Spectrum Disorder" in [c.name for c in linker.candidates("ASD", "Disease")]
    genes = linker.candidates("p53", "Gene")
    assert genes[0].id == "NCBIGene:7157" and "NCBIGene:22059" in [gene.id for gene in genes]
    assert [c.score for c in genes] == sorted((c.score for c in genes), reverse=True)


@pytest.mark.slow
def test_one_row_of_ones_own_changes_one_name(file):
    text = marked("[gout] [diabetic] [Chemical/aspirin] [Gene/p53]")
    own = {"Disease": [str(file("own.csv", "id,name\nX:1,gout")), "bundled"]}
    before, after = (
        ids(next(nerloom.load("biomedical-full", overrides=overrides).link([text])))
        for overrides in ({}, {"linker.sources": own})
    )
    assert all(before) and after == ["X:1", *before[1:]]
