"""CoNLL columns. Markers split documents; in a file without any, each sentence is one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from nerloom.api import Document, Format, Match, Source, Target, join_words
from nerloom_formats import columns, fields
from nerloom_formats.column_proof import conll_match
from nerloom_formats.columns import MARKER, QUOTED, Layout
from nerloom_formats.tagged import PREFIXED, entities_of, read_tag, tags_of

_COMMENT = re.compile(r"# [^\t]*")
_ID = re.compile(r"#\s*(newdoc id|sent_id)\s*=\s*(.*\S)\s*")


@dataclass
class RawDocument:
    """The lines of one document."""

    marker: str | None = None
    marked: bool = False
    sentences: list[list[list[str]]] = field(default_factory=list)
    comments: list[tuple[int, str]] = field(default_factory=list)
    """Each after the number of the sentence that it precedes."""


class Conll(Format):
    suffixes = (".conll", ".bio", ".iob", ".iob2", ".tsv")

    @classmethod
    def match(cls, source: Source) -> Match:
        if source.suffix in cls.suffixes and source.suffix != ".tsv":
            return Match.CERTAIN
        return conll_match(source)

    def keeps(self, key: str) -> bool:
        return key == "details.conll"

    def read(self, source: Source) -> Iterator[Document]:
        if not source.head.strip():
            return
        layout = columns.find_layout(source, self.options)
        for number, draft in enumerate(_drafts(_lines(source, layout, self.options.tags)), 1):
            if draft.sentences or draft.marker:
                yield _document(draft, layout, f"{source.id}-{number}")
            elif count := len(draft.comments):
                source.warn(None, f"{count} comment lines after the last word are not kept.")

    def write(self, documents: Iterable[Document], target: Target) -> None:
        marking = False
        for document in documents:
            kept = document.details.get("conll", {})
            sentences = target.sentences(document)
            comments = kept.get("comments", [])
            marked = any(comment.startswith("# newdoc") for _, comment in comments)
            # Once one document has a marker, any without one would read as part of it.
            marking = marking or marked or "marker" in kept or len(sentences) != 1
            if "marker" in kept or (marking and not marked):
                target.stream.write(kept.get("marker", f"{MARKER}\tO") + "\n\n")
            words = [[document.text[start:end] for start, end in row] for row in sentences]
            if document.given_words is None:
                target.losses["documents' ids"] += 1
                target.losses["documents' spacing"] += join_words(words)[0] != document.text
            tags = tags_of(document, sentences, self.options.scheme or "bio", target)
            for number in range(len(sentences) + 1):
                lines = [comment for before, comment in comments if before == number]
                if number < len(sentences):
                    lines += [*_rows(words[number], tags[number], kept, number, target), ""]
                target.stream.writelines(f"{line}\n" for line in lines)


class Line(NamedTuple):
    kind: Literal["row", "blank", "marker", "comment"]
    text: str = ""
    cells: Sequence[str] = ()


def _lines(source: Source, layout: Layout, names: Sequence[str] | None) -> Iterator[Line]:
    """What each line is. A change in a column of sentences or documents gives a line of its own."""
    first, sentence, document = True, "", ""
    for number, line in source.lines():
        cells = columns.split(line, layout.separator)
        if not line.strip() or not cells:
            if layout.sentence is None:  # or else that column alone ends a sentence
                yield Line("blank")
        elif MARKER in cells[: layout.word + 1]:
            yield Line("marker", "\t".join(cells) if layout.separator else line.strip())
        elif first and columns.is_heading(cells):
            first = False
        elif fault := _read_row(cells, line, layout, names):
            if line.startswith("#"):
                yield Line("comment", line.rstrip())
            else:
                source.invalid(number, fault)
        else:
            first = False
            if layout.document is not None and cells[layout.document] not in ("", document):
                document = cells[layout.document]
                yield Line("comment", f"# newdoc id = {document}")
            if layout.sentence is not None and cells[layout.sentence] not in ("", sentence):
                sentence = cells[layout.sentence]
                yield Line("blank")
            yield Line("row", cells=cells)


def _read_row(
    cells: list[str], line: str, layout: Layout, names: Sequence[str] | None
) -> str | None:
    """Respell the row's tag in place, or say why this is no row."""
    if len(cells) == layout.width and cells[layout.word]:
        if layout.tag is None:
            return None
        try:
            tag = cells[layout.tag] = read_tag(cells[layout.tag], names)
        except ValueError as error:
            return f"{error}."
        # Where any word is a tag, a comment of two words would pass for a row.
        if PREFIXED.fullmatch(tag) or (layout.scheme == "io" and not _COMMENT.fullmatch(line)):
            return None
    where = (
        "" if layout.tag is None else f", with a tag such as O or B-X in column {layout.tag + 1}"
    )
    return f"expected {layout.width} columns{where}; got {line!r:.80}."


def _drafts(lines: Iterable[Line]) -> Iterator[RawDocument]:
    draft, in_sentence = RawDocument(), False
    for kind, text, cells in lines:
        if kind == "blank":
            in_sentence = False
            continue
        starts = kind == "marker" or text.startswith("# newdoc")
        complete = draft.sentences and (starts or not (draft.marked or in_sentence))
        if complete or (kind == "marker" and draft.marker):
            yield draft
            draft, in_sentence = RawDocument(), False
        draft.marked |= starts
        if kind == "marker":
            draft.marker = text
        elif kind == "comment":
            draft.comments.append((len(draft.sentences) - in_sentence, text))
        else:
            if not in_sentence:
                draft.sentences.append([])
            draft.sentences[-1].append(list(cells))
            in_sentence = True
    yield draft


def _document(draft: RawDocument, layout: Layout, default_id: str) -> Document:
    text, sentences = join_words([row[layout.word] for row in rows] for rows in draft.sentences)
    entities = [
        entity
        for words, rows in zip(sentences, draft.sentences, strict=True)
        if layout.tag is not None
        for entity in entities_of(words, [row[layout.tag] for row in rows], layout.scheme)
    ]
    kept: dict[str, Any] = {}
    if draft.comments:
        kept["comments"] = [list(comment) for comment in draft.comments]
    if draft.marker not in (None, f"{MARKER}\tO") or (draft.marker and len(sentences) == 1):
        kept["marker"] = draft.marker
    if len(order := layout.kept) > 2 and layout.tag is not None:
        rows = [[[row[index] for index in order] for row in rows] for rows in draft.sentences]
        kept |= {"rows": rows, "word": order.index(layout.word), "tag": order.index(layout.tag)}
    ids = (found[2] for _, comment in draft.comments if (found := _ID.fullmatch(comment)))
    details = {"conll": kept} if kept else {}
    return Document(next(ids, default_id), text, entities, words=sentences, details=details)


def _rows(
    words: list[str], tags: list[str], kept: dict[str, Any], number: int, target: Target
) -> Iterator[str]:
    for index, (word, tag) in enumerate(zip(words, tags, strict=True)):
        cells = list(kept["rows"][number][index]) if "rows" in kept else ["", ""]
        cells[kept.get("word", 0)] = fields.field(word, target)
        cells[kept.get("tag", 1)] = fields.field(tag, target)
        yield "\t".join(
            '"{}"'.format(cell.replace('"', '""')) if QUOTED.fullmatch(cell) else cell
            for cell in cells
        )
