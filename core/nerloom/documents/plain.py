"""A text without its tags, character references and notes, and the way back to its offsets."""

import html
import re
from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from html.entities import html5

from nerloom.documents.document import Document, Words
from nerloom.documents.entity import Entity, Offsets
from nerloom.documents.metadata import with_sections_moved
from nerloom.documents.superscripts import NOTE, REACH, superscript

# Search services often escape their tags, and at times their references too.
_MARKUP = re.compile(
    r"(?:<|&lt;)(?P<closing>/)?(?P<name>[A-Za-z][\w:.-]{0,40})"
    r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[\w#%.-]+))*\s*(?P<empty>/)?(?:>|&gt;)"""
    r"|&(?:amp;)*(?P<reference>#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z]\w{1,31});"
    rf"|\({NOTE}\)|{NOTE}"
)
_CLOSED = re.compile(r"(?:<|&lt;)/([\w:.-]+)")
_RAISED = re.compile(r"(.{0,200}?)(?:<|&lt;)/(?:\w+:)?sup(?:>|&gt;)", re.I | re.S)
_BLOCKS = re.compile(r"p|h[1-6]|div|li|t[dhr]|d[dt]|title|sec|caption|abstracttext|list-item")


class Plain:
    """The plain text, and for each of its characters the range that it has in the given text."""

    def __init__(self, given: str) -> None:
        self.given, self.starts, self.ends = given, array("i"), array("i")
        self._pieces: list[str] = []
        self._done = 0
        # Without its closing tag, `Tyrp1<b>` is an allele and `x<y>z` a comparison.
        self._names = {"br", *map(str.lower, _CLOSED.findall(given))}
        self._around = "", ""
        self._script_start: int | None = None
        for markup in _MARKUP.finditer(given):
            if markup.start() >= self._done:
                self._copy(markup.start())
                self._read(markup)
        self._copy(len(given))
        self.text = "".join(self._pieces)

    @classmethod
    def of(cls, document: Document) -> "Plain | None":
        """None if the document is plain already, or came split into words."""
        if document.given_words or not has_markup(document.text):
            return None
        plain = cls(document.text)
        return None if plain.text == document.text else plain

    def forward(self, document: Document) -> Document:
        """The document with the plain text, and its offsets counted there."""
        return replace(
            with_sections_moved(document, self._plain_range),
            text=self.text,
            entities=[
                _moved(e, self._plain_range, self.given, self.text) for e in document.entities
            ],
            words=document.words and [list(map(self._plain_range, s)) for s in document.words],
        )

    def back(self, document: Document, original: Document) -> Document:
        """What became of `forward(original)`, with the given text again."""
        # A mention that was there before keeps its own edges, which may take in a tag.
        old: dict[tuple[Offsets, ...], list[Entity]] = defaultdict(list)
        for entity in reversed(original.entities):
            old[tuple(map(self._plain_range, entity.ranges))].append(entity)
        entities = []
        for entity in document.entities:
            if same := old[entity.ranges]:
                e = same.pop()
                edges = {"start": e.start, "end": e.end, "fragments": e.fragments, "text": e.text}
                entities.append(replace(entity, **edges))  # type: ignore[arg-type]
            else:
                entities.append(_moved(entity, self._given_range, self.text, self.given))
        extra = {key: value for key, value in document.extra.items() if key != "sections"}
        words = document.words and self.given_words(document.words)
        return replace(
            document, text=self.given, entities=entities, words=words, extra=original.extra | extra
        )

    def given_words(self, words: Words) -> Words:
        return [list(map(self._given_range, sentence)) for sentence in words]

    def _given_range(self, plain: Offsets) -> Offsets:
        return self.starts[plain[0]], self.ends[plain[1] - 1]

    def _plain_range(self, given: Offsets) -> Offsets:
        start = bisect_right(self.ends, given[0])
        return start, max(start, bisect_left(self.starts, given[1]))

    def _read(self, markup: re.Match[str]) -> None:
        name, reference = (markup["name"] or "").lower(), markup["reference"]
        if reference:
            if reference[0] == "#" or f"{reference};" in html5:
                self._put(html.unescape(f"&{reference};")[:1], markup.end())
        elif not name:
            self._skip(markup.end())
        elif name in self._names or markup["empty"]:
            name = name.rpartition(":")[2]
            if name in ("sup", "sub", "inf"):
                self._script(markup, name)
            else:
                gap = "\n" if name == "br" else "\n\n" if _BLOCKS.fullmatch(name) else ""
                self._put(gap, markup.end())

    def _script(self, tag: re.Match[str], name: str) -> None:
        """A script that is part of its word takes its tags along, so `O<sub>2</sub>` is whole."""
        if tag["closing"]:
            if self.ends and self._around == ("", ""):
                self.ends[-1] = tag.end()
            self._put(self._around[1], tag.end())
            self._script_start = None
            return
        self._around = "", ""
        if name == "sup" and (raised := _RAISED.match(self.given, tag.end())):
            before = "".join(piece[-REACH:] for piece in self._pieces[-REACH:])
            after = plain_word(self.given[raised.end() : raised.end() + 3 * REACH])
            script = plain_word(raised[1]).strip()
            self._around = superscript(before, script, after)
            if re.match(NOTE, script.join(self._around)):
                self._around = "", ""
                self._skip(raised.end())
                return
        self._put(self._around[0], tag.end())
        self._script_start = None if any(self._around) else tag.start()

    def _skip(self, end: int) -> None:
        self._put(" " * self.given[end : end + 1].isalnum(), end)

    def _put(self, text: str, end: int) -> None:
        """In the place of the given text up to `end`."""
        self._add(text, [self._done] * len(text), [end] * len(text))
        self._done = end

    def _copy(self, end: int) -> None:
        start, self._done = self._done, end
        self._add(self.given[start:end], range(start, end), range(start + 1, end + 1))

    def _add(self, text: str, starts: Sequence[int], ends: Sequence[int]) -> None:
        if text:
            self._pieces.append(text)
            self.starts.extend(starts)
            self.ends.extend(ends)
            if self._script_start is not None:
                self.starts[-len(text)], self._script_start = self._script_start, None


def has_markup(text: str) -> bool:
    """Whether it may have any. This is quick for the many texts that have none."""
    return ("<" in text or "&" in text or "^" in text) and bool(_MARKUP.search(text))


def plain_text(text: str) -> str:
    """The text as a model reads it: `H<sub>2</sub>O` is `H2O`, and `&#946;` is a beta."""
    return Plain(text).text if has_markup(text) else text


def plain_word(word: str) -> str:
    """For a piece of a text, whose tags may close outside it."""
    return _MARKUP.sub(lambda m: html.unescape(f"&{m['reference']};") * bool(m["reference"]), word)


def on_plain_text(
    step: Callable[[Sequence[Document]], list[Document]], documents: Sequence[Document]
) -> list[Document]:
    """Run a step that sees no markup. Its results are at offsets in the texts as given."""
    pairs = [(document, Plain.of(document)) for document in documents]
    if not any(plain for _, plain in pairs):
        return step(documents)
    results = step([plain.forward(d) if plain else d for d, plain in pairs])
    return [p.back(new, d) if p else new for new, (d, p) in zip(results, pairs, strict=True)]


def _moved(entity: Entity, move: Callable[[Offsets], Offsets], old: str, new: str) -> Entity:
    start, end = move((entity.start, entity.end))
    moved = replace(entity, start=start, end=end, fragments=tuple(map(move, entity.fragments)))
    is_in_place = entity.text == entity.covered(old)
    return replace(moved, text=moved.covered(new) or entity.text) if is_in_place else moved
