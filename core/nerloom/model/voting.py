"""The step that finds an ensemble's mentions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from nerloom.contracts.parts import PipelineStep
from nerloom.documents.document import Document, unsegmented
from nerloom.documents.entity import Entity, Offsets
from nerloom.model import pipeline

# Under a half, as members that agree on a mention may still differ on its edges.
LEAST_MEAN_SCORE = 1 / 3

Votes = dict[int, Entity]
"""A mention as each member that found it gave it."""


@dataclass
class Voting(PipelineStep):
    """A mention's score is the mean over the members that know its label, with 0 for a miss."""

    members: Sequence[pipeline.Steps]
    """The steps of each, up to its network."""

    def __post_init__(self) -> None:
        labels = [label for steps in self.members for label in pipeline.labels_of(steps)]
        self.added_labels = sorted(set(labels))
        self.voters = {label: labels.count(label) for label in labels}

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        blank = list(map(unsegmented, documents))  # members may split words differently
        answers = zip(*(pipeline.run(steps, blank) for steps in self.members), strict=True)
        return [
            replace(d, entities=self._voted(a)) for d, a in zip(documents, answers, strict=True)
        ]

    def _voted(self, answers: Sequence[Document]) -> list[Entity]:
        """The best first. Two may overlap only if one member found both."""
        mentions: dict[tuple[tuple[Offsets, ...], str], Votes] = defaultdict(dict)
        for member, answer in enumerate(answers):
            for entity in answer.entities:
                mentions[entity.ranges, entity.label][member] = entity
        kept, taken = [], defaultdict[int, list[Votes]](list)
        for votes in sorted(mentions.values(), key=self._score, reverse=True):
            entity, score = next(iter(votes.values())), self._score(votes)
            places = [place for start, end in entity.ranges for place in range(start, end)]
            rivals = (rival for place in places for rival in taken.get(place, ()))
            if score >= LEAST_MEAN_SCORE and all(votes.keys() & rival for rival in rivals):
                kept.append(replace(entity, score=score))
                for place in places:
                    taken[place].append(votes)
        return sorted(kept, key=lambda entity: (entity.start, entity.end))

    def _score(self, votes: Votes) -> float:
        entities = list(votes.values())
        return sum(entity.score or 0 for entity in entities) / self.voters[entities[0].label]
