"""A user's terminology files to entries."""

import gzip
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TextIO

from nerloom.api import NerloomError
from nerloom_terminology.index.entry import Entry
from nerloom_terminology.index.keys import key_of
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
}


def read_sources(sources: Mapping[str, Sequence[Path]]) -> Iterator[Entry]:
    """The entries of each label's files. The names of a label are one group."""
    for label in sorted(sources):
        for path in sources[label]:
            for entry in read(path, label):
                yield entry._replace(label=label, group=label)


def read(path: Path, label: str) -> Iterator[Entry]:
    """The entries of one file, which may be gzipped. Its suffix tells its kind."""
    zipped = path.suffix.lower() == ".gz"
    suffix = (path.with_suffix("") if zipped else path).suffix.lower()
    if suffix not in READERS:
        raise NerloomError(f"{path}: a terminology's name must end in {', '.join(READERS)}.")
    has_names = False
    try:
        with (gzip.open if zipped else open)(path, "rt", encoding="utf-8-sig") as file:
            for entry in READERS[suffix](file, label):
                has_names = has_names or bool(key_of(entry.name))
                yield entry
    except Malformed as fault:
        raise NerloomError(f"{path}:{fault.line}: {fault.message}") from None
    except UnicodeError:
        raise NerloomError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise NerloomError(f"{path}: cannot be read: {error}") from None
    if not has_names:
        raise NerloomError(f"{path}: the terminology is empty: it has no current term for {label}.")
