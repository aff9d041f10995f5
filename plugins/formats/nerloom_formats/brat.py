"""brat standoff. The text keeps its line ends, since the offsets count them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from nerloom.api import Document, Entity, Format, Match, NerloomError, Source, Target
from nerloom_formats import fields

_RANGE = r"[0-9]{1,12} [0-9]{1,12}"
_MENTION = re.compile(rf"(T\S*)[\t ]+([^\t ]+) ({_RANGE}(?:;{_RANGE})*)(?:[\t ](.*))?", re.S)
_OTHER = re.compile(r"(?:[REAMN#]\S*|\*)\t.+", re.S)
_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")


class Brat(Format):
    suffixes = (".ann",)
    writes_folder = True

    @classmethod
    def match(cls, source: Source) -> Match:
        annotated = source.path and source.suffix == ".txt" and _twin(source.path, ".ann")
        return Match.CERTAIN if annotated else super().match(source)

    @classmethod
    def companions(cls, path: Path) -> Iterable[Path]:
        if not re.search(r"(?i)\.ann(\.gz)?$", path.name):
            return [path] if path.name in _SETTINGS else []
        return filter(None, [_twin(path, ".txt")])

    def keeps(self, key: str) -> bool:
        return key == "brat"

    def read(self, source: Source) -> Iterator[Document]:
        wanted = ".txt" if source.suffix == ".ann" else ".ann"
        if not (twin := source.path and _twin(source.path, wanted)):
            raise NerloomError(f"{source.name}: brat needs {source.stem}{wanted} beside this file.")
        with source.beside(twin) as other:
            text, annotations = (other, source) if wanted == ".txt" else (source, other)
            yield _document(text.text(), annotations)

    def write(self, documents: Iterable[Document], target: Target) -> None:
        assert target.folder
        taken = Counter[str]()
        for document in documents:
            name = stem = re.sub(r"^\.|[^\w.-]", "_", document.id)[:60] or "_"
            while taken[name.casefold()]:
                taken[stem.casefold()] += 1
                name = f"{stem}-{taken[stem.casefold()]}"
            taken[name.casefold()] = 1
            target.losses["ids that are repeated or unfit for a file name"] += name != document.id
            # Readers drop one byte-order mark, so a text that starts with that character needs two.
            text = re.sub("^\ufeff", "\ufeff\ufeff", document.text)
            lines = "".join(f"{line}\n" for line in _lines(document, target))
            for suffix, content in [(".txt", text), (".ann", lines)]:
                (target.folder / f"{name}{suffix}").write_bytes(content.encode(errors="replace"))


def _twin(path: Path, suffix: str) -> Path | None:
    stem = Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
    endings = (suffix, f"{suffix}.gz", suffix.upper())
    return next(filter(Path.is_file, (path.with_name(stem + end) for end in endings)), None)


def _document(text: str, source: Source) -> Document:
    entities, others = [], []
    for number, line in source.lines():
        if mention := _MENTION.fullmatch(line):
            name, label, places, stated = mention.groups("")
            edges = [int(edge) for edge in re.split("[ ;]", places)]
            ranges = tuple(zip(edges[::2], edges[1::2], strict=True))
            if any(start >= end for start, end in ranges):
                source.invalid(number, "a mention must end after it starts.")
                continue
            entity = Entity(
                min(edges),
                max(edges),
                label,
                text=stated,
                fragments=ranges if len(ranges) > 1 else (),
                extra={"brat": name},
            )
            entities.append(source.verified(entity, text, number))
        elif _OTHER.fullmatch(line):
            others.append(line)
        elif line.strip():
            expected = "an annotation such as `T1<tab>Label 0 4<tab>text`"
            source.invalid(number, f"expected {expected}; got {line!r:.80}.")
    return Document(source.stem, text, entities, extra={"brat": others} if others else {})


def _lines(document: Document, target: Target) -> Iterator[str]:
    others: list[str] = document.extra.get("brat", [])
    names = {entity.extra["brat"] for entity in document.entities if "brat" in entity.extra}
    # A new mention must not take over the relations of one that is gone.
    reserved = names.union(*map(_references, others))
    fresh = (name for number in count(1) if (name := f"T{number}") not in reserved)
    for entity in document.entities:
        places = ";".join(f"{start} {end}" for start, end in entity.ranges)
        name, label = entity.extra.get("brat") or next(fresh), entity.label
        yield f"{name}\t{fields.field(label, target, ' ')} {places}\t{fields.flat(entity.text)}"
    while True:
        known = names | {line.partition("\t")[0] for line in others}
        whole = [line for line in others if _references(line) <= known]
        if whole == others:
            break
        target.losses["relations and notes of mentions that are gone"] += len(others) - len(whole)
        others = whole
    yield from others


def _references(line: str) -> set[str]:
    return set(re.findall(r"(?<=[ :])[TRE]\d+\b", line.split("\t")[1]))
