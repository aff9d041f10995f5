"""The species of the bundled terminology: MeSH's organisms, with NCBI Taxonomy's ids.

The taxa that come with MeSH's table are often too narrow (for "Swine", a warthog's), so each
scientific name is looked up instead.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from marisa_trie import RecordTrie

from nerloom_terminology.index.entry import Entry, Standing
from nerloom_terminology.index.keys import key_of

# What papers call the organisms that they study most.
EVERYDAY = {
    "Homo sapiens": "human|patient|inpatient|outpatient|man|men|woman|women|boy|boys|girl|child|"
    "children|infant|people|person|participant|volunteer",
    "Mus musculus": "mouse|mice|murine",
    "Rattus norvegicus": "rat|rats",
    "Oryctolagus cuniculus": "rabbit",
    "Cavia porcellus": "guinea pig|guinea pigs",
    "Cricetulus griseus": "Chinese hamster",
    "Bos taurus": "cattle|cow|cows|calf|calves|bovine",
    "Sus scrofa": "pig|pigs|piglet|swine|porcine",
    "Ovis aries": "sheep|lamb|ovine",
    "Capra hircus": "goat|caprine",
    "Equus caballus": "horse|equine",
    "Canis lupus familiaris": "dog|dogs|canine",
    "Felis catus": "cat|cats|feline",
    "Gallus gallus": "chicken|chick",
    "Drosophila melanogaster": "Drosophila|fruit fly",
    "Apis mellifera": "honey bee|honey bees|honeybee",
    "Bombyx mori": "silkworm",
    "Saccharomyces cerevisiae": "yeast|budding yeast",
    "Schizosaccharomyces pombe": "fission yeast",
    "Arabidopsis thaliana": "Arabidopsis",
    "Oryza sativa": "rice",
    "Zea mays": "maize|corn",
    "Triticum aestivum": "wheat",
    "Hordeum vulgare": "barley",
    "Nicotiana tabacum": "tobacco",
    "Solanum lycopersicum": "tomato|tomatoes",
    "Solanum tuberosum": "potato|potatoes",
    "Human immunodeficiency virus 1": "HIV",
    "Hepatitis B virus": "HBV",
    "Hepacivirus hominis": "hepatitis C virus|HCV",
    "human gammaherpesvirus 4": "Epstein-Barr virus|EBV",
    "Human betaherpesvirus 5": "human cytomegalovirus|HCMV",
    "Human alphaherpesvirus 1": "herpes simplex virus type 1|HSV-1",
    "Human papillomavirus": "HPV",
}
BINOMIAL = re.compile(r"([A-Z])[a-z]+ (?!virus)([a-z]{3,})")
ROOT = 1
GENUS = 9
"""The number of that rank in taxa.marisa."""


class Taxonomy:
    """NCBI's scientific names and their tree."""

    def __init__(self, folder: Path) -> None:
        self.by_name = RecordTrie("I").mmap(str(folder / "sn2taxid.marisa"))
        self.nodes = RecordTrie("IBBB").mmap(str(folder / "taxa.marisa"))
        self.with_common_name = RecordTrie("I").mmap(str(folder / "common_name.marisa"))
        self.with_genome = RecordTrie("I").mmap(str(folder / "taxid2refseq.marisa"))

    def entries(
        self, descriptors: Iterable[list[str]], supplements: Iterable[list[str]]
    ) -> Iterator[Entry]:
        """The best known first. Of NCBI's millions, only those with a genome can be afforded."""
        for name, everyday in EVERYDAY.items():
            yield _entry(self._taxon(name), name, everyday.split("|"), shortened=True)
        settled = set(map(key_of, "|".join(EVERYDAY.values()).split("|")))
        for _, name, synonyms, places, taxa in descriptors:
            if any(place.startswith("B") for place in places.split("|")):
                listed = [int(taxon) for taxon in taxa.split("|") if taxon]
                names = list(map(self._respelt, [name, *synonyms.split("|")]))
                for entry in self._descriptor(names, listed):
                    if key_of(entry.name) not in settled:
                        others = [other for other in entry.synonyms if key_of(other) not in settled]
                        yield entry._replace(synonyms=others)
        in_mesh = {name for _, name, _, _ in supplements}
        for name, (taxon,) in sorted(self.by_name.iteritems()):
            is_known = name in in_mesh or str(taxon) in self.with_common_name
            if is_known and str(taxon) in self.with_genome and BINOMIAL.fullmatch(name):
                yield _entry(taxon, name)

    def _descriptor(self, names: Sequence[str], listed: Sequence[int]) -> Iterator[Entry]:
        """Each scientific name is its own taxon. The others go with the heading, or a species."""
        scientific = [name for name in names if self._is_scientific(name, listed)]
        for name in scientific:
            yield _entry(self._taxon(name), name, shortened=True)
        others = [name for name in names if name not in scientific]
        if meant := [name for name in scientific if name == names[0] or " " in name]:
            yield _entry(self._taxon(meant[0]), meant[0], others)
        elif len(scientific) == 1:
            yield _entry(self._taxon(scientific[0]), scientific[0], others, Standing.RELATED)
        elif len(listed) == 1 and (" " in names[0] or self._is_genus(listed[0], names[0])):
            # Most of these are species that have been renamed since, or genera with namesakes.
            yield _entry(listed[0], names[0], others, Standing.RELATED)

    def _respelt(self, name: str) -> str:
        """NCBI capitalises fewer words than MeSH."""
        return next((n for n in (name, name.capitalize(), name.lower()) if n in self.by_name), name)

    def _is_scientific(self, name: str, listed: Sequence[int]) -> bool:
        """A genus may have a namesake: Bacillus is also a stick insect."""
        if name not in self.by_name:
            return False
        if " " in name or not listed:
            return True
        return any(self._taxon(name) in self._lineage(taxon) for taxon in listed)

    def _is_genus(self, taxon: int, name: str) -> bool:
        ranks = [rank for _, rank, _, _ in self.nodes.get(str(taxon), [])]
        return ranks == [GENUS] and name in self.by_name

    def _taxon(self, name: str) -> int:
        return self.by_name[name][0][0]

    def _lineage(self, taxon: int) -> Iterator[int]:
        while taxon != ROOT and str(taxon) in self.nodes:
            yield taxon
            taxon = self.nodes[str(taxon)][0][0]


def _entry(
    taxon: int,
    name: str,
    synonyms: Sequence[str] = (),
    standing: Standing = Standing.PREFERRED,
    shortened: bool = False,
) -> Entry:
    """With `shortened`, Escherichia coli is also "E. coli"."""
    if shortened and (binomial := BINOMIAL.fullmatch(name)):
        synonyms = [*synonyms, " ".join(binomial.groups())]
    return Entry(f"NCBITaxon:{taxon}", name, synonyms, "Species", standing=standing)
