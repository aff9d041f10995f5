"""Where indexes are kept: in the package, in the cache, and in a saved model."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from nerloom.api import NerloomError, atomic, cache_folder
from nerloom_terminology.index.container import VERSION, Container
from nerloom_terminology.index.index import Index
from nerloom_terminology.upgrade import FirstIndex

BUNDLED = Path(__file__).parent.parent / "bundled" / "biomedical.index"
DIGITS = 16


def opened(path: Path, fix: str = "Compile it again.") -> Index:
    """An index of any format. `fix` says what to do if the file is damaged."""
    file = Container(path, fix)
    return Index(file) if file.version == VERSION else FirstIndex(file)


@cache
def bundled() -> Index:
    """The terminology that comes with nerloom."""
    return opened(BUNDLED, "Install nerloom again.")


def content_of(sources: Mapping[str, Sequence[Path]]) -> str:
    """A digest of some files' labels and bytes. Saved models hold it, so it must not change."""
    digest = hashlib.sha256(b"nerloom terminology 1\n\x02")
    for label in sorted(sources):
        for path in sources[label]:
            try:
                with path.open("rb") as file:
                    content = hashlib.file_digest(file, "sha256").hexdigest()
            except OSError as error:
                message = f"{path}: the terminology for {label} cannot be read: {error.strerror}."
                raise NerloomError(message) from None
            digest.update(repr((label, path.suffixes, content)).encode())
    return digest.hexdigest()


def compiled(sources: Mapping[str, Sequence[Path]]) -> Index:
    """The index of a user's files, which are compiled once for each content."""
    from nerloom_terminology.index.compiling import compile_index
    from nerloom_terminology.readers import READERS_VERSION, read_sources

    name = f"{content_of(sources)}-{VERSION}.{READERS_VERSION}.index"
    path = cache_folder() / "terminologies" / name
    with suppress(NerloomError):  # It is absent or damaged.
        return opened(path)
    compile_index(read_sources(sources), path)
    return opened(path)


def save(index: Index, folder: Path) -> None:
    """Copy an index into the model that a component's folder is in, once for all components."""
    path = _shared(folder) / f"{index.vocabulary[:DIGITS]}-{index.checksum[:DIGITS]}.index"
    if not path.exists():
        with atomic(path) as draft:
            draft.write_bytes(index.file.bytes)


def saved(folder: Path, vocabulary: str, checksum: str = "") -> Index:
    """The model's copy of an index, or else the bundled index if that has the same names.

    With no `checksum`, any copy with the same names will do, whatever their ids.
    """
    pattern = f"{vocabulary[:DIGITS]}-{checksum[:DIGITS] or '*'}.index"
    copy = min(_shared(folder).glob(pattern), default=None)
    index = opened(copy, "Copy the model again.") if copy else bundled()
    if index.vocabulary != vocabulary or (copy and not index.checksum.startswith(checksum)):
        raise NerloomError(
            f"{_shared(folder) / pattern}: the terminology that the model was built with "
            "is missing. Copy the model again."
        )
    return index


def _shared(folder: Path) -> Path:
    """Beside a component's own folder, since the mixer and the linker may use one index."""
    return folder.parent / "shared"
