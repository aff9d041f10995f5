"""NCBI's `gene_info`, of any organisms."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from nerloom_terminology.index.entry import Entry, NameType
from nerloom_terminology.readers.malformed import Malformed

HEADING = re.compile(r"#?(Format: )?tax_id\sGeneID\sSymbol")
N_COLUMNS = 14
# NCBI files yeast's genes under the strain that was sequenced.
SPECIES_OF_STRAIN = {"559292": "4932", "284812": "4896", "511145": "562"}


class Gene(NamedTuple):
    """A row of `gene_info`."""

    taxon: str
    number: str
    symbol: str
    description: str
    aliases: list[str]
    """Other symbols, and then other names."""
    xrefs: list[str]
    type: str

    def entries(self) -> Iterator[Entry]:
        """Its symbol is its name."""
        entry = Entry(f"NCBIGene:{self.number}", self.symbol, [self.description], taxon=self.taxon)
        yield entry
        yield entry._replace(name="", synonyms=self.aliases, type=NameType.RELATED)


def read_gene_info(file: Iterable[str], label: str) -> Iterator[Entry]:
    """Each gene, with its organism."""
    for gene in genes_in(file):
        yield from gene.entries()


def genes_in(file: Iterable[str]) -> Iterator[Gene]:
    for line, text in enumerate(file, 1):
        if not text.strip() or text.startswith(("#", "tax_id")):
            continue
        cells = ["" if cell == "-" else cell for cell in text.rstrip("\r\n").split("\t")]
        if len(cells) < N_COLUMNS or not (cells[0].isdecimal() and cells[1].isdecimal()):
            raise Malformed(line, f"not a row of NCBI's gene_info; got {text!r:.60}.")
        taxon, number, symbol, locus, synonyms, xrefs, _, _, description, type = cells[:10]
        if symbol != "NEWENTRY":  # NCBI's placeholder for the genes that it lacks
            aliases = filter(None, "|".join([synonyms, locus, *cells[10:12], cells[13]]).split("|"))
            taxon = SPECIES_OF_STRAIN.get(taxon, taxon)
            yield Gene(taxon, number, symbol, description, list(aliases), xrefs.split("|"), type)
