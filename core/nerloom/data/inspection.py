"""What is in some files, and what is wrong with them."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from nerloom.contracts.parts import Segmenter
from nerloom.data.segmenting import segment
from nerloom.documents import alignment
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity

# Short sentences, such as headings, recur in any two texts.
MIN_SHARED_WORDS = 8

_REASONS = {
    alignment.MISPLACED: "misplaced",
    alignment.MID_WORD: "mid_word",
    alignment.CROSSING: "across_sentences",
}
_COUNTS = (
    "documents", "sentences", "words", "entities", "nested", "discontinuous", *_REASONS.values(),
    "trimmed", "duplicate_entities", "duplicate_texts", "duplicate_ids",
)  # fmt: skip


@dataclass
class Tally:
    counts: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(_COUNTS, 0)))
    labels: Counter[str] = field(default_factory=Counter)
    lengths: dict[str, Counter[int]] = field(
        default_factory=lambda: {
            name: Counter() for name in ("document_characters", "sentence_words", "entity_words")
        }
    )
    ids: Counter[str] = field(default_factory=Counter)
    texts: Counter[bytes] = field(default_factory=Counter)
    sentences: Counter[bytes] = field(default_factory=Counter)

    def add(self, document: Document, segmenter: Segmenter) -> None:
        text, entities = document.text, document.entities
        sentences = document.words or segment(segmenter, document)
        placed = alignment.align(document, sentences)
        digest = _digest(text)
        self.counts.update(
            documents=1,
            sentences=len(sentences),
            words=sum(map(len, sentences)),
            entities=len(entities),
            nested=len(nested(entities)),
            discontinuous=sum(bool(entity.fragments) for entity in entities),
            trimmed=sum(alignment.trimmed(e, text) is not e for e in entities),
            duplicate_entities=len(entities) - len({(e.ranges, e.label) for e in entities}),
            duplicate_texts=int(digest in self.texts),
            duplicate_ids=int(document.id in self.ids),
        )
        self.counts.update(_REASONS[why] for why, _ in placed.left_out if why in _REASONS)
        self.labels.update(entity.label for entity in entities)
        self.lengths["document_characters"][len(text)] += 1
        self.lengths["sentence_words"].update(map(len, sentences))
        self.lengths["entity_words"].update(s.end - s.start for row in placed.spans for s in row)
        self.ids[document.id] += 1
        self.texts[digest] += 1
        self.sentences.update(
            _digest(text[words[0][0] : words[-1][1]])
            for words in sentences
            if len(words) >= MIN_SHARED_WORDS
        )


def inspect(
    parts: Mapping[str, Iterable[Document]], segmenter: Segmenter, problems: list[str]
) -> dict[str, Any]:
    """The report on some files or splits. Reading them may add to `problems`."""
    tallies = {name: Tally() for name in parts}
    for name, documents in parts.items():
        for document in documents:
            tallies[name].add(document, segmenter)
        problems += [
            f"{name}: {times} documents have the id {repeated!r}."
            for repeated, times in tallies[name].ids.items()
            if times > 1
        ]
    overlap = [
        {
            "of": later,
            "in": earlier,
            "documents": _shared(tallies[later].texts, tallies[earlier].texts),
            "sentences": _shared(tallies[later].sentences, tallies[earlier].sentences),
        }
        for earlier, later in combinations(tallies, 2)
    ]
    by_part = {name: _summary([tally]) for name, tally in tallies.items()}
    whole = _summary(list(tallies.values()))
    return whole | {"parts": by_part, "overlap": overlap, "problems": problems}


def nested(entities: Sequence[Entity]) -> list[Entity]:
    """The mentions that lie inside a longer one."""
    inner, reach = set(), -1
    for start, end in sorted({(e.start, e.end) for e in entities}, key=lambda r: (r[0], -r[1])):
        if end <= reach:
            inner.add((start, end))
        reach = max(reach, end)
    return [entity for entity in entities if (entity.start, entity.end) in inner]


def _summary(tallies: Sequence[Tally]) -> dict[str, Any]:
    counts = {name: sum(tally.counts[name] for tally in tallies) for name in _COUNTS}
    labels = sum((tally.labels for tally in tallies), Counter[str]())
    lengths = {
        name: _spread(sum((tally.lengths[name] for tally in tallies), Counter[int]()))
        for name in tallies[0].lengths
    }
    return counts | {"labels": dict(labels.most_common()), "lengths": lengths}


def _spread(lengths: Counter[int]) -> dict[str, float]:
    mean = sum(length * times for length, times in lengths.items()) / max(lengths.total(), 1)
    return {"mean": round(mean, 1), "max": max(lengths, default=0)}


def _shared(ours: Counter[bytes], theirs: Counter[bytes]) -> int:
    return sum(times for digest, times in ours.items() if digest in theirs)


def _digest(text: str) -> bytes:
    solid = "".join(text.split()).encode(errors="replace")
    return hashlib.blake2b(solid, digest_size=12).digest()
