"""Changed copies of training sentences, for names and styles that the data has too few of."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from nerloom.documents.sentence import Sentence, Span
from nerloom.training.swapping import Names, swapped

BULLETS = ("-", "*", "\u2022")
LONGEST_PHRASE = 6
LONGEST_LIST = 4
# Terminologies capitalise names that running text does not.
LOWERED = 0.8


@dataclass(frozen=True)
class Augmenter:
    """Each method copies a sentence that has mentions, none of which overlap."""

    mentions: Names
    """The distinct mentions of each label in the training data."""
    terms: Mapping[str, Sequence[str]]
    """The names that the model's terminology has for each label."""
    split: Callable[[str], Sequence[str]]
    """Gives a name's words."""
    rng: random.Random

    def copy(self, sentence: Sentence, kind: str) -> Sentence:
        kinds: dict[str, Callable[[Sentence], Sentence]] = {
            "mentions": partial(swapped, name_for=self._mention),
            "terms": partial(swapped, name_for=self._term),
            "capitals": partial(_recased, case=str.upper),
            "title_case": partial(_recased, case=_capitalised),
            "notes": self._note,
        }
        return replace(kinds[kind](sentence), offsets=(), parse=None, tree=None)

    def _mention(self, label: str) -> Sequence[str]:
        return self.rng.choice(self.mentions[label])

    def _term(self, label: str) -> Sequence[str]:
        if not self.terms.get(label):
            return self._mention(label)
        words = self.split(self.rng.choice(self.terms[label]))
        if self.rng.random() < LOWERED:
            words = [word.lower() if word[1:].islower() else word for word in words]
        return words or self._mention(label)

    def _note(self, sentence: Sentence) -> Sentence:
        """A list of names, or a phrase, which shows that a short line need not be a name."""
        bullet = [self.rng.choice(BULLETS)] if self.rng.random() < 0.25 else []
        note = self.rng.choice([self._list, self._phrase])(sentence)
        first, *others = note.words
        first = _capitalised(first) if self.rng.random() < 0.5 else first
        spans = [span.shifted(len(bullet)) for span in note.spans]
        return replace(note, words=[*bullet, first, *others], spans=spans)

    def _list(self, sentence: Sentence) -> Sentence:
        words: list[str] = []
        spans, separator = [], self.rng.choice(",,;")
        size = self.rng.choice([1, self.rng.randint(1, LONGEST_LIST)])
        for span in self.rng.choices(sentence.spans, k=size):
            own = sentence.words[span.start : span.end]
            name = self.rng.choice([own, self._mention(span.label), self._term(span.label)])
            spans.append(Span(len(words), len(words) + len(name), span.label))
            words += [*name, separator]
        return replace(sentence, words=words[:-1], spans=spans)

    def _phrase(self, sentence: Sentence) -> Sentence:
        start = self.rng.randrange(len(sentence.words))
        end = start + self.rng.randint(1, LONGEST_PHRASE)
        spans = [span for span in sentence.spans if span.start < end and start < span.end]
        if spans:
            start, end = min(start, spans[0].start), max(end, spans[-1].end)
        spans = [span.shifted(-start) for span in spans]
        return replace(sentence, words=sentence.words[start:end], spans=spans)


def _recased(sentence: Sentence, case: Callable[[str], str]) -> Sentence:
    return replace(sentence, words=list(map(case, sentence.words)))


def _capitalised(word: str) -> str:
    """`mRNA` and `p53` stay as they are."""
    return word.capitalize() if word.isalpha() and word.islower() else word
