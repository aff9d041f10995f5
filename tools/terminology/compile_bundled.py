"""Compiles the bundled terminology, in about two minutes.

    python tools/terminology/compile_bundled.py TERMINOLOGIES ABSTRACTS...

TERMINOLOGIES is a folder of the files that the terminology's README.md lists. ABSTRACTS are
compressed JSON lines of `pmid`, `title` and `abstract`, from which only counts are taken.

Bundled models were trained on the names that have a group, so those must not change.
"""

import argparse
import csv
import json
from collections.abc import Iterator
from pathlib import Path

from genes import genes
from mesh import mesh, mondo, more_chemical_names, usual_names
from sources import opened, rows
from species import Taxonomy
from usage import Usage

from nerloom_terminology.index.compiling import compile_index
from nerloom_terminology.index.entry import Entry
from nerloom_terminology.index.store import BUNDLED


def entries(folder: Path, usage: Usage) -> Iterator[Entry]:
    """A concept's first entry gives it its name."""
    descriptors = list(rows(folder / "mesh_id_label_mappings.tsv.gz"))
    supplements = list(rows(folder / "mesh_supp_id_label_mappings.tsv.gz", csv.QUOTE_MINIMAL))
    records = list(mesh(descriptors, supplements))
    records += usual_names(records)
    yield from records
    with opened(folder / "mondo.json.gz") as file:
        yield from mondo(json.load(file), records)
    yield from more_chemical_names(records, list(rows(folder / "fda-unii-names.tsv.xz"))[1:])
    yield from genes(folder, descriptors, supplements)
    taxonomy = Taxonomy(list(rows(folder / "ncbi-taxonomy-names.tsv.xz"))[1:], usage)
    yield from taxonomy.entries(descriptors, supplements)
    yield from taxonomy.cell_lines(rows(folder / "cellosaurus.tsv.xz"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compile the bundled terminology.")
    parser.add_argument("terminologies", type=Path)
    parser.add_argument("abstracts", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=BUNDLED)
    arguments = parser.parse_args()
    usage = Usage(arguments.abstracts)
    judged = usage.judged(list(entries(arguments.terminologies, usage)))
    compile_index(judged, arguments.out, small=True)
    print(f"{arguments.out}: {arguments.out.stat().st_size:,} bytes")
