"""Corpora: train, dev and test splits, from a name, a folder or files."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from nerloom.contracts.source import Problems
from nerloom.data.catalogue import catalogue
from nerloom.data.reading import PathName, Reader
from nerloom.documents.document import Document
from nerloom.documents.labels import Renames, labels_in, relabel
from nerloom.errors import NerloomError, suggest

Split = PathName | Iterable[Document]

# Whole words, so that `strain.txt`, `device.txt` and `latest.txt` are no splits.
_SPLIT_NAMES = {
    "train": "(?<![a-z])train(ing)?(?![a-z])|train(ing)?set",
    "dev": "(?<![a-z])(dev(el(op(ment)?)?)?|val(id(ation)?)?)(?![a-z])|dev(elop(ment)?)?set",
    "test": "(?<![a-z])test(ing|[ab])?(?![a-z])|testset",
}


@dataclass(frozen=True)
class Corpus:
    name: str
    splits: Mapping[str, Split] = field(default_factory=dict)
    """Empty for a corpus of the catalogue, whose files are fetched as they are needed."""

    @classmethod
    def find(cls, data: PathName, unsplit_as: str | None = None) -> "Corpus":
        """The corpus with this name, or else the one in this folder.

        With `unsplit_as`, a file, or a folder that has no splits, is that one split.
        """
        if data in catalogue():
            return cls(str(data))
        if unsplit_as and Path(data).exists() and not _holds_splits(Path(data)):
            return cls(str(data), {unsplit_as: data})
        if Path(data).is_file():
            raise NerloomError(
                f"{data}: this is a file. Name files with --train, --dev and --test, "
                f"{_splitting(data)}"
            )
        if not Path(data).is_dir():
            known = suggest(data, catalogue())
            raise NerloomError(f"{str(data)!r} is neither a folder nor a corpus. {known}")
        return cls(str(data), _splits_in(Path(data)))

    def read(self, split: str, reader: Reader) -> list[Document]:
        """The documents of a split; none if the corpus lacks it."""
        renames: Renames = {}
        if self.splits:
            source = self.splits.get(split, ())
        elif split in (listing := catalogue()[self.name]).splits:
            documents = Reader(registry=reader.registry).read(listing.path(split))
            source, renames = listing.part(split, documents), listing.renames
        else:
            source = ()
        return [relabel(d, renames) for d in documents_of(source, replace(reader, gold=True))]

    def labels(self, reader: Reader) -> set[str]:
        """Those that it annotates: the labels of all its splits."""
        if not self.splits:
            return set(catalogue()[self.name].labels)
        return labels_in(d for split in self.splits for d in self.read(split, reader))


def documents_of(source: Split, reader: Reader) -> Iterable[Document]:
    return reader.read(source) if isinstance(source, str | PathLike) else source


def read_test(data: Split, reader: Reader) -> tuple[list[Document], Corpus | None]:
    """What to score on: a corpus's test split, or else all of a file or folder.

    Also gives the corpus, if it is one.
    """
    if not isinstance(data, str | PathLike):
        return list(data), None
    if data not in catalogue() and not _holds_splits(Path(data)):
        if data != "-" and not Path(data).exists():
            known = suggest(data, catalogue())
            raise NerloomError(f"{str(data)!r} is not a file, a folder or a corpus. {known}")
        return list(replace(reader, gold=True).read(data)), None
    corpus = Corpus.find(data)
    if "test" not in (corpus.splits or catalogue()[corpus.name].splits):
        raise NerloomError(f"{data}: this has no test split. Name the file to score on.")
    return corpus.read("test", reader), corpus


def parts_of(
    data: str, reader: Reader, problems: Problems
) -> Iterator[tuple[str, Iterator[Document]]]:
    """Each split of a corpus, or else a file or folder as one part, as the files have them."""
    if listing := catalogue().get(data):
        for split in listing.splits:
            documents = reader.read_files(reader.files(listing.path(split)), problems)
            yield f"{data} {split}", listing.part(split, documents)
        return
    parts: Mapping[str, Any] = {data: data}
    if _holds_splits(Path(data)):
        splits = Corpus.find(data).splits
        parts = {f"{Path(data).name} {split}": path for split, path in splits.items()}
    for name, path in parts.items():
        yield name, reader.read_files(reader.files(path), problems)


def _holds_splits(folder: Path) -> bool:
    return folder.is_dir() and bool(_candidates(folder, "train"))


def _candidates(folder: Path, split: str) -> list[Path]:
    named = [
        path
        for path in sorted(folder.iterdir())
        if re.search(_SPLIT_NAMES[split], path.name, re.I) and not path.name.startswith(".")
    ]
    # BioBERT's folders also hold train_dev, which is neither split.
    others = "|".join(name for other, name in _SPLIT_NAMES.items() if other != split)
    return [path for path in named if not re.search(others, path.name, re.I)] or named


def _splits_in(folder: Path) -> dict[str, Split]:
    splits: dict[str, Split] = {}
    for split in _SPLIT_NAMES:
        found = [path for path in _candidates(folder, split) if path not in splits.values()]
        if len(found) > 1:
            names = " and ".join(path.name for path in found)
            raise NerloomError(
                f"{folder}: {names} could each be the {split} split. "
                "Name the files with --train, --dev and --test."
            )
        if found:
            splits[split] = found[0]
    if "train" not in splits:
        raise NerloomError(
            f"{folder}: no file here has `train` in its name. Give --train FILE, "
            f"{_splitting(folder)}"
        )
    return splits


def _splitting(data: PathName) -> str:
    return f"or make splits with `nerloom split {shlex.quote(str(data))} --out DIR`."
