"""Between rows of tags and entities, for every format that tags words."""

import re
from collections.abc import Sequence

from nerloom.api import (
    UNTYPED,
    Document,
    Entity,
    Offsets,
    Scheme,
    Span,
    Target,
    align,
    spans_to_tags,
    split_tag,
    tags_to_spans,
    usual_tag,
    without_overlaps,
)

PREFIXED = re.compile(r"O|[BIESLUM]([-_].+)?")

_NUMBER = re.compile(r"-?[0-9]+(\.0)?")
_PADDING = re.compile(r"<.*>|\[.*\]|_+PAD_+|-100", re.I)


def read_tag(given: str, names: Sequence[str] | None) -> str:
    """The tag that a file means. Raises ValueError for one that must not become a label."""
    tag = given.strip()
    if names and tag.isdecimal() and int(tag) < len(names):
        tag = names[int(tag)]
    if PREFIXED.fullmatch(tag := usual_tag(tag)):
        return tag
    if _PADDING.fullmatch(tag):
        raise ValueError(f"the tag {given!r} is a model's padding, and no label")
    if not tag or _NUMBER.fullmatch(tag):
        raise ValueError(f"the tag {given!r} has no name: give --option 'tags=[O, B-X, I-X]'")
    return tag


def guess_scheme(tags: Sequence[str]) -> Scheme:
    """IOB1 is never guessed: it looks like BIO with mistakes. Both give the same spans."""
    prefixes = {split_tag(tag)[0] for tag in tags if PREFIXED.fullmatch(tag)}
    if prefixes <= {"O"} and set(tags) - {"O"}:
        return "io"
    return "bioes" if prefixes & {"E", "S"} else "bio"


def entities_of(
    words: Sequence[Offsets], tags: Sequence[str], scheme: Scheme | None = None
) -> list[Entity]:
    """Raises ValueError for a bare label among prefixed tags."""
    scheme = scheme or guess_scheme(tags)
    for tag in tags if scheme != "io" else ():
        if not PREFIXED.fullmatch(tag):
            raise ValueError(f"the tag {tag!r} has no prefix such as B-, and others have one")

    def well_formed(span: Span) -> bool:
        prefixes = "".join(split_tag(tag)[0] for tag in tags[span.start : span.end])
        pattern = {"bio": "BI*E?|S", "bioes": "BI*E|S", "bilou": "BI*E|S"}.get(scheme, ".+")
        return bool(re.fullmatch(pattern, prefixes))

    return [
        Entity(
            words[span.start][0], words[span.end - 1][1], span.label, well_formed=well_formed(span)
        )
        for span in tags_to_spans(tags)
    ]


def tags_of(
    document: Document, sentences: Sequence[Sequence[Offsets]], scheme: Scheme, target: Target
) -> list[list[str]]:
    """The tags of each sentence. The mentions that tags cannot hold are counted as lost."""
    alignment = align(document, sentences)
    target.losses.update(f"mentions {reason}" for reason, _ in alignment.left_out)
    placed = len(document.entities) - len(alignment.left_out)
    rows = []
    for words, spans in zip(sentences, alignment.spans, strict=True):
        kept = without_overlaps(spans)
        placed -= len(kept)
        tags = spans_to_tags(kept, len(words), scheme)
        if scheme == "io":
            target.losses["boundaries between mentions"] += len(kept) - len(tags_to_spans(tags))
        rows.append([tag[0] if tag[2:] == UNTYPED else tag for tag in tags])
    target.losses["nested, overlapping or repeated mentions"] += placed
    return rows
