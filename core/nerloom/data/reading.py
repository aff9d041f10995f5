"""From paths to documents, through the format that each file turns out to have."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from nerloom.contracts.formats import Format, Match
from nerloom.contracts.signatures import foreign_kind
from nerloom.contracts.source import MAX_DOCUMENT, InputFiles, Problems, Source, unzipped
from nerloom.documents.document import Document
from nerloom.errors import NerloomError, log, plural
from nerloom.files.storage import is_inside, is_output
from nerloom.registry import Registry
from nerloom.specs.layers import RawSpec
from nerloom.specs.spec import choose

PathName = str | PathLike[str]

_ABOUT_THE_DATA = re.compile(r"(readme|licen[cs]e|copying)(\.(md|rst|txt))?", re.I)


def build_format(name: str, options: Mapping[str, Any], registry: Registry) -> Format:
    registry.find("format", name)
    raw = RawSpec("format options")
    choice = choose(raw, (name,), "format", {**options, "name": name}, registry)
    if choice is None:
        raise NerloomError("\n".join(raw.faults))
    return choice.build()


def format_classes(registry: Registry) -> dict[str, type[Format]]:
    """Every format that loads. A broken one must not stop files in the others."""
    classes = {}
    for entry in registry.entries("format"):
        try:
            classes[entry.component.name] = entry.load()
        except NerloomError as error:
            log.warning(str(error))
    return classes


@dataclass(kw_only=True)
class Reader:
    """How files are read. Pass one to `train` or `evaluate` for files that need settings."""

    format: str | None = None
    """None detects each file's format."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """The format's own options."""
    encoding: str | None = None
    """None means UTF-8."""
    skip_invalid: bool = False
    gold: bool = False
    """Set by training and scoring, so that a format can refuse mentions that nobody checked."""
    registry: Registry = field(default_factory=Registry, repr=False)

    def read(self, path: PathName) -> Iterator[Document]:
        """Stream the documents of a file, of a folder, or of standard input given `-`."""
        return self.read_files([None] if path == "-" else self.files(path))

    def files(self, name: PathName) -> list[Path]:
        """The files that `read` starts from, without those that only go with another."""
        path = Path(name)
        if not path.exists():
            raise NerloomError(f"{path}: no such file or folder.")
        if not path.is_dir():
            return [path]
        files = sorted(_files_under(path))
        if not files:
            raise NerloomError(f"{path}: this folder holds no files.")
        companions = set(self.companions(files))
        files = [file for file in files if file not in companions]
        if about := [file for file in files if _ABOUT_THE_DATA.fullmatch(file.name)]:
            log.warning(f"left out {', '.join(map(str, about))}. Name such a file to read it.")
        return [file for file in files if file not in about]

    def companions(self, files: Iterable[Path]) -> list[Path]:
        """The files that are read along with these, such as brat's texts."""
        kinds = [kind for format, kind in self._formats.items() if self.format in (None, format)]
        return [other for file in files for kind in kinds for other in kind.companions(file)]

    def read_files(
        self,
        paths: Sequence[Path | None],
        problems: Problems | None = None,
        ids: Mapping[Path, str] | None = None,
    ) -> Iterator[Document]:
        """None is standard input. Give `ids`, from `file_ids`, if a command has further inputs."""
        problems = problems or Problems(self.skip_invalid)
        ids = file_ids(paths) if ids is None else ids
        inputs = InputFiles([path for path in paths if path])
        for path in paths:
            id = ids.get(path) if path else None
            with Source(path, self.encoding, problems, id, inputs) as source:
                source.is_gold = self.gold
                yield from self._read_source(source)
        problems.summarise()

    def _read_source(self, source: Source) -> Iterator[Document]:
        name = self.format or self._detect_format(source)
        for document in build_format(name, self.options, self.registry).read(source):
            if len(document.text) > MAX_DOCUMENT:
                limit = plural(MAX_DOCUMENT, "character")
                source.invalid(None, f"the document {document.id!r} is over the limit of {limit}.")
            else:
                yield document

    @cached_property
    def _formats(self) -> dict[str, type[Format]]:
        return format_classes(self.registry)

    def _detect_format(self, source: Source) -> str:
        formats = self._formats.items()
        for name, kind in formats:
            if kind.binary and source.suffix in kind.suffixes:
                return name
        matches = {name: kind.match(source) for name, kind in formats if not kind.binary}
        best = max(matches.values(), default=Match.NO)
        if best <= Match.POSSIBLE and (foreign := foreign_kind(source.head)):
            raise NerloomError(f"{source.name}: {foreign}")
        names = [name for name, match in matches.items() if match == best]
        if best == Match.NO or len(names) > 1:
            trouble = "cannot be detected" if best == Match.NO else "is ambiguous"
            fix = f"Give --from with: {', '.join(names)}."
            raise NerloomError(f"{source.name}: its format {trouble}. {fix}")
        return names[0]


def file_ids(paths: Sequence[Path | None]) -> dict[Path, str]:
    """What to build each file's document ids from. A single file needs no entry.

    That is the file's stem. Files that share a stem add their folders, or else their extensions.
    """
    by_stem = defaultdict(list)
    for path in dict.fromkeys(filter(None, paths if len(paths) > 1 else ())):
        by_stem[unzipped(path).stem].append(path)
    ids: dict[Path, str] = {}
    for group in by_stem.values():
        whole = [path.parent.resolve() / path.name for path in group]
        root = os.path.commonpath([path.parent for path in whole])
        names = [path.relative_to(root) for path in whole]
        stems = [unzipped(name).with_suffix("") for name in names]
        distinct = stems if len(set(stems)) == len(stems) else names
        ids.update(zip(group, map(Path.as_posix, distinct), strict=True))
    return ids


def _files_under(folder: Path) -> Iterator[Path]:
    """Hidden ones are left out. Links are followed, each folder once."""
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_refuse, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in names if not name.startswith("."))
        # A broken link is kept, so that reading it fails by name.
        yield from (path for path in paths if path.is_file() or not path.exists())


def _refuse(error: OSError) -> None:
    raise NerloomError(f"{error.filename}: cannot be read: {error.strerror}.")


def read_inputs(
    names: Sequence[str], output: str, reader: Reader, leaving: Sequence[Path] = ()
) -> Iterator[Document]:
    """The documents of a command's inputs, but for its own output in an input folder.

    `leaving` has further files and folders that the command is about to replace.
    """

    def is_input(file: Path | None) -> bool:
        return not file or not (is_output(file, output) or any(is_inside(file, p) for p in leaving))

    inputs: list[Path | None] = []
    for name in names:
        if name != "-" and output == "-" and is_output(Path(name), output):
            raise NerloomError(f"{name}: this is the output too. Leave it out.")
        files = [None] if name == "-" else reader.files(name)
        inputs += filter(is_input, files) if Path(name).is_dir() else files
    return reader.read_files(inputs)


def read(path: PathName, **settings: Any) -> Iterator[Document]:
    """Stream the documents of a file or folder. The settings are the fields of `Reader`."""
    return Reader(**settings).read(path)
