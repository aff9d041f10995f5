"""What a sentence says of a relative, who may also be only an informant or a visitor."""

from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.scopes import Scope
from nerloom_qualifiers.subjects import mark_subject
from nerloom_qualifiers.tokens import Token

_BEFORE_GENE_FAMILY = (t.WORD, t.MENTION, t.BRACKET, t.PAST)


def is_relative(cue: Token) -> bool:
    return cue.attribute == "family" and cue.before and cue.after


def mark(tokens: list[Token], place: int) -> bool:
    """Marks the mentions of the relative at `place`. Returns True if the relative is a heading."""
    start = place
    while tokens[start - 1].role is t.DETERMINER or "describing" in tokens[start - 1].lists:
        start -= 1
    previous, following = tokens[start - 1], tokens[place + 1]
    if tokens[place].text.startswith("family") and previous.role in _BEFORE_GENE_FAMILY:
        return False
    if following.text in ("with", "w/", "who"):  # "has a sister with lupus"
        Scope(tokens, "family", awaits_verb=following.text == "who").walk(place + 2)
    elif previous.text == "whose":
        Scope(tokens, "family", awaits_verb=True).walk(place + 1)
    elif previous.text == "in" or (previous.role in (t.DASH, t.COLON) and t.closes(following)):
        mark_subject(tokens, start - 1, "family", is_field=previous.text != "in")
    elif previous.role not in t.PREPOSITIONS:
        if following.role is t.COLON and tokens[place + 2] is t.EDGE:
            return True
        verb = place + 1 + (following.role is t.AUXILIARY)
        verb += tokens[verb].text == "not"
        if "informing" not in tokens[verb].lists or tokens[verb + 1].text == "to":
            _mark_predicate(tokens, place + 1)
    return False


def _mark_predicate(tokens: list[Token], start: int) -> None:
    """With the relative as its subject, a clause goes on past `but`, up to another subject."""
    for place in range(start, len(tokens)):
        token = tokens[place]
        if token.role in (t.SEMICOLON, t.END) or "own" in token.lists or is_relative(token):
            return
        token.mark("family")
