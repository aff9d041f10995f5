"""Cellosaurus's own flat file, `cellosaurus.txt`."""

import re
from collections.abc import Iterable, Iterator

from nerloom_terminology.index.entry import Entry
from nerloom_terminology.readers.malformed import Malformed

HEADING = re.compile(r"^ *Description: Cellosaurus|^ID   .*\nAC   CVCL_", re.MULTILINE)
_TAXON = re.compile(r"NCBI_TaxID=(\d+)")


def read_cellosaurus(file: Iterable[str], label: str) -> Iterator[Entry]:
    """Each cell line, with its synonyms and its first species. Text above the first is skipped."""
    fields: dict[str, str] = {}
    first_line = 0
    for line, text in enumerate(file, 1):
        if text.startswith("ID   "):
            if fields:
                break
            first_line, fields = line, {"ID": text[5:].strip()}
        elif fields and text.startswith("//"):
            yield _entry(first_line, fields)
            fields = {}
        elif fields:
            fields.setdefault(text[:2], text[5:].strip())
    if fields:
        raise Malformed(first_line, "this cell line does not end with `//`. Is the file cut short?")


def _entry(line: int, fields: dict[str, str]) -> Entry:
    if not re.fullmatch(r"CVCL_\w+", fields.get("AC", "")):
        raise Malformed(line, "this cell line has no accession, such as `AC   CVCL_0030`.")
    # Lines that share a name are told apart as in `PC-3 [Human prostate carcinoma]`.
    synonyms = [fields["ID"].partition(" [")[0], *fields.get("SY", "").split("; ")]
    taxon = _TAXON.search(fields.get("OX", ""))
    return Entry(
        f"Cellosaurus:{fields['AC']}", fields["ID"], synonyms, taxon=taxon[1] if taxon else ""
    )
