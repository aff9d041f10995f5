"""MeSH has concepts for diseases that a drug caused. They need the document to blame one."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from operator import attrgetter

from nerloom.api import Entity
from nerloom_terminology.dictionary.lexicon import SCORES, Concepts, Lexicon, rescored

_INDUCED = re.compile(r"\)?[-\u2010\u2011 ](?:induced|associated|related) (?:[\w-]+ )?")
_INDUCED_BY = re.compile(r" (?:induced by|caused by|due to|associated with) ")
_BLAMING = re.compile(r"(?i)drug|toxi|adverse|side.effect|overdose")
FARTHEST = 40


class Causes:
    """The diseases that a document names as a chemical's effect: "isoniazid-induced hepatitis"."""

    def __init__(self, lexicon: Lexicon, text: str, entities: Sequence[Entity]) -> None:
        self.lexicon = lexicon
        self.text = text
        self.entities = entities

    def settled(self, name: str, found: Concepts) -> Concepts:
        """A name's concepts, given those that it has without regard to its cause."""
        induced = self.lexicon.induced(name)
        if not induced and len(found) == 1 and found[0].match == "near":
            induced = self.lexicon.induced(found[0].name)
        if induced and induced[0].id in self._induced:
            return rescored(induced, SCORES["near"], "near")
        is_habit = found and found[0].match == "learned" and "Induced" in (found[0].name or "")
        if is_habit and not (self._effects or _BLAMING.search(self.text)):
            return self.lexicon.broader(name)
        return found

    @cached_property
    def _induced(self) -> set[str]:
        return {concept.id for name in self._effects for concept in self.lexicon.induced(name)}

    @cached_property
    def _effects(self) -> set[str]:
        label = self.lexicon.names.label
        both = sorted(
            (e for e in self.entities if e.label in (label, "Chemical")), key=attrgetter("start")
        )
        effects = set()
        for first, second in pairwise(both):
            if first.label != second.label and second.start - first.end <= FARTHEST:
                between, effect = (
                    (_INDUCED_BY, first) if first.label == label else (_INDUCED, second)
                )
                if between.fullmatch(self.text, first.end, second.start):
                    effects.add(effect.text)
        return effects
