"""The items of a list, and how to tell one from a clause."""

from itertools import pairwise

from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.tokens import Token

_OPENING = frozenset({t.AFFIRMING, t.DETERMINER, t.OBSERVED})
_STATING = frozenset({t.PAST, t.COLON, t.CUE})


def item_at(tokens: list[Token], start: int) -> list[Token]:
    """The tokens up to the next comma, conjunction or end of a clause."""
    end = start
    while tokens[end].role not in t.ITEM_ENDS:
        end += 1
    return tokens[start:end]


def is_finite(token: Token, following: Token) -> bool:
    """A word that is not listed as a verb shows itself one by its ending and its object."""
    if token.role is t.THIRD_PERSON:
        return following.role is t.MENTION or following.role is t.DETERMINER
    if token.role is t.PAST:
        return following.role is t.DETERMINER
    if "befalling" in token.lists:
        return not t.closes(following)
    return token.role in t.FINITE or "modals" in token.lists


def has_verb(item: list[Token]) -> bool:
    """Whether it has a finite verb, other than in a relative clause."""
    for token, following in pairwise([*item, t.EDGE]):
        if token.role is t.THAT:
            return False
        if token.role is not t.WORD and is_finite(token, following):
            return True
    return False


def says_more(item: list[Token]) -> bool:
    """Whether an item without a finite verb still states something: "cough improving"."""
    if item and (item[0].role in _OPENING or item[-1].role is t.AFFIRMING):
        return True
    if len(item) == 2 and item[0].role is t.PAST and item[1].role is t.WORD:
        return False  # "blurred vision"
    return any(token.role in _STATING or "states" in token.lists for token in item)


def has_mention(tokens: list[Token]) -> bool:
    return any(token.role is t.MENTION for token in tokens)
