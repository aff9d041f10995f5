"""Species and cell lines.

The taxa that come with MeSH's table are often too narrow (for "Swine", a warthog's), so each
scientific name is looked up in NCBI Taxonomy instead.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from usage import Usage

from nerloom_terminology.index.entry import Entry, NameType
from nerloom_terminology.index.keys import linking_key, symbol_key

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
    "Cytomegalovirus humanbeta5": "human cytomegalovirus|HCMV",
    "Human alphaherpesvirus 1": "herpes simplex virus type 1|HSV-1",
    "Human papillomavirus": "HPV",
    "Severe acute respiratory syndrome coronavirus 2": "SARS-CoV-2|2019-nCoV",
    "Coronaviridae": "coronavirus|coronaviruses",
    "Severe acute respiratory syndrome-related coronavirus": "SARS-CoV|SARS-CoV-1|SARS coronavirus",
    "H1N1 subtype": "H1N1",
    "H3N2 subtype": "H3N2",
    "H5N1 subtype": "H5N1",
    "Staphylococcus aureus": "MRSA|methicillin-resistant Staphylococcus aureus",
    "Bacteroidota": "Bacteroidetes",
    "Lachnospiraceae": "",
    "Oscillospiraceae": "Ruminococcaceae",
    "Mycobacterium bovis": "",
}
# The table of names has few taxa below the rank of species, or above that of genus.
UNLISTED = {
    "Severe acute respiratory syndrome coronavirus 2": 2697049,
    "Severe acute respiratory syndrome-related coronavirus": 694009,
    "Coronaviridae": 11118,
    "H1N1 subtype": 114727,
    "H3N2 subtype": 119210,
    "H5N1 subtype": 102793,
    "Mycobacterium bovis": 1765,
    "Lachnospiraceae": 186803,
    "Oscillospiraceae": 216572,
}
BINOMIAL = re.compile(r"([A-Z])[a-z]+ (?!virus)([a-z]{3,})")
BACTERIA, INVERTEBRATES, VIRUSES, ENVIRONMENTAL = "0", "1", "9", "11"
_SAMPLE = re.compile(
    r"\b(?:sp\.|cf\.|aff\.|clone|strain|isolate|bacterium|uncultured|symbiont|x)( |$)|[/(']"
)
# A species is so many times as often named as any other with its short name, as E. coli is.
DOMINANCE = 5


class Taxon(NamedTuple):
    """A row of the table of NCBI's names."""

    id: int
    name: str
    common_name: str
    rank: str
    division: str
    has_article: bool


class Taxonomy:
    """NCBI's names. Of namesakes the oldest counts: Bacillus is also a stick insect."""

    def __init__(self, rows: Iterable[list[str]], usage: Usage) -> None:
        self.usage = usage
        self.by_id = {
            int(r[0]): Taxon(int(r[0]), r[1], r[2], r[3], r[4], r[5] == "1") for r in rows
        }
        self.by_id |= {id: Taxon(id, name, "", "", "", True) for name, id in UNLISTED.items()}
        self.by_name = {t.name.lower(): t for t in sorted(self.by_id.values(), reverse=True)}

    def entries(
        self, descriptors: Iterable[list[str]], supplements: Iterable[list[str]]
    ) -> Iterator[Entry]:
        """The best known first, and then all that a paper is likely to name."""
        known = [_entry(self.by_name[n.lower()], e.split("|")) for n, e in EVERYDAY.items()]
        settled = {linking_key(name) for entry in known for name in entry.synonyms}
        for _, name, synonyms, places, taxa in descriptors:
            if any(place.startswith("B") for place in places.split("|")):
                names = [n for n in [name, *synonyms.split("|")] if n]
                for entry in self._descriptor(names, [int(t) for t in taxa.split("|") if t]):
                    others = [
                        other for other in entry.synonyms if linking_key(other) not in settled
                    ]
                    if linking_key(entry.name) not in settled:
                        known.append(entry._replace(synonyms=others))
        in_mesh = {name for _, name, _, _ in supplements}
        renamed = list(self._renamed(filter(BINOMIAL.fullmatch, in_mesh)))
        named = (in_mesh | self.usage.binomials.keys()) & {t.name for t in self.by_id.values()}
        named |= {taxon.name for taxon in self.by_id.values() if taxon.common_name}
        genera = {name.split()[0] for name in named}
        rare = [
            _entry(taxon)._replace(rare=True)
            for taxon in self.by_name.values()
            if _is_plain(taxon) and (taxon.name in named or _is_likely(taxon, genera))
        ]
        yield from (*known, *rare, *renamed)
        for entry in rare:
            common_name = self.by_name[entry.name.lower()].common_name
            if common_name and linking_key(common_name) not in settled:
                yield entry._replace(name=common_name, type=NameType.RELATED)
        yield from self._shortened(known, [*rare, *renamed])

    def _descriptor(self, names: Sequence[str], listed: Sequence[int]) -> Iterator[Entry]:
        """Each scientific name is its own taxon. The others go with the heading, or a species."""
        found = {name: self.by_name[name.lower()] for name in names if name.lower() in self.by_name}
        yield from map(_entry, found.values())
        others = [name for name in names if name not in found]
        if meant := [taxon for name, taxon in found.items() if name == names[0] or " " in name]:
            yield _entry(meant[0], others)
        elif len(found) == 1:
            yield _entry(min(found.values()), others)
        elif len(listed) == 1 and (taxon := self.by_id.get(listed[0])):
            # Most of these have been renamed since.
            if (" " in names[0]) == (taxon.rank == "species") or taxon.division == VIRUSES:
                yield _entry(taxon, others)
        elif len(listed) == 1 and "virus" in names[0].lower() and " " in names[0]:
            yield _entry(Taxon(listed[0], names[0], "", "", VIRUSES, False), others)

    def _renamed(self, in_mesh: Iterable[str]) -> Iterator[Entry]:
        """A bacterium that moves to another genus keeps its epithet, which often no other has."""
        by_epithet = defaultdict(list)
        for taxon in self.by_name.values():
            if taxon.division == BACTERIA and BINOMIAL.fullmatch(taxon.name):
                by_epithet[_epithet(taxon.name)].append(taxon)
        for name in sorted(in_mesh):
            genus, found = self.by_name.get(name.split()[0].lower()), by_epithet[_epithet(name)]
            if (
                name.lower() not in self.by_name
                and genus
                and genus.division == BACTERIA
                and len(found) == 1
            ):
                yield _entry(found[0], [name])._replace(rare=True)

    def _shortened(self, known: Iterable[Entry], rare: Iterable[Entry]) -> Iterator[Entry]:
        """Escherichia coli is "E. coli" anywhere. M. bovis needs the document to name its genus."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for entry in [*known, *rare]:
            for name in {entry.name, *entry.synonyms}:
                count = self.usage.binomials.get(name, 0) + (not entry.rare)
                if count and (binomial := BINOMIAL.fullmatch(name)):
                    counts[". ".join(binomial.groups())][str(entry.id)] += count
        for name, ids in counts.items():
            for id, count in ids.items():
                is_usual = count >= DOMINANCE * (ids.total() - count) and count > 1
                type = NameType.ABBREVIATION if is_usual else NameType.AMBIGUOUS
                yield Entry(id, name, label="Species", type=type)

    def cell_lines(self, rows: Iterable[list[str]]) -> Iterator[Entry]:
        """The table does not mark a line's own name, so that is the one that texts use most."""
        lines, taxa = defaultdict(list), {}
        for name, id, species in rows:
            lines[id].append(name)
            taxa[id] = str(taxon.id) if (taxon := self.by_name.get(species.lower())) else "1"
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        for word, count in self.usage.symbols.items():
            spellings[symbol_key(linking_key(word))][word] = count
        for id, names in lines.items():
            used = Counter(dict.fromkeys(sorted(names, key=lambda n: (" " in n, n.isdecimal())), 0))
            for key in {symbol_key(linking_key(name)) for name in names}:
                if len(key) > len("cho ") or not key.strip().isalpha():
                    used.update(spellings.get(key, {}))
            name = max(used, key=used.__getitem__)
            entry = Entry(f"Cellosaurus:{id}", name, names, "CellLine", taxon=taxa[id])
            yield entry._replace(kind="cell line", rare=True)


def _is_plain(taxon: Taxon) -> bool:
    """Whether it is an organism's name, and not a sample's."""
    is_sample = taxon.division == ENVIRONMENTAL or _SAMPLE.search(taxon.name)
    return not is_sample and taxon.name.count(" ") < 6


def _is_likely(taxon: Taxon, known_genera: Container[str]) -> bool:
    """To be named in a paper. Wikipedia has articles on many moths that no paper names."""
    has_known_genus = taxon.name.split()[0] in known_genera
    if taxon.division == BACTERIA:
        return True
    if taxon.division == VIRUSES:
        return taxon.has_article or not any(map(str.isdecimal, taxon.name)) or "Human" in taxon.name
    if taxon.rank != "species":
        return taxon.has_article or has_known_genus or taxon.rank != "genus"
    return taxon.has_article and (has_known_genus or taxon.division != INVERTEBRATES)


def _epithet(name: str) -> str:
    """Without its ending, which follows the gender of the genus."""
    return re.sub(r"(?:us|um|a|is|e)$", "", name.split()[1])


def _entry(taxon: Taxon, synonyms: Sequence[str] = ()) -> Entry:
    return Entry(f"NCBITaxon:{taxon.id}", taxon.name, synonyms, "Species", kind="taxon")
