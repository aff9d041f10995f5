"""The names of one label in one document, each read in the light of the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import log

from nerloom.api import Entity
from nerloom_terminology.dictionary.abbreviations import glosses, may_abbreviate, spelt_out
from nerloom_terminology.dictionary.lexicon import Lexicon, Meanings
from nerloom_terminology.dictionary.likeness import SHORT
from nerloom_terminology.dictionary.weighing import Answer, Candidate, Ids, best

# A name with this chance lends its id to what may be its abbreviations.
SURE = 0.8
# A name with this chance needs no help from the document, unless it is short.
CERTAIN = 0.95
# A short form is compared with so many names, so that a whole book takes linear time.
MOST_COMPARED = 200


class Reading:
    """Gives each name its candidates: its own, and those that the document's other names lend."""

    def __init__(
        self, lexicon: Lexicon, text: str, mentions: Sequence[Entity], long_forms: dict[str, str]
    ) -> None:
        self.lexicon = lexicon
        self.names = dict.fromkeys([mention.text for mention in mentions]).keys()
        self._long_forms = long_forms
        self._weighed = lexicon.weights.weighed
        self._own = {name: self._as_defined(name) for name in self.names}
        self._sure: dict[str, Ids] = {}
        self._present: dict[Ids, float] = defaultdict(float)
        for name, (_, (ids, score)) in self._own.items():
            self._present[ids] += score
            if score >= SURE:
                self._sure[name] = ids
        self._glosses = defaultdict(list)
        for first, second in dict.fromkeys(glosses(text, mentions)):
            if long_forms.get(second) != first:
                self._glosses[first].append(second)
                self._glosses[second].append(first)

    def answer(self, name: str) -> Answer:
        """The likeliest ids of one of the names."""
        alone = self._own[name].answer
        is_whole = len(name) > SHORT or name in self._long_forms
        return alone if alone.score >= CERTAIN and is_whole else best(self.candidates(name))

    def candidates(self, name: str) -> Iterator[Candidate]:
        """All that may be said for one of the names."""
        candidates, (ids, score) = self._own[name]
        for candidate in candidates:
            by_others = self._present.get(candidate.ids, 0) - (score if candidate.ids == ids else 0)
            if by_others > 0:
                yield self._weighed(candidate, {"in the document": min(by_others, 1)})
            else:
                yield candidate
        yield from self._lent(name)

    def _as_defined(self, name: str) -> Meanings:
        whole = spelt_out(name, self._long_forms)
        if whole == name:
            return self.lexicon.meanings(name)
        doubt = {"defined otherwise" if name in self._long_forms else "holds an abbreviation": 1}
        as_short = [self._weighed(candidate, doubt) for candidate in self.lexicon.exact(name)]
        candidates = [*self.lexicon.meanings(whole).candidates, *as_short]
        return Meanings(candidates, best(candidates))

    def _lent(self, name: str) -> Iterator[Candidate]:
        is_short = len(name) <= SHORT
        for other in self._glosses.get(name, ()):
            ids, score = self._own[other].answer
            if ids:
                evidence = {"gloss": 1, "gloss: chance": log(score), "gloss: short": is_short}
                yield self._weighed(Candidate(ids), evidence)
        if name not in self._long_forms and (is_short or name not in self._sure):
            others = islice(self._sure.items(), MOST_COMPARED)
            for ids in dict.fromkeys(ids for other, ids in others if may_abbreviate(name, other)):
                evidence = {"initials": 1, "initials: capitals": name.isupper()}
                yield self._weighed(Candidate(ids), evidence)
