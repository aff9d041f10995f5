"""CoNLL-U. `# newdoc` splits documents; in a file without any, each sentence is one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from nerloom.api import Document, Format, Match, Offsets, Source, Target, split_tag
from nerloom_formats import fields
from nerloom_formats.tagged import PREFIXED, entities_of, read_tag, tags_of
from nerloom_formats.trees import read_tree, write_tree

FORM, MISC = 1, 9
NO_SPACE = "SpaceAfter=No"

Row = list[str]
"""The ten columns of a token, or a comment alone."""

_TOKEN_ID = re.compile(r"[0-9]{1,9}([-.][0-9]{1,9})?")
_ID = re.compile(r"#\s*(?:newdoc id|sent_id)\s*=\s*(.*\S)\s*")


class Word(NamedTuple):
    form: str
    space_after: bool
    rows: list[Row]


class Conllu(Format):
    suffixes = (".conllu",)
    writes_parses = True

    @classmethod
    def match(cls, source: Source) -> Match:
        lines = [line for line in re.split(r"[\r\n]+", source.head) if line.strip()]
        tokens = [line for line in lines if not line.startswith("#")]
        if source.suffix != ".conll" and tokens and all(map(_is_parsed, tokens)):
            return Match.CERTAIN
        return super().match(source)

    def keeps(self, key: str) -> bool:
        return key == "details.conllu"

    def read(self, source: Source) -> Iterator[Document]:
        for number, sentences in enumerate(_grouped(_sentences(source)), 1):
            try:
                yield self._document(sentences, f"{source.id}-{number}", source)
            except ValueError as error:
                source.invalid(None, f"document {number}: {error}.")

    def write(self, documents: Iterable[Document], target: Target) -> None:
        for document in documents:
            located = target.sentences(document)
            sentences = [[list(row) for row in rows] for rows in document.details.get("conllu", ())]
            sentences = sentences or _new_sentences(document, located, target)
            tags = tags_of(document, located, self.options.scheme or "bio", target)
            key = self.options.tag_key or self._key_in(sentences) or "name"
            for rows, parse in zip(sentences, document.parses or (), strict=False):
                write_tree(parse, [word.rows for word in _words(rows)])
            for rows, row_tags in zip(sentences, tags, strict=True):
                for word, tag in zip(_words(rows), row_tags, strict=True):
                    _set_tag(word, key, fields.field(tag, target, "|"))
                target.stream.write("".join("\t".join(row) + "\n" for row in rows) + "\n")

    def _key_in(self, sentences: Sequence[Sequence[Row]]) -> str | None:
        items = (item for rows in sentences for row in rows for item in _misc(row))
        pairs = (item.partition("=")[::2] for item in items)
        return next(
            (
                key
                for key, value in pairs
                if key.lower() in ("name", "ne", "ner") or re.match("[BI]-.", value)
            ),
            None,
        )

    def _document(self, sentences: list[list[Row]], default_id: str, source: Source) -> Document:
        key = self.options.tag_key or self._key_in(sentences)
        text, located = _lay_out(sentences)
        entities, trees = [], []
        for words, offsets in zip(map(_words, sentences), located, strict=True):
            tags = [read_tag(_tag(word, key), self.options.tags) for word in words]
            entities += entities_of(offsets, tags, self.options.scheme)
            trees.append(read_tree([word.rows for word in words], source))
        ids = (found[1] for row in sentences[0] if (found := _ID.fullmatch(row[0])))
        name = next(ids, default_id)
        gold, details = trees if any(trees) else (), {"conllu": sentences}
        return Document(name, text, entities, words=located, details=details, trees=gold)


def _is_parsed(line: str) -> bool:
    cells = line.split("\t")
    return len(cells) == 10 and bool(_TOKEN_ID.fullmatch(cells[0])) and not _is_tag(cells[MISC])


def _is_tag(item: str) -> bool:
    return bool(PREFIXED.fullmatch(item))


def _sentences(source: Source) -> Iterator[list[Row]]:
    rows: list[Row] = []
    for number, line in source.lines():
        cells = line.rstrip("\t ").split("\t")
        if line.startswith("#"):
            rows.append([line.rstrip("\t")])
        elif len(cells) == 10 and _TOKEN_ID.fullmatch(cells[0]) and cells[FORM].strip(" "):
            rows.append(cells)
        elif line.strip():
            source.invalid(number, f"expected 10 columns with tabs between; got {line!r:.80}.")
        elif _words(rows):
            yield rows
            rows = []
    if _words(rows):
        yield rows
    elif rows:
        source.warn(None, f"{len(rows)} comment lines after the last word are not kept.")


def _grouped(sentences: Iterable[list[Row]]) -> Iterator[list[list[Row]]]:
    group: list[list[Row]] = []
    marked = False
    for rows in sentences:
        starts = any(row[0].startswith("# newdoc") for row in rows)
        if group and (starts or not marked):
            yield group
            group = []
        marked |= starts
        group.append(rows)
    if group:
        yield group


def _words(rows: Sequence[Row]) -> list[Word]:
    """The words as the text spells them: `do` and `n't` are two, but German `im` is one."""
    tokens = [row for row in rows if len(row) > 1 and "." not in row[0]]
    words, index = [], 0
    while index < len(tokens):
        token = tokens[index]
        first, _, last = token[0].partition("-")
        parts = tokens[index + 1 : index + 2 + max(int(last) - int(first), 0)] if last else []
        index += 1 + len(parts)
        space = NO_SPACE not in _misc(token)
        if parts and "".join(part[FORM] for part in parts) == token[FORM]:
            words += [Word(part[FORM], space and part is parts[-1], [part]) for part in parts]
        else:
            words.append(Word(token[FORM], space, parts or [token]))
    return words


def _lay_out(sentences: Sequence[Sequence[Row]]) -> tuple[str, list[list[Offsets]]]:
    pieces, located, size = [], [], 0
    for rows in sentences:
        words, offsets = _words(rows), []
        for word in words:
            offsets.append((size, size + len(word.form)))
            pieces.append(word.form + ("\n" if word is words[-1] else " " * word.space_after))
            size += len(pieces[-1])
        located.append(offsets)
    return "".join(pieces)[:-1], located


def _misc(row: Row) -> list[str]:
    return row[MISC].split("|") if len(row) > 1 and row[MISC] != "_" else []


def _tag(word: Word, key: str | None) -> str:
    items = (item for row in word.rows for item in _misc(row))
    tags = (i.partition("=")[2] or i for i in items if i.startswith(f"{key}=") or _is_tag(i))
    return next((tag for tag in tags if tag not in ("O", "_", f"{key}=")), "O")


def _set_tag(word: Word, key: str, tag: str) -> None:
    if _tag(word, key) == tag:
        return
    for row in word.rows:
        kept = [item for item in _misc(row) if not (item.startswith(f"{key}=") or _is_tag(item))]
        row[MISC] = "|".join([*kept, f"{key}={tag}"])
        tag = tag if tag == "O" else f"I-{split_tag(tag)[1]}"


def _new_sentences(
    document: Document, located: Sequence[Sequence[Offsets]], target: Target
) -> list[list[Row]]:
    sentences: list[list[Row]] = []
    name = re.sub(r"[\s/]", "_", document.id)  # which the standard keeps out of a sent_id
    for words in located:
        rows = [
            [f"# sent_id = {name}-{len(sentences) + 1}"],
            [f"# text = {fields.flat(document.text[words[0][0] : words[-1][1]])}"],
        ]
        starts = {start for start, _ in words}
        for number, (start, end) in enumerate(words, 1):
            form = fields.field(document.text[start:end], target)
            rows.append([str(number), form, *"_" * 7, NO_SPACE if end in starts else "_"])
        sentences.append(rows)
    if sentences:
        sentences[0].insert(0, [f"# newdoc id = {fields.field(document.id, target)}"])
        target.losses["documents' spacing"] += _lay_out(sentences)[0] != document.text
    target.losses["documents without words"] += not sentences
    return sentences
