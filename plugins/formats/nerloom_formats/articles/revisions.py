"""Which records of PubMed's files still hold, after later files have revised or deleted some."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_NUMBERED_FILE = re.compile(r"(?:pubmed|medline)(\d+)n(\d+)", re.I)

# The last word on each version of a PMID holds, and of the versions left, the highest.
_LIVE = """
    UPDATE records SET live = 1 WHERE rowid IN (SELECT last FROM (
        SELECT last, max(version)
        FROM (SELECT max(rowid) AS last, pmid, version, deleted FROM records GROUP BY pmid, version)
        WHERE NOT deleted GROUP BY pmid
    ))
"""


class Record(NamedTuple):
    """An article, or the notice that it was deleted."""

    number: int
    """Its place among the file's records."""
    pmid: str
    version: str
    deleted: bool


class Revisions:
    """Its table is in a temporary file, as all of PubMed's ids would fill the memory."""

    def __init__(self, paths: Sequence[Path], read: Callable[[Path], Iterable[Record]]) -> None:
        self.places = {path: place for place, path in enumerate(_oldest_first(paths))}
        self.table = sqlite3.connect("", check_same_thread=False)
        self.table.execute("CREATE TABLE records (file, number, pmid, version INT, deleted, live)")
        for path, place in self.places.items():
            self.table.executemany(
                f"INSERT INTO records VALUES ({place}, ?, ?, ?, ?, 0)", read(path)
            )
        self.table.execute(_LIVE)
        self.table.execute("CREATE INDEX by_file ON records (file)")

    def articles(self, path: Path, *, live: bool) -> dict[int, str]:
        """The PMIDs of a file's live or outdated articles, by the numbers of their records."""
        query = "SELECT number, pmid FROM records WHERE file = ? AND live = ? AND NOT deleted"
        return dict(self.table.execute(query, (self.places[path], live)))


def _oldest_first(paths: Sequence[Path]) -> list[Path]:
    """By the year and number in NLM's names for its files; or else in the order given."""
    numbers = {path: _NUMBERED_FILE.match(path.name) for path in paths}
    ages = {path: (int(found[1]), int(found[2])) for path, found in numbers.items() if found}
    in_order = iter(sorted(ages, key=ages.__getitem__))
    return [next(in_order) if path in ages else path for path in numbers]
