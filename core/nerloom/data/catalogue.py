"""The public corpora that nerloom knows by name, and their download."""

import hashlib
import os
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nerloom.documents.document import Document
from nerloom.documents.labels import Renames
from nerloom.errors import NerloomError, log
from nerloom.storage import atomic, cache_folder


@dataclass(frozen=True)
class Listing:
    name: str
    labels: list[str]
    url: str
    files: dict[str, list[str]]
    """For each split, the file's path under the address, and its checksum."""
    dev_documents: int = 0
    """Where there is no dev file: so many documents at the end of the train file are dev."""

    @property
    def renames(self) -> Renames:
        """A corpus of one label gives it to every mention."""
        return {"*": self.labels[0]} if len(self.labels) == 1 else {}

    def part(self, split: str, documents: Iterable[Document]) -> Iterator[Document]:
        """Those of its file's documents that are in the split."""
        if split == "test" or not self.dev_documents:
            yield from documents
        elif split == "dev":
            yield from list(documents)[-self.dev_documents :]
        else:
            yield from list(documents)[: -self.dev_documents]

    def path(self, split: str) -> Path:
        """The file under NERLOOM_DATA, or else in the cache, downloading it if need be."""
        remote, checksum = self.files["train" if self.dev_documents and split == "dev" else split]
        file = Path(self.name, Path(remote).name)
        if (root := os.environ.get("NERLOOM_DATA")) and (local := root / file).exists():
            if not _matches(local, checksum):
                log.warning(f"{local} differs from the published file, so scores may not compare.")
            return local
        cached = cache_folder() / "corpora" / file
        if not (cached.exists() and _matches(cached, checksum)):
            mirror = os.environ.get("NERLOOM_MIRROR", "").rstrip("/")
            url = f"{mirror}/{file.as_posix()}" if mirror else f"{self.url}/{remote}"
            _download(url, checksum, cached, f"Or put the file at $NERLOOM_DATA/{file.as_posix()}.")
        return cached


@cache
def catalogue() -> dict[str, Listing]:
    tables = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {name: Listing(name, **table) for name, table in tables.items()}


def _download(url: str, checksum: str, path: Path, way_round: str) -> None:
    import pooch

    log.info(f"downloading {url}")
    with atomic(path) as draft:
        try:
            pooch.HTTPDownloader(timeout=60)(url, str(draft), None)
        except OSError as error:
            reason = getattr(getattr(error, "response", None), "status_code", type(error).__name__)
            raise NerloomError(
                f"cannot download {url} ({reason}). Try again. {way_round}"
            ) from None
        if not _matches(draft, checksum):
            raise NerloomError(f"{url} does not match its checksum. Try again. {way_round}")


def _matches(path: Path, checksum: str) -> bool:
    content = path.read_bytes()
    algorithm, _, digest = checksum.partition(":")
    if algorithm == "git-blob-sha1":
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == digest
    return hashlib.new(algorithm, content).hexdigest() == digest
