"""Other ways to write a gene's name, and the names that are a family's."""

import re
from collections.abc import Iterator

MOST_PARTS = 5
_MICRO_RNA = re.compile(
    r"(?i)^(?:(?:hsa|mmu|rno)\W)?(?:mi(?:cro)?-?RNA|miR)\W?(\d+[a-z]?)(?:\W[35]p)?$"
)
# Each rule works on what those before it left.
_RULES = [
    (r"(?i)[ -](?:genes?|proteins?|mRNA|promoter|transcripts?|peptide|antigen|subunit)$", ""),
    (r"(?i)^(?:(?:recombinant|human|murine|mouse|rat|soluble|cleaved|phospho|p|lncRNA)[ -])+", ""),
    (r"[ (]?(?:[+\u2212-](?:/[+\u2212-])?|fl/fl)\)?$", ""),
    (_MICRO_RNA.pattern, r"miR-\1"),
    (r"(?<=[A-Z\d]{3})[ -]?[A-Z]\d{2,4}[A-Z]$", ""),
    (r"^(?:rh|[hmrpsd])(?=[A-Z][A-Za-z\d-]{2})", ""),
    (r"(?<=[A-Z\d]{2}\w)[ -]?(?:c?KO|KD|[Tt]g|WT|v\d)$", ""),
    (r"^At(?=[A-Z]{3})", ""),
    (r"(?<=[A-Z][a-z]{2}\d)p$", ""),
    (r" \([^()]+\)", ""),
    (r"(?i)\btype[ -]", ""),
    (r"^(\S{2,8}) receptor", r"\1R"),
    (r"^(\S+)[ -](.{6,})$", r"\2 \1"),
]
RULES = [(re.compile(pattern), replacement) for pattern, replacement in _RULES]
_SERIES = re.compile(
    r"(.*?\D)(\d+|[\u03b1-\u03b4])((?:(?:/|,? and |,? or |, ?)-?(?:\d+|[\u03b1-\u03b4]))+)"
)
_SEPARATOR = re.compile(r"/|,? and |,? or |, ")
_PLURAL = re.compile(r"(?:[A-Z\d]{2}|[a-z]{2}(?:in|ine|ase|or|en|er|el|on|ene|ide|one))s$")


def other_names(name: str) -> Iterator[str]:
    """Ever plainer: "hsa-miR-21-5p" is miR-21, and "human TERT gene" is TERT."""
    for pattern, replacement in RULES:
        if (plainer := pattern.sub(replacement, name)) != name:
            yield (name := plainer)


def parts_of(name: str) -> list[str]:
    """The genes of a list such as "ERK1/2" or "BRCA1 and BRCA2"; none for another name."""
    if series := _SERIES.fullmatch(name):
        parts = [
            series[1] + end for end in [series[2], *re.findall(r"\d+|[\u03b1-\u03b4]", series[3])]
        ]
    elif micro := _MICRO_RNA.fullmatch(name):  # One RNA may come from several genes.
        parts = [f"miR-{micro[1]}-{locus}" for locus in "12"]
    else:
        parts = _SEPARATOR.split(name)
    return parts if 2 <= len(parts) <= MOST_PARTS else []


def is_plural(name: str) -> bool:
    """As "MMPs" and "cytokines" are, and Kras is not."""
    return bool(_PLURAL.search(name))
