"""Genes: HGNC's for humans, NCBI's gene_info where it is at hand, and HomoloGene for the rest."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from mesh import groups_of
from sources import GENE_PRODUCT, opened, own_lines, product_names, rows, short

from nerloom_terminology.dictionary.organisms import MOUSE, RAT
from nerloom_terminology.index.entry import FAMILY, HUMAN, Entry, NameType
from nerloom_terminology.readers import read
from nerloom_terminology.readers.genes import Gene, genes_in

# MeSH's word for each organism, as in "Trp53 protein, mouse".
TAXA = {
    "human": HUMAN, "mouse": MOUSE, "rat": RAT, "zebrafish": "7955", "Drosophila": "7227",
    "S cerevisiae": "4932", "C elegans": "6239", "Arabidopsis": "3702", "S pombe": "4896",
    "chicken": "9031", "cattle": "9913", "dog": "9615", "macaque": "9544",
}  # fmt: skip
# Names that stand for a clone or a place, which papers seldom use.
_PLACEHOLDER = re.compile(
    r"LOC\d+|Gm\d+|.*Rik|(?:si|zgc|wu|im|sb|fb|fc|fd|fi|fj|id|EG|BcDNA|anon)[:-].*|Dmel.*|.*-P[A-Z]"
    r"|[A-Z]{1,2}\d{5,6}(?:\.\d+)?|(?:FLJ|MGC|DKFZ|RGD|OTTHUM|OTTMUS|ENS|etID)\w+.*|uncharacterized.*"
)
_AFFIX = re.compile(
    r"^(?:protein|putative|probable) |,? (?:homolog|protein|mitochondrial|precursor)$"
)


def genes(
    folder: Path, descriptors: Iterable[list[str]], supplements: Sequence[list[str]]
) -> Iterator[Entry]:
    """Each with its organism, its group of orthologs, and all its names."""
    listed = {
        f"NCBIGene:{gene.number}": gene
        for path in sorted((folder / "ncbi-gene").iterdir())
        for gene in genes_in(opened(path))
    }
    homologene = [row for row in rows(folder / "homologene.tsv.xz") if row[2] in TAXA.values()]
    groups = _groups(homologene, listed, folder / "hgnc_entries.tsv.gz")
    described: dict[str, Entry] = {}

    for entry in read(folder / "hgnc_entries.tsv.gz", "Gene"):
        id = str(entry.id)
        entry = entry._replace(label="Gene", group="gene", kind="human gene")
        if not id.startswith("NCBIGene:"):
            yield entry._replace(id=None)
        elif entry.name:
            is_rare = id in listed and listed[id].type == "pseudo"
            described[id] = entry._replace(homologs=groups.get(id, ""), rare=is_rare)
            yield described[id]
        else:
            yield entry
    for id, gene in listed.items():
        if gene.taxon != HUMAN and gene.taxon in TAXA.values() and _is_named(gene, id in groups):
            described[id] = _entry(id, gene.symbol, gene.taxon, groups.get(id, ""))
            yield described[id]._replace(
                synonyms=_useful([gene.description]), rare=gene.type == "pseudo"
            )
        if id in described:
            yield _aliases(described[id], gene.aliases)
    # Where gene_info is at hand, it tells which of HomoloGene's ids are current.
    covered = {gene.taxon for gene in listed.values()}
    for _, symbol, taxon, number in homologene:
        if taxon not in covered and not _PLACEHOLDER.fullmatch(symbol):
            id = f"NCBIGene:{number}"
            described[id] = _entry(id, symbol, taxon, groups[id])
            yield described[id]

    by_symbol = {(entry.taxon, entry.name.upper()): entry for entry in described.values()}
    for _, symbol, synonyms, _ in rows(folder / "rgd_entries.tsv.xz"):
        if rat := by_symbol.get((RAT, symbol.upper())):
            yield _aliases(rat, synonyms.split(";"))
    yield from _products(by_symbol, descriptors, supplements)
    for names in own_lines("gene_families.txt"):
        yield Entry(None, "", names.split("|"), kind=FAMILY)


def _groups(homologene: Iterable[list[str]], listed: dict[str, Gene], hgnc: Path) -> dict[str, str]:
    """HomoloGene's groups. A mouse gene with no human gene in its group follows HGNC's ortholog."""
    groups = {f"NCBIGene:{number}": group for group, _, _, number in homologene}
    with_human = {group for group, _, taxon, _ in homologene if taxon == HUMAN}
    by_mgi = {
        x.removeprefix("MGI:"): id for id, gene in listed.items() for x in gene.xrefs if "MGI" in x
    }
    merged = {}
    for row in rows(hgnc):
        if row[5] and (mouse := by_mgi.get(row[7])) and groups.get(mouse) not in with_human:
            group = groups.setdefault(f"NCBIGene:{row[5]}", row[0])
            merged[groups.setdefault(mouse, group)] = group
    return {id: merged.get(group, group) for id, group in groups.items()}


def _products(
    by_symbol: dict[tuple[str, str], Entry],
    descriptors: Iterable[list[str]],
    supplements: Iterable[list[str]],
) -> Iterator[Entry]:
    """Texts call a gene by its protein's names, which MeSH has."""
    genes_under = defaultdict(list)
    for _, name, synonyms, parents in supplements:
        if (product := GENE_PRODUCT.fullmatch(name)) and (taxon := TAXA.get(product[2])):
            names = product_names([name, *synonyms.split("|")])
            # HomoloGene has only a locus for some plant and worm genes, so any name may match.
            symbols = names if product[2] in ("Arabidopsis", "C elegans") else names[:1]
            gene = next(filter(None, (by_symbol.get((taxon, s.upper())) for s in symbols)), None)
            if gene:
                yield _aliases(gene, names)
            if taxon == HUMAN:
                for parent in parents.split(","):
                    genes_under[parent].append(gene)
    # "Hepcidins" has one human protein under it, and so is a name of that gene.
    for descriptor, name, synonyms, places, _ in descriptors:
        gene = genes_under[descriptor][0] if len(genes_under[descriptor]) == 1 else None
        if gene and "protein" in groups_of(places.split("|")):
            yield _aliases(gene, [n for n in [name, *synonyms.split("|")] if ", " not in n])


def _is_named(gene: Gene, has_orthologs: bool) -> bool:
    is_gene = gene.type in ("protein-coding", "ncRNA")
    return is_gene and (has_orthologs or not _PLACEHOLDER.fullmatch(gene.symbol))


def _entry(id: str, symbol: str, taxon: str, homologs: str) -> Entry:
    return Entry(id, symbol, label="Gene", taxon=taxon, homologs=homologs, kind="other gene")


def _aliases(gene: Entry, names: Iterable[str]) -> Entry:
    return gene._replace(name="", synonyms=_useful(names), type=NameType.RELATED, group="")


def _useful(names: Iterable[str]) -> list[str]:
    """Also without such words as begin "protein Wnt-5a"."""
    kept = short(name for name in names if not _PLACEHOLDER.fullmatch(name))
    return list(dict.fromkeys([*kept, *(_AFFIX.sub("", name) for name in kept if len(name) < 30)]))
