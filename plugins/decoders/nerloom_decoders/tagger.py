"""What the decoders that give each word one tag have in common."""

from collections.abc import Sequence

from torch import Tensor, nn

from nerloom.api import (
    Decoder,
    Features,
    Inputs,
    Sentence,
    Setup,
    Span,
    spans_to_tags,
    tags_to_spans,
    without_overlaps,
)
from nerloom_decoders import TaggerOptions


class Tagger(Decoder):
    def __init__(self, options: TaggerOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        prefixes = "BI" if options.scheme == "bio" else "BIES"
        self.tags = ["O", *(f"{prefix}-{label}" for label in setup.labels for prefix in prefixes)]
        self.tag_ids = {tag: index for index, tag in enumerate(self.tags)}
        self.dropout = nn.Dropout(options.dropout)
        self.linear = nn.Linear(setup.width, len(self.tags))

    def expressible(self, spans: Sequence[Span]) -> Sequence[Span]:
        return without_overlaps(spans)

    def prepare(self, sentence: Sentence) -> Features:
        tags = spans_to_tags(sentence.spans, len(sentence.words), self.options.scheme)
        unknown = [tag[2:] in sentence.unannotated for tag in self.tags]
        return {"tags": [self.tag_ids[tag] for tag in tags], "unknown": unknown}

    def collate(self, batch: Sequence[Features]) -> Inputs:
        """Adds `possible` [B, W, T], the tags that each word may have, if any has a choice."""
        inputs = super().collate(batch)
        tags, unknown = inputs["tags"], inputs["unknown"]
        if not unknown.any():
            return {"tags": tags}
        given = nn.functional.one_hot(tags, len(self.tags)).bool()
        return {"tags": tags, "possible": given | (given[..., :1] & unknown.unsqueeze(1))}

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """[B, W, D] -> a score for each tag, [B, W, T], in fp32 whatever the precision before"""
        return self.linear(self.dropout(states)).float()

    def spans(self, path: Sequence[int]) -> list[Span]:
        return tags_to_spans([self.tags[tag] for tag in path])
