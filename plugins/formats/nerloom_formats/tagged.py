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
    without_overlaps,
)

PREFIXED = re.compile(r"O|[BIESLUM]([-_].+)?")


def guess_scheme(tags: Sequence[str]) -> Scheme:
    """IOB1 is never guessed: it looks like BIO with mistakes. Both give the same spans."""
    prefixes = {split_tag(tag)[0] for tag in tags if PREFIXED.fullmatch(tag)}
    if prefixes <= {"O"} and set(tags) - {"O"}:
        return "io"
    return "bioes" if prefixes & {"E", "S"} else "bio"


def entities_of(words: Sequence[Offsets], tags: Sequence[str], scheme: Scheme) -> list[Entity]:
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
