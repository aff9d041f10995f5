"""The qualifier: finds each sentence's cues, and gives their attributes to mentions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nerloom.api import Document, Qualifier, Sentence, Setup
from nerloom_qualifiers import ContextOptions, Cues, relatives, scopes, sentences, subjects
from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.headings import LONGEST_HEADING, Headings
from nerloom_qualifiers.items import has_mention
from nerloom_qualifiers.lexicon import ATTRIBUTES, Lexicon, read_cues
from nerloom_qualifiers.tokens import Token


class Context(Qualifier):
    added_attributes = ATTRIBUTES

    @classmethod
    def check(cls, options: ContextOptions) -> None:
        options.check_paths()

    @classmethod
    def fit(cls, options: ContextOptions, sentences: Sequence[Sentence]) -> dict[str, Any]:
        """The file's cues are saved with the model, which then needs no file."""
        return {"file": read_cues(options.file).model_dump(exclude_defaults=True)}

    @classmethod
    def refit(cls, options: ContextOptions, fitted: Any, sentences: Sequence[Sentence]) -> Any:
        return fitted

    def __init__(self, options: ContextOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        fitted = setup.fitted or self.fit(options, ())
        if "file" in setup.overridden:
            fitted.update(self.fit(options, ()))
        self.lexicon = Lexicon([Cues.model_validate(fitted["file"]), options])

    def qualify(self, document: Document) -> Document:
        if not document.entities or not (found := self._attributes(document)):
            return document
        entities = list(document.entities)
        for number, names in found.items():
            values = {name: True for name in ATTRIBUTES if name in names}
            entities[number] = entities[number].with_attributes(**values)
        return replace(document, entities=entities)

    def _attributes(self, document: Document) -> dict[int, set[str]]:
        """By the number of the entity."""
        text, headings = document.text, Headings(document.text)
        places = sentences.places_of(document)
        found: dict[int, set[str]] = defaultdict(set)
        first = 0
        for start, end in sentences.sentences_of(document):
            last = bisect_left(places, (end,), first)
            inside, first = places[first:last], last
            may_matter = inside or end - start <= LONGEST_HEADING or text[end - 1] == ":"
            if headings.open or (may_matter and self.lexicon.may_hold_cue(text[start:end])):
                tokens, owners = sentences.read(self.lexicon, document, start, end, inside)
                headings.apply(tokens, start, end)
                headings.note(tokens, _follow_cues(tokens), start, end)
                for number, token in owners:
                    if token.found:
                        found[number] |= token.found
        return found


def _follow_cues(tokens: list[Token]) -> set[str]:
    """Marks the scope of each cue. Returns the attributes that go on in the lines below."""
    going_on = set()
    for place, token in enumerate(tokens):
        if token.attribute:
            if _follow(tokens, place):
                going_on.add(token.attribute)
        elif token.inner and any(word.attribute for word in token.inner):
            inner, previous = list(token.inner), tokens[place - 1]
            if previous.role is t.MENTION and not has_mention(inner):  # "pneumonia (ruled out)"
                inner = [t.EDGE, previous, Token(t.DASH), *inner[1:]]
            _follow_cues(inner)
    return going_on


def _follow(tokens: list[Token], place: int) -> bool:
    cue = tokens[place]
    if relatives.is_relative(cue):
        return relatives.mark(tokens, place)
    previous, following = tokens[place - 1], tokens[place + 1]
    if cue.text == "could" and following.attribute == "negated":
        return False  # "could not walk" leaves no doubt
    is_result = "results" in cue.lists and not cue.before
    if is_result and previous.role in t.ITEM_ENDS and following.role is t.MENTION:
        following.mark(cue.attribute)
        return False
    if cue.after and subjects.looks_back(tokens, place):
        subjects.backward(tokens, place)
        return False
    return cue.before and scopes.forward(tokens, place)
