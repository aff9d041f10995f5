"""What a sentence is made of, once its cues, mentions and brackets are each one token."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

# The roles of tokens.
WORD: Final = "word"
MENTION: Final = "mention"
BRACKET: Final = "bracket"
CUE: Final = "cue"
IGNORED: Final = "ignored"
STOP: Final = "stop"
END: Final = "end"
COMMA: Final = "comma"
AND: Final = "and"
OR: Final = "or"
SEMICOLON: Final = "semicolon"
COLON: Final = "colon"
DASH: Final = "dash"
THAT: Final = "that"
PAST: Final = "past"
THIRD_PERSON: Final = "third person"
"""A plural noun, or a verb such as `inhibits`."""
# These are named as their lists in cues.toml are. A word in two lists has the later role.
TIME: Final = "times"
ADVERB: Final = "adverbs"
AFFIRMING: Final = "affirming"
DETERMINER: Final = "determiners"
PREPOSITION: Final = "prepositions"
SETTING: Final = "settings"
CIRCUMSTANCE: Final = "circumstances"
PRESUPPOSING: Final = "presupposing"
OBSERVED: Final = "observed"
VERB: Final = "verbs"
AUXILIARY: Final = "auxiliaries"
SUBJECT: Final = "subjects"
LISTED = (
    *(TIME, ADVERB, AFFIRMING, DETERMINER, PREPOSITION, SETTING, CIRCUMSTANCE, PRESUPPOSING),
    *(OBSERVED, VERB, AUXILIARY, SUBJECT),
)
FIXED = {
    COMMA: [","],
    AND: ["and", "&"],
    OR: ["or", "vs", "vs.", "and/or"],
    SEMICOLON: [";"],
    COLON: [":"],
    DASH: ["\u2013", "=", "|"],
    THAT: ["that"],
    END: [".", "!"],
}

SEPARATORS = frozenset({COMMA, AND, OR})
PREPOSITIONS = frozenset({PREPOSITION, SETTING, CIRCUMSTANCE})
FINITE = frozenset({AUXILIARY, VERB})
VERBS = FINITE | {PAST, OBSERVED}
CLAUSE_ENDS = frozenset({STOP, END, SEMICOLON})
ITEM_ENDS = CLAUSE_ENDS | SEPARATORS
_CLOSING = ITEM_ENDS | PREPOSITIONS | {DASH, TIME, BRACKET}

MASK = "\ue000"
"""Stands for a mention, so that no word in its name is a cue."""
# `w/o` and `no. 5` are no `w`, `o` or `no`, and the `-free` of `pain-free` is no `free`.
_WORDS = re.compile(
    rf"\s*+([a-z]{{3,}}+(?!\w)|-ve\b|\b[a-z]/(?:[a-z]|hx)?(?![a-z])|\bno\.(?=\d)|\bvs\.|'s\b|\d+[.,:]\d+"
    rf"|(?:(?<=[\w{MASK}])-)?[^\W_]+|\S)"
)
_NUMBERING = re.compile(r"\bno\.\s+(?=\d)", re.IGNORECASE)
_SPELLINGS = [
    *[("\u2019", "'"), ("\u2010", "-"), ("\u2011", "-"), ("\u2212", "-"), ("\u2014", "\u2013")],
    *[("\xad", ""), ("\u200b", ""), ("--", "\u2013")],
    *[("cannot", "can not"), ("can't", "can not"), ("won't", "will not"), ("n't", " not")],
]


@dataclass(slots=True)
class Token:
    role: str
    text: str = ""
    lists: frozenset[str] = frozenset()
    """The names of the word lists that hold its first word."""
    attribute: str = ""
    """What a cue gives."""
    before: bool = False
    """Whether a cue can stand before its mentions."""
    after: bool = False
    label: str = ""
    """A mention's."""
    found: set[str] | None = None
    """The attributes that a mention has been given; None for any other token."""
    inner: Sequence["Token"] = ()
    """What a bracket holds."""

    def mark(self, attribute: str) -> None:
        """Gives the attribute to a mention, or to all those in a bracket."""
        if self.found is not None:
            self.found.add(attribute)
        for token in self.inner:
            token.mark(attribute)


EDGE = Token(END)
"""Stands at both ends of a sentence, so that every other token has two neighbours."""


def closes(token: Token) -> bool:
    """Whether the token shows that the verb or adjective before it has no object."""
    return token.role in _CLOSING


def normalised(text: str) -> str:
    text = text.lower()
    for spelling, usual in _SPELLINGS:
        if spelling in text:
            text = text.replace(spelling, usual)
    return text


def chunks_of(text: str) -> list[str]:
    """What stands between spaces. Chunks repeat, so their words can be remembered."""
    return (_NUMBERING.sub("no.", text) if ". " in text else text).split()


def words_in(chunk: str) -> list[str]:
    if chunk.isalpha() and "cannot" not in (word := chunk.lower()):
        return [word]
    words = _WORDS.findall(normalised(chunk))
    return ["\u2013"] if words == ["-"] else words
