"""From a document to the tokens of its sentences and lines."""

import re
from collections.abc import Iterator, Sequence

from nerloom.api import Document, Entity, Offsets
from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.lexicon import Lexicon
from nerloom_qualifiers.tokens import Token

BULLET = re.compile(
    r"(?:[-*\u2013\u2022\u2023\u25aa\u25cf\u25e6\xb7]|\(?(?:\d{1,2}|[a-z])[.)]\s)\s*"
)
# Whatever the segmenter made of it, a line that begins so is no wrapped prose.
_NEW_LINE = re.compile(rf"[\r\n]\s*(?={BULLET.pattern}|[A-Z][a-z]|[\w /]{{1,40}}:)")
_DANGLING = re.compile(
    r"(?:,|\b(?:of|for|or|and|nor|any|the|to|not|without|was|were|is|are))$", re.I
)
_ABBREVIATIONS = tuple(
    case(word) for word in ("neg.", "vs.", "poss.", "prob.") for case in (str, str.title, str.upper)
)
_BRACKETS = frozenset("()[]")
_LONGEST_ANSWER = len("not present.")

Place = tuple[int, int, int]
"""A range of characters, and the number of the entity that has it."""


def places_of(document: Document) -> list[Place]:
    places: list[Place] = []
    for number, entity in enumerate(document.entities):
        if entity.fragments:
            places += [(start, end, number) for start, end in entity.fragments]
        else:
            places.append((entity.start, entity.end, number))
    return sorted(places)


def sentences_of(document: Document) -> list[Offsets]:
    """The segmenter's sentences, cut at the lines of a note and joined where a cue was cut off."""
    text = document.text
    joined: list[Offsets] = []
    for words in filter(None, document.words or ()):
        whole = words[0][0], words[-1][1]
        sentence = text[whole[0] : whole[1]]
        lines = _lines(text, *whole) if "\n" in sentence or "\r" in sentence else (whole,)
        for start, end in lines:
            if joined and _runs_on(text, joined[-1][1], start, end):
                joined[-1] = joined[-1][0], end
            else:
                joined.append((start, end))
    return joined


def _lines(text: str, start: int, end: int) -> Iterator[Offsets]:
    for gap in _NEW_LINE.finditer(text, start, end):
        yield start, start + len(text[start : gap.start()].rstrip())
        start = gap.end()
    yield start, end


def _runs_on(text: str, last: int, start: int, end: int) -> bool:
    """Whether the sentence that ends at `last` goes on in the one from `start` to `end`."""
    if text[last - 1] == ".":
        return text.endswith(_ABBREVIATIONS, 0, last) and "\n" not in text[last:start]
    if text[last - 1] == "?":
        leads = last == start or not text[last - 2 : last - 1].strip()
        return (leads and "\n" not in text[last:start]) or end - start <= _LONGEST_ANSWER
    is_wrapped = text.count("\n", last, start) < 2 and not BULLET.match(text, start)
    return is_wrapped and bool(_DANGLING.search(text, max(last - 8, 0), last))


def read(
    lexicon: Lexicon, document: Document, start: int, end: int, places: Sequence[Place]
) -> tuple[list[Token], list[tuple[int, Token]]]:
    """The tokens of a sentence, and the token of each entity in it."""
    text = document.text
    if (bullet := BULLET.match(text, start, end)) and not (places and places[0][0] < bullet.end()):
        start = bullet.end()
    pieces: list[str] = []
    mentions: list[Token] = []
    owners = []
    done = start
    for first, last, number in places:
        entity = document.entities[number]
        if first >= done or not mentions:  # mentions that overlap share a token
            if entity.text.lower() in lexicon.plain_words and _is_plain(text, entity, start, end):
                continue
            pieces.append(text[done:first])
            mentions.append(Token(t.MENTION, label=entity.label, found=set()))
        owners.append((number, mentions[-1]))
        done = max(done, last)
    pieces.append(text[done:end])
    masked = t.MASK.join(pieces)
    if masked.count(t.MASK) > len(mentions):
        masked = t.MASK.join([piece.replace(t.MASK, " ") for piece in pieces])
    if "NO" in masked and "nitric" in text.lower() and not masked.isupper():
        masked = re.sub(r"\bNO\b", "gas", masked)
    return _tokens(lexicon, lexicon.words_of(masked), mentions), owners


def _is_plain(text: str, entity: Entity, start: int, end: int) -> bool:
    """A model may tag `patient` as a species, or the `NO` of `NO FEVER` as a chemical."""
    is_symbol = entity.text.isupper() and not text[start:end].isupper()
    return not is_symbol or text[entity.end : entity.end + 1] == ":"


def _tokens(lexicon: Lexicon, words: Sequence[str], mentions: list[Token]) -> list[Token]:
    tokens = list(map(lexicon.token, words))
    place = -1
    for mention in mentions:
        place = words.index(t.MASK, place + 1)
        tokens[place] = mention
    for start, end, token in reversed(list(lexicon.phrases_in(words))):
        tokens[start:end] = [token]
    tokens = [t.EDGE, *tokens, t.EDGE]
    return _bracketed(tokens) if "(" in words or "[" in words else tokens


def _bracketed(tokens: list[Token]) -> list[Token]:
    """Each outermost bracket becomes one token."""
    outer: list[Token] = []
    current, depth = outer, 0
    for token in tokens[:-1]:
        if token.text not in _BRACKETS:
            current.append(token)
        elif token.text in "([":
            depth += 1
            if depth == 1:
                current = [t.EDGE]
                outer.append(Token(t.BRACKET, inner=current))
        elif depth:
            depth -= 1
            if not depth:
                current.append(t.EDGE)
                current = outer
        else:
            current.append(token)
    if depth:
        current.append(t.EDGE)
    return [*outer, t.EDGE]
