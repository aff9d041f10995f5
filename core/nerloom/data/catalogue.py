"""The corpora that nerloom knows by name, and their download."""

import hashlib
import logging
import os
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal, cast, get_args

from pydantic import ConfigDict, TypeAdapter

from nerloom.documents.document import Document
from nerloom.documents.labels import Renames
from nerloom.errors import NerloomError, log
from nerloom.files.storage import atomic, cache_folder
from nerloom.shipped import named, shipped

SplitName = Literal["train", "dev", "test"]
SPLITS: tuple[str, ...] = get_args(SplitName)
RETRIES = 2


@dataclass(frozen=True)
class Listing:
    """A named corpus."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    name: str
    labels: list[str]
    url: str = ""
    files: dict[SplitName, tuple[str, str] | Path] = field(default_factory=dict)
    """For each split, its path under the address and its checksum, or a file that is shipped."""
    dev_documents: int = 0
    """Where there is no dev file: so many documents at the end of the train file are dev."""

    @property
    def splits(self) -> list[str]:
        """Those that it has."""
        return [split for split in SPLITS if self._file_of(split) in self.files]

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
        if isinstance(given := self.files[self._file_of(split)], Path):
            return given
        remote, checksum = given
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

    def _file_of(self, split: str) -> SplitName:
        return "train" if self.dev_documents and split == "dev" else cast(SplitName, split)


@cache
def catalogue() -> dict[str, Listing]:
    """nerloom's named corpora, and those that plugins list in a `corpora.toml`."""
    own = {listing.name: listing for listing in _listings(Path(__file__).with_suffix(".toml"))}
    offers = []
    for path in shipped("corpora.toml"):
        try:
            offers += [(listing.name, path, listing) for listing in _listings(path)]
        except (ValueError, TypeError) as error:
            log.warning(f"the corpora of {path} were left out: {error}")
    return named(own, offers)


def _listings(path: Path) -> Iterator[Listing]:
    validate = TypeAdapter(Listing).validate_python
    for name, table in tomllib.loads(path.read_text("utf-8-sig")).items():
        listing = validate({"name": name, **table})
        files = {s: path.parent / f if isinstance(f, Path) else f for s, f in listing.files.items()}
        yield replace(listing, files=files)


def _download(url: str, checksum: str, path: Path, workaround: str) -> None:
    import pooch

    log.info(f"downloading {url}")
    pooch.get_logger().setLevel(logging.WARNING)
    with atomic(path) as draft:
        draft.unlink(missing_ok=True)
        files, urls = {draft.name: None}, {draft.name: url}
        fetcher = pooch.create(draft.parent, "", registry=files, urls=urls, retry_if_failed=RETRIES)
        try:
            fetcher.fetch(draft.name, downloader=pooch.HTTPDownloader(timeout=60))
        except OSError as error:
            reason = getattr(getattr(error, "response", None), "status_code", type(error).__name__)
            raise NerloomError(
                f"cannot download {url} ({reason}). Try again. {workaround}"
            ) from None
        if not _matches(draft, checksum):
            raise NerloomError(f"{url} does not match its checksum. Try again. {workaround}")


def _matches(path: Path, checksum: str) -> bool:
    content = path.read_bytes()
    algorithm, _, digest = checksum.partition(":")
    if algorithm == "git-blob-sha1":
        return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest() == digest
    return hashlib.new(algorithm, content).hexdigest() == digest
