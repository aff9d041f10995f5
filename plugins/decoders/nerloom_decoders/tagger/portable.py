"""Spans to tags and back: the half without torch of the decoders that give each word one tag."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nerloom.api import (
    Arrays,
    Features,
    Portable,
    Sentence,
    Setup,
    Span,
    spans_to_tags,
    split_tag,
    without_overlaps,
)
from nerloom_decoders import TaggerOptions


class Tags(Portable):
    """Numbers the tags of a scheme, and turns spans into tags and back."""

    def __init__(self, options: TaggerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        prefixes = "BI" if options.scheme == "bio" else "BIES"
        self.tags = ["O", *(f"{prefix}-{label}" for label in setup.labels for prefix in prefixes)]
        self.tag_ids = {tag: index for index, tag in enumerate(self.tags)}
        parts = list(map(split_tag, self.tags))
        self.continues = np.array(
            [[a in "BI" and b in "IE" and x == y for b, y in parts] for a, x in parts]
        )
        """[T, T]: whether the second tag goes on with a mention that the first is in."""

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        return without_overlaps(spans)

    def prepare(self, sentence: Sentence) -> Features:
        """A sentence without gold mentions, as any is when tagging, needs only its length."""
        features: dict[str, Any] = {"length": len(sentence.words)}
        if sentence.spans:
            names = spans_to_tags(sentence.spans, len(sentence.words), self.options.scheme)
            features["tags"] = np.array([self.tag_ids[name] for name in names])
        if sentence.unannotated:
            features["unknown"] = [tag[2:] in sentence.unannotated for tag in self.tags]
        return features

    def collate(self, batch: Sequence[Features]) -> Arrays:
        """Adds `possible` [B, W, T], the tags that each word may have, if any has a choice."""
        rows: Sequence[Any] = batch
        tags = np.zeros((len(rows), max(row["length"] for row in rows)), np.int64)
        for place, row in enumerate(rows):
            if "tags" in row:
                tags[place, : row["length"]] = row["tags"]
        if not any("unknown" in features for features in batch):
            return {"tags": tags}
        unknown = np.array([row.get("unknown", [False] * len(self.tags)) for row in batch])
        given = tags[..., None] == np.arange(len(self.tags))
        return {"tags": tags, "possible": given | (given[..., :1] & unknown[:, None])}

    def spans(
        self,
        paths: NDArray[Any],
        opening: NDArray[Any],
        going_on: NDArray[Any],
        closing: Any,
        firsts: NDArray[np.int64] | None = None,
    ) -> list[list[Span]]:
        """The mentions that conlleval would find in tags [B, W], which are 0 on padding.

        A mention's score is `opening` at its first word, times `going_on` at each other word,
        times `closing` at its last. If sentences share rows, `firsts` has the place of each one's
        first word among the B x W.
        """
        inside = np.zeros((len(paths), paths.shape[1] + 1), bool)
        inside[:, 1:-1] = self.continues[paths[:, :-1], paths[:, 1:]]
        rows, starts = ((paths > 0) & ~inside[:, :-1]).nonzero()
        _, lasts = ((paths > 0) & ~inside[:, 1:]).nonzero()
        factors = np.where(inside[:, :-1], going_on, np.where(paths > 0, opening, 1))
        factors[rows, lasts] *= np.broadcast_to(closing, paths.shape)[rows, lasts]
        places = rows * paths.shape[1] + starts
        scores = np.multiply.reduceat(factors.ravel(), places).clip(0, 1)
        firsts = np.arange(len(paths)) * paths.shape[1] if firsts is None else firsts
        owners = firsts.searchsorted(places, "right") - 1
        columns = owners, places - firsts[owners], lasts + 1 - starts, paths[rows, starts], scores
        found: list[list[Span]] = [[] for _ in firsts]
        for owner, start, size, tag, score in zip(*(c.tolist() for c in columns), strict=True):
            found[owner].append(Span(start, start + size, self.tags[tag][2:], score))
        return found
