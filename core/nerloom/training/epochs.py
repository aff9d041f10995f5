"""What each epoch learns from. It follows from the seed and the epoch alone."""

import heapq
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from nerloom.contracts.parts import Parser, Segmenter
from nerloom.documents.sentence import Sentence
from nerloom.errors import NerloomError, log
from nerloom.model.parsing import with_parses
from nerloom.model.runner import Example, Runner
from nerloom.specs.training import TrainingOptions
from nerloom.training.augmenting import Augmenter
from nerloom.training.swapping import Names, distinct_mentions, has_flat_mentions

# In part of a pass, a sentence with mentions is so many times as likely to be drawn as one without.
MENTIONS_WEIGHT = 10


@dataclass
class Epochs:
    sentences: Sequence[Sentence]
    network: Runner
    segmenter: Segmenter
    parser: Parser | None
    options: TrainingOptions
    taught: Sequence[Sentence] = ()
    """Those that a teacher labelled, which are too many to keep prepared."""
    repeats: int = 1
    """How often an epoch has each of the other sentences, beyond `training.passes`."""
    rehearsed: Sequence[Sentence] = ()
    """Those that a base model labelled, of which each epoch has a share."""
    prepared: dict[int, Example] = field(default_factory=dict)
    """Those of the sentences that have been drawn so far."""

    def examples(self, epoch: int) -> list[Example]:
        rng = random.Random(f"{self.options.seed} {epoch} examples")
        drawn = self._drawn(rng)
        for number in drawn:
            if number not in self.prepared:
                self.prepared[number] = self.network.example(self.sentences[number])
        copies = self._copies([self.sentences[number] for number in drawn], rng)
        fresh = map(self.network.example, [*copies, *self._taught(epoch)])
        return [*(self.prepared[number] for number in drawn), *fresh]

    def sizes(self, first: int) -> list[int]:
        """The number of examples in each epoch, given that of the first."""
        taught = [len(self._taught(epoch)) for epoch in range(1, self.options.epochs + 1)]
        return [first - taught[0] + n for n in taught]

    def _taught(self, epoch: int) -> Sequence[Sentence]:
        order, options = self._taught_order, self.options
        size = math.ceil(len(order) / math.ceil(options.teacher_epochs * options.epochs))
        return [
            *order[(epoch - 1) * size : epoch * size],
            *self.rehearsed[epoch - 1 :: options.epochs],
        ]

    @cached_property
    def _taught_order(self) -> list[Sentence]:
        rng = random.Random(f"{self.options.seed} teacher")
        return rng.sample(self.taught, len(self.taught)) * self.options.teacher_passes

    def _drawn(self, rng: random.Random) -> list[int]:
        """The numbers of the epoch's sentences, in order."""

        def priority(number: int) -> float:
            weight = MENTIONS_WEIGHT if self.sentences[number].spans else 1
            return rng.expovariate(weight)

        corpora: dict[str, list[int]] = {}
        for number, sentence in enumerate(self.sentences):
            corpora.setdefault(sentence.corpus, []).append(number)
        drawn = []
        for corpus, numbers in corpora.items():
            size = round(self.repeats * self.options.passes.get(corpus, 1) * len(numbers))
            whole, rest = divmod(size, len(numbers))
            drawn += numbers * whole + heapq.nsmallest(rest, numbers, key=priority)
        if not drawn:
            raise NerloomError("training.passes leaves no sentence to train on.")
        return sorted(drawn)

    def _copies(self, sentences: Sequence[Sentence], rng: random.Random) -> Sequence[Sentence]:
        if not any(self.options.augment.values()):
            return []
        originals = list(filter(has_flat_mentions, sentences))
        if not originals:
            raise NerloomError("training.augment needs sentences whose mentions do not overlap.")
        augmenter = Augmenter(self._mentions, self._terms, self._words_of, rng)
        copies = []
        for kind, share in sorted(self.options.augment.items()):
            whole, rest = divmod(round(share * len(sentences)), len(originals))
            chosen = originals * whole + rng.sample(originals, rest)
            copies += [augmenter.copy(sentence, kind) for sentence in chosen]
        return with_parses(copies, self.parser, cache=True)

    @cached_property
    def _mentions(self) -> Names:
        return distinct_mentions(self.sentences)

    @cached_property
    def _terms(self) -> dict[str, list[str]]:
        if not self.options.augment.get("terms"):
            return {}
        known = [stage.known_names() for stage in self.network.stages]
        terms = {
            label: [name for names in known for name in names.get(label, ())]
            for label in self._mentions
        }
        if not any(terms.values()):
            labels = ", ".join(sorted(terms))
            lack = f"training.augment.terms: the model knows no names for {labels}"
            if not any(known):
                raise NerloomError(f"{lack}. Add the `terms` mixer, or set the share to 0.")
            # A built-in spec or an --init may bring the setting to labels of any kind.
            log.warning(f"{lack}, so other mentions are swapped in. See the mixer's `sources`.")
        return terms

    def _words_of(self, name: str) -> list[str]:
        return [name[start:end] for words in self.segmenter.segment(name) for start, end in words]
