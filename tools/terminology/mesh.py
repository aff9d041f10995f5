"""Diseases and chemicals: MeSH's, with more names from Mondo and the FDA."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from sources import GENE_PRODUCT, own_lines, product_names, short

from nerloom_terminology.dictionary.rewriting import chemical_keys, disease_keys, without_salts
from nerloom_terminology.index.entry import Entry, NameType
from nerloom_terminology.index.keys import linking_key

# A place in MeSH's tree is in the group of the first branch that holds it.
BRANCHES = {
    "C": "disease",
    "F03": "disease",
    "B": "species",
    "A": "anatomy",
    "D12.776.124.486.485.114.224": "chemical",  # monoclonal antibodies, which are drugs
    "D12.776.124.790.651.114.224": "chemical",
    "D12.776.377.715.548.114.224": "chemical",
    "D12.125": "chemical",  # amino acids
    "D08.211": "chemical",  # coenzymes
    "D08": "protein",
    "D12": "protein",
    "D26": "drug class",
    "D27": "drug class",
    "D": "chemical",
    "": "other",
}
LABELS = {
    "disease": "Disease",
    "chemical": "Chemical",
    "protein": "Chemical",
    "drug class": "Chemical",
}
# No definition spells these out, and MeSH lacks them.
FORMULAS = """
Ag Silver, Al Aluminum, Au Gold, Ba Barium, Ca Calcium, Cd Cadmium, Cl Chlorides, Co Cobalt,
Cr Chromium, Cu Copper, Fe Iron, Gd Gadolinium, Hg Mercury, Li Lithium, Mg Magnesium, Mn Manganese,
Mo Molybdenum, Na Sodium, Ni Nickel, Pb Lead, Pd Palladium, Pt Platinum, Se Selenium, Si Silicon,
Sr Strontium, Ti Titanium, Zn Zinc, Zr Zirconium, K+ Potassium, O2 Oxygen, O3 Ozone, N2 Nitrogen,
H2 Hydrogen, H2O Water, CO2 Carbon Dioxide, H2O2 Hydrogen Peroxide, H2S Hydrogen Sulfide,
CH4 Methane, NH3 Ammonia, N2O Nitrous Oxide, NO2 Nitrogen Dioxide, SO2 Sulfur Dioxide,
NaCl Sodium Chloride, KCl Potassium Chloride, CaCl2 Calcium Chloride, NaOH Sodium Hydroxide,
HCl Hydrochloric Acid, ZnO Zinc Oxide, TiO2 titanium dioxide, SiO2 Silicon Dioxide,
CCl4 Carbon Tetrachloride
"""


def mesh(descriptors: Sequence[list[str]], supplements: Iterable[list[str]]) -> Iterator[Entry]:
    """A record whose own name is long goes by its first short synonym, or is left out."""
    groups = {id: groups_of(places.split("|")) for id, _, _, places, _ in descriptors}
    yield from _descriptors(descriptors, groups)
    yield from _supplements(supplements, groups)


def usual_names(known: Iterable[Entry]) -> Iterator[Entry]:
    """MeSH's table has only exact synonyms, so it lacks such names as "breast cancer"."""
    headings = {entry.name: entry for entry in known if entry.id and not entry.rare}
    for heading, names in (line.split("\t") for line in own_lines("usual_names.tsv")):
        yield headings[heading]._replace(name="", synonyms=names.split("|"), group="")


def more_chemical_names(known: Sequence[Entry], fda: Sequence[list[str]]) -> Iterator[Entry]:
    """Formulas, and the FDA's brands, codes and official names for the substances that MeSH has."""
    ids = _ids_by_key(known, "Chemical")
    for formula, name in (pair.split(maxsplit=1) for pair in FORMULAS.split(",")):
        yield Entry(ids[linking_key(name)], "", [formula], "Chemical", kind="chemical")

    official: dict[str, list[str]] = defaultdict(list)
    for name, kind, substance, display_name in fda:
        official[substance] += [display_name] * (not official[substance]) + [name] * (kind == "of")
    found = {substance: _substance(names, ids) for substance, names in official.items()}
    names = {(display_name, "of", substance) for _, _, substance, display_name in fda}
    for name, kind, substance in sorted(names | {(n, k, s) for n, k, s, _ in fda}):
        # Each component of a combination is listed apart, and neither is the brand's substance.
        is_brand, is_part = kind == "bn", "COMPONENT" in name
        if (id := found[substance]) and not is_part and short([name]):
            entry = Entry(id, name if kind == "cd" else name.title(), label="Chemical")
            if linking_key(name) in ids:  # MeSH's own name, whose meaning stands
                entry = entry._replace(id=None)
            yield entry._replace(type=NameType.SYNONYM, kind="brand" if is_brand else "chemical")


def _ids_by_key(known: Iterable[Entry], label: str) -> dict[str, str]:
    """A heading comes before another record's synonym."""
    ids: dict[str, str] = {}
    entries = [entry for entry in known if entry.label == label]
    for is_heading in (True, False):
        for entry in entries:
            for name in [entry.name] if is_heading else entry.synonyms:
                ids.setdefault(linking_key(name), str(entry.id))
    return ids


def _substance(names: Sequence[str], ids: Mapping[str, str]) -> str | None:
    """By any official name, or else by that of the same drug without its salt, or with another."""
    keys = [linking_key(name) for name in names]
    bare = [shorter for key in keys for shorter in without_salts(key)]
    salted = [other for key in [*keys, *bare] for other in chemical_keys(key)]
    return next(filter(None, map(ids.get, [*keys, *bare, *salted])), None)


def _descriptors(rows: Iterable[list[str]], groups: Mapping[str, list[str]]) -> Iterator[Entry]:
    for id, name, synonyms, _, _ in rows:
        for group in groups[id]:
            yield _entry(id, name, synonyms.split("|"), group)


def _supplements(rows: Iterable[list[str]], groups: Mapping[str, list[str]]) -> Iterator[Entry]:
    for id, name, synonyms, parents in rows:
        names = [name, *filter(None, synonyms.split("|"))]
        if GENE_PRODUCT.fullmatch(name):
            # "Trp53 protein, mouse" tells the mixer of a gene that HGNC does not have.
            yield Entry(None, "", product_names(names), group="gene product")
        elif kept := short(names):
            inherited = {group for parent in parents.split(",") for group in groups.get(parent, [])}
            # A record of a disease or a drug often has a parent of another kind as well.
            ranked = ["disease", "chemical", "protein", "drug class", "species", "anatomy"]
            group = next((group for group in ranked if group in inherited), "other")
            entry = _entry(id, kept[0], kept[1:], group)
            yield entry._replace(rare=True)


def mondo(terms: Sequence[dict[str, Any]], known: Iterable[Entry]) -> Iterator[Entry]:
    """More names for MeSH's diseases. A disease that MeSH lacks takes its parent's id."""
    by_key = _ids_by_key(known, "Disease")
    mesh_ids, in_mesh = set(by_key.values()), {}
    for term in terms:
        # A shared name is surer than a cross-reference, which is often to a related disease.
        key = linking_key(term["name"])
        listed = [f"{xref['namespace']}:{xref['id']}" for xref in term.get("xrefs", [])]
        ids = chain([by_key.get(key)], listed, map(by_key.get, disease_keys(key)))
        in_mesh[term["id"]] = next((id for id in ids if id in mesh_ids), None)
    for term in terms:
        id, type = in_mesh[term["id"]], NameType.RELATED
        if not id:
            parents = term.get("relations", {}).get("is_a", [])
            id, type = next(filter(None, map(in_mesh.get, parents)), None), NameType.BROADER
        names = short([term["name"], *term.get("synonyms", [])])
        yield Entry(id, "", names, "Disease", "mondo", type, kind="disease")


def _entry(id: str, name: str, synonyms: Sequence[str], group: str) -> Entry:
    label = LABELS.get(group, "")
    return Entry(f"MESH:{id}" if label else None, name, synonyms, label, group, kind=label.lower())


def groups_of(places: Iterable[str]) -> list[str]:
    found = (next(g for b, g in BRANCHES.items() if place.startswith(b)) for place in places)
    return list(dict.fromkeys(found))
