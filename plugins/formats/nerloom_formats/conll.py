"""CoNLL columns. Markers split documents; in a file without any, each sentence is one."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from nerloom.api import Document, Format, Match, Source, Target, join_words
from nerloom_formats import columns, fields
from nerloom_formats.columns import MARKER, QUOTED, Layout
from nerloom_formats.tagged import PREFIXED, entities_of, tags_of

_ID = re.compile(r"#\s*(newdoc id|sent_id)\s*=\s*(.*\S)\s*")


@dataclass
class Draft:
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
        sample = columns.sample(source)[1]
        only_markers = source.head.startswith(MARKER) and not any(sample)
        if only_markers or (any(sample) and columns.tag_columns(sample)):
            return Match.LIKELY
        return Match.POSSIBLE if source.suffix == ".tsv" else Match.NO

    def keeps(self, key: str) -> bool:
        return key == "conll"

    def read(self, source: Source) -> Iterator[Document]:
        if not source.head.strip():
            return
        layout = columns.find_layout(source, self.options)
        for number, draft in enumerate(_drafts(source, layout), 1):
            yield _document(draft, layout, f"{source.stem}-{number}")

    def write(self, documents: Iterable[Document], target: Target) -> None:
        marking = False
        for document in documents:
            kept = document.extra.get("conll", {})
            sentences = target.sentences(document)
            comments = kept.get("comments", [])
            marked = any(comment.startswith("# newdoc") for _, comment in comments)
            # Once one document has a marker, any without one would read as part of it.
            marking = marking or marked or "marker" in kept or len(sentences) != 1
            if "marker" in kept or (marking and not marked):
                target.stream.write(kept.get("marker", f"{MARKER}\tO") + "\n\n")
            words = [[document.text[start:end] for start, end in row] for row in sentences]
            if document.sentences is None:
                target.losses["documents' ids"] += 1
                target.losses["documents' spacing"] += join_words(words)[0] != document.text
            tags = tags_of(document, sentences, self.options.scheme or "bio", target)
            for number in range(len(sentences) + 1):
                lines = [comment for before, comment in comments if before == number]
                if number < len(sentences):
                    lines += [*_rows(words[number], tags[number], kept, number, target), ""]
                target.stream.writelines(f"{line}\n" for line in lines)


def _drafts(source: Source, layout: Layout) -> Iterator[Draft]:
    draft, in_sentence, first = Draft(), False, True
    for number, line in source.lines():
        cells = columns.split(line, layout.separator)
        is_row = layout.is_row(cells)
        if is_row and layout.scheme == "io" and re.fullmatch(r"# [^\t]*", line):
            is_row = bool(PREFIXED.fullmatch(cells[-1]))
        if not line.strip() or not cells:
            in_sentence = False
            continue
        marker = None
        if MARKER in cells[: layout.word + 1]:
            marker = "\t".join(cells) if layout.separator else line.strip()
        starts = bool(marker) or (not is_row and line.startswith("# newdoc"))
        complete = draft.sentences and (starts or not (draft.marked or in_sentence))
        if complete or (marker and draft.marker):
            yield draft
            draft, in_sentence = Draft(), False
        draft.marked |= starts
        if marker:
            draft.marker = marker
        elif first and columns.is_heading(cells):
            pass
        elif is_row:
            if not in_sentence:
                draft.sentences.append([])
            draft.sentences[-1].append(cells)
            in_sentence, first = True, False
        elif line.startswith("#"):
            draft.comments.append((len(draft.sentences) - in_sentence, line.rstrip()))
        else:
            tag = (
                ""
                if layout.tag is None
                else f", with a tag such as O or B-X in column {layout.tag + 1}"
            )
            source.invalid(number, f"expected {layout.width} columns{tag}; got {line!r:.80}.")
    if draft.sentences or draft.marker:
        yield draft
    elif draft.comments:
        source.warn(None, f"{len(draft.comments)} comment lines after the last word are not kept.")


def _document(draft: Draft, layout: Layout, default_id: str) -> Document:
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
    if layout.width > 2:
        kept |= {"rows": draft.sentences, "word": layout.word, "tag": layout.tag}
    ids = (found[2] for _, comment in draft.comments if (found := _ID.fullmatch(comment)))
    extra = {"conll": kept} if kept else {}
    return Document(next(ids, default_id), text, entities, sentences=sentences, extra=extra)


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
