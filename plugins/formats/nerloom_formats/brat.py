"""brat standoff. The text keeps its line ends, since the offsets count them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from nerloom.api import Document, Entity, Format, Match, NerloomError, Offsets, Source, Target
from nerloom_formats import brat_details, concepts, fields
from nerloom_formats.attributes import ATTRIBUTES

_RANGE = r"[0-9]{1,12} [0-9]{1,12}"
_MENTION = re.compile(rf"(T\S*)[\t ]+([^\t ]+) ({_RANGE}(?:;{_RANGE})*)(?:[\t ](.*))?", re.S)
_OTHER = re.compile(r"(?:[REAMN#]\S*|\*)\t.+", re.S)
_NAME = re.compile(r"[TRENAM]\d+")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")
_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


class Brat(Format):
    # BioNLP's shared tasks keep the mentions in .a1, and the events in .a2.
    suffixes = (".ann", ".a1", ".a2")
    writes_folder = True

    @classmethod
    def match(cls, source: Source) -> Match:
        annotated = source.path and source.suffix == ".txt" and _annotation_files(source.path)
        return Match.CERTAIN if annotated else super().match(source)

    @classmethod
    def companions(cls, path: Path) -> Iterable[Path]:
        if not re.search(r"(?i)\.(ann|a1|a2)(\.gz)?$", path.name):
            return [path] if path.name in _SETTINGS else []
        return filter(None, [_twin(path, ".txt"), *_annotation_files(path)[1:]])

    def keeps(self, key: str) -> bool:
        return key in ("details.brat", *concepts.KEPT, ATTRIBUTES)

    def read(self, source: Source) -> Iterator[Document]:
        path = source.path
        text_file = path and (_twin(path, ".txt") if source.suffix in self.suffixes else path)
        files = _annotation_files(path) if path else []
        if not text_file or not files:
            wanted = ".ann" if text_file else ".txt"
            raise NerloomError(f"{source.name}: brat needs {source.stem}{wanted} beside this file.")
        if path and len(files) > 1 and files[0] == _twin(path, ".ann"):
            source.omit(".a1 and .a2 files beside an .ann", len(files) - 1)
            files = files[:1]
        with source.beside(text_file) as other:
            text = other.text()
        entities: list[Entity] = []
        others: list[str] = []
        for file in files:
            with source.beside(file) as annotations:
                _read_annotations(annotations, text, entities, others)
        entities = brat_details.with_details(entities, others)
        details = {"brat": {"lines": others}} if others else {}
        yield Document(source.id, text, entities, details=details)

    def write(self, documents: Iterable[Document], target: Target) -> None:
        assert target.folder
        taken = Counter[str]()
        for document in documents:
            name = stem = re.sub(r"^\.|[^\w.-]", "_", document.id)[:60] or "_"
            while taken[name.casefold()]:
                taken[stem.casefold()] += 1
                name = f"{stem}-{taken[stem.casefold()]}"
            taken[name.casefold()] = 1
            target.losses["ids that are repeated or not valid as a file name"] += (
                name != document.id
            )
            # Readers drop one byte-order mark, so a text that starts with that character needs two.
            text = re.sub("^\ufeff", "\ufeff\ufeff", document.text)
            lines = "".join(f"{line}\n" for line in _lines(document, target))
            for suffix, content in [(".txt", text), (".ann", lines)]:
                (target.folder / f"{name}{suffix}").write_bytes(content.encode(errors="replace"))


def _twin(path: Path, suffix: str) -> Path | None:
    stem = Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    endings = (suffix, f"{suffix}.gz", suffix.upper())
    return next(filter(Path.is_file, (path.with_name(stem + end) for end in endings)), None)


def _annotation_files(path: Path) -> list[Path]:
    return [file for suffix in Brat.suffixes if (file := _twin(path, suffix))]


def _read_annotations(source: Source, text: str, entities: list[Entity], others: list[str]) -> None:
    for number, line in source.lines():
        if mention := _MENTION.fullmatch(line):
            name, label, places, stated = mention.groups("")
            edges = [int(edge) for edge in re.split("[ ;]", places)]
            ranges = tuple(zip(edges[::2], edges[1::2], strict=True))
            joined = _joined(ranges, text)
            if any(start > end for start, end in ranges) or any(a >= b for a, b in joined):
                source.invalid(number, "a mention must end after it starts.")
                continue
            entity = Entity(min(edges), max(edges), label, text=stated, details={"brat": name})
            entity = source.verified(_over(entity, ranges), text, number)
            if joined != ranges:
                whole = _over(entity, joined)
                matches = entity.text == entity.covered(text)
                entity = replace(whole, text=whole.covered(text)) if matches else whole
            entities.append(entity)
        elif _OTHER.fullmatch(line):
            others.append(line)
        elif line.strip():
            expected = "an annotation such as `T1<tab>Label 0 4<tab>text`"
            source.invalid(number, f"expected {expected}; got {line!r:.80}.")


def _over(entity: Entity, ranges: tuple[Offsets, ...]) -> Entity:
    return replace(entity, fragments=ranges if len(ranges) > 1 else ())


def _joined(ranges: tuple[Offsets, ...], text: str) -> tuple[Offsets, ...]:
    """brat cuts a mention at each line end. Those parts are one range."""
    joined = [ranges[0]]
    for start, end in ranges[1:]:
        if _LINE_BREAK.fullmatch(text[joined[-1][1] : start]):
            joined[-1] = (joined[-1][0], end)
        else:
            joined.append((start, end))
    return tuple(joined)


def _cut(entity: Entity, text: str) -> Iterator[Offsets]:
    """Its ranges, cut at each line end, as brat refuses one that crosses it."""
    for start, end in entity.ranges:
        breaks = re.finditer(r"[\r\n]+", text[start:end])
        edges = [start, *(start + edge for found in breaks for edge in found.span()), end]
        yield from zip(edges[::2], edges[1::2], strict=True)


def _lines(document: Document, target: Target) -> Iterator[str]:
    entities, others = document.entities, document.details.get("brat", {}).get("lines", [])
    names = {entity.details["brat"] for entity in entities if "brat" in entity.details}
    # A new mention must not take over the relations of one that is gone.
    reserved = names.union(*map(_references, others))
    fresh = (name for number in count(1) if (name := f"T{number}") not in reserved)
    written: dict[str, Entity] = {}
    for entity in entities:
        name = entity.details.get("brat", "")
        name = name if name and name not in written else next(fresh)
        written[name] = entity
        ranges, stated = entity.ranges, entity.text
        if stated == entity.covered(document.text):
            ranges = tuple(_cut(entity, document.text))
            stated = " ".join(document.text[start:end] for start, end in ranges)
        places = ";".join(f"{start} {end}" for start, end in ranges)
        yield f"{name}\t{fields.field(entity.label, target, ' ')} {places}\t{fields.flat(stated)}"
    others = brat_details.updated(others, written, target)
    while True:
        known = written.keys() | {line.partition("\t")[0] for line in others}
        whole = [line for line in others if _references(line) <= known]
        if whole == others:
            break
        target.losses["relations and notes of mentions that are gone"] += len(others) - len(whole)
        others = whole
    yield from others


def _references(line: str) -> set[str]:
    """An attribute's value and a concept's id may look like references too, as `T2` does."""
    words = line.split("\t")[1].split()
    words = words[1:2] if line[0] in "AMN#" else words[line[0] != "E" :]
    return {name for word in words if _NAME.fullmatch(name := word.rpartition(":")[2])}
