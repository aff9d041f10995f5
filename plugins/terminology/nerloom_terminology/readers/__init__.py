"""A user's terminology files to entries."""

import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from nerloom.api import NerloomError
from nerloom_terminology.index.entry import Entry
from nerloom_terminology.index.keys import key_of
from nerloom_terminology.readers import cellosaurus, genes
from nerloom_terminology.readers.malformed import Malformed
from nerloom_terminology.readers.mesh import read_mesh
from nerloom_terminology.readers.obo import read_obo
from nerloom_terminology.readers.table import read_table

READERS_VERSION = 3
"""Raise it whenever a reader's result changes, so that cached indexes are compiled again."""

Reader = Callable[[TextIO, str], Iterator[Entry]]
"""Given a file, and the label that it is a source for."""

READERS: dict[str, Reader] = {
    ".obo": read_obo,
    ".xml": read_mesh,
    ".csv": read_table,
    ".tsv": read_table,
    ".txt": read_table,
    ".gene_info": genes.read_gene_info,
}
OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
HEAD = 8000
"""So many characters show whether a text file is NCBI's or Cellosaurus's."""


def read_sources(sources: Mapping[str, Sequence[Path]]) -> Iterator[Entry]:
    """The entries of each label's files. The names of a label are one group."""
    for label in sorted(sources):
        for path in sources[label]:
            for entry in read(path, label):
                yield entry._replace(label=label, group=label)


def read(path: Path, label: str) -> Iterator[Entry]:
    """The entries of one file, which may be compressed. Its suffix and start tell its kind."""
    opener = OPENERS.get(path.suffix.lower(), open)
    name = path.name if opener is open else path.stem
    suffix = "." + name.rpartition(".")[2].lower()  # NCBI's file of all organisms is `gene_info`
    if suffix not in READERS:
        raise NerloomError(f"{path}: a terminology's name must end in {', '.join(READERS)}.")
    has_names = False
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            for entry in _reader(suffix, file)(file, label):
                has_names = has_names or bool(key_of(entry.name))
                yield entry
    except Malformed as fault:
        raise NerloomError(f"{path}:{fault.line}: {fault.message}") from None
    except UnicodeError:
        raise NerloomError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise NerloomError(f"{path}: cannot be read: {error}") from None
    if not has_names:
        raise NerloomError(f"{path}: the terminology is empty: it has no current term for {label}.")


def _reader(suffix: str, file: TextIO) -> Reader:
    head = file.read(HEAD)
    file.seek(0)
    if READERS[suffix] is read_table and genes.HEADING.search(head):
        return genes.read_gene_info
    if READERS[suffix] is read_table and cellosaurus.HEADING.search(head):
        return cellosaurus.read_cellosaurus
    return READERS[suffix]
