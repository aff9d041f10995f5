"""How far a cue reaches to the left: over its subject, or over the label of its field."""

from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.items import says_more
from nerloom_qualifiers.scopes import Scope, forward
from nerloom_qualifiers.tokens import Token

_FIELD_MARKS = frozenset({t.COLON, t.DASH})
_SIGNS = ("( - )", "( + )")
_LINKS = t.FINITE | _FIELD_MARKS
_ITEM_STARTS = t.ITEM_ENDS | _LINKS | {t.THAT, t.IGNORED}


def looks_back(tokens: list[Token], cue_at: int) -> bool:
    """Whether a cue such as `ruled out` has no object here, and so speaks of its subject."""
    previous, cue, following = tokens[cue_at - 1 : cue_at + 2]
    if not cue.before:
        return _is_suffix(cue) or t.closes(following) or previous.role is t.MENTION
    if previous.role is t.MENTION and cue.text == "( - )":
        # Signs follow their mentions, unless the sentence began otherwise: "(-) rash (-) fever".
        return next(w for w in tokens if w.role is t.MENTION or w.text in _SIGNS).role is t.MENTION
    if previous.role in t.ITEM_ENDS or following.text.endswith(" to"):
        return False  # "likely due to infection"
    if previous.role is t.COLON and following.role is not t.END:
        # In "fever: no cough: yes", the next field begins.
        return t.closes(following) or tokens[cue_at + 2].role is t.COLON
    return t.closes(following)


def backward(tokens: list[Token], cue_at: int) -> None:
    cue, end = tokens[cue_at], cue_at
    if _is_suffix(cue):
        tokens[cue_at - 1].mark(cue.attribute)
        return
    while tokens[end - 1].role in _LINKS or "linking" in tokens[end - 1].lists:
        end -= 1
    is_field = tokens[end].role in _FIELD_MARKS or "answers" in cue.lists
    is_single = any("singular" in token.lists for token in tokens[end:cue_at])
    if tokens[end - 1].text == "which":  # "an embolism, which was ruled out"
        tokens[end - 2 - (tokens[end - 2].role is t.COMMA)].mark(cue.attribute)
        return
    if tokens[end - 1].text in ("but", "and"):
        end = _earlier_verb(tokens, end - 1)
    reached = mark_subject(tokens, end, cue.attribute, is_field=is_field, is_single=is_single)
    if not reached and "verbal" in cue.lists and tokens[cue_at + 1].text in ("with", "on"):
        forward(tokens, cue_at)  # "he was never diagnosed with asthma"


def _earlier_verb(tokens: list[Token], conjunction: int) -> int:
    """Where the subject ends in "sepsis was suspected but excluded"."""
    for place in range(conjunction - 2, max(conjunction - 5, 0), -1):
        if tokens[place].role is t.AUXILIARY:
            return place
    return conjunction + 1


def mark_subject(
    tokens: list[Token], end: int, attribute: str, *, is_field: bool, is_single: bool = False
) -> bool:
    """Marks the item that ends at `end`, and any list before it. False if it has no mention."""
    starts = [_item_start(tokens, end)]
    joints: list[str] = []
    while (joint := tokens[starts[-1] - 1].role) in t.SEPARATORS:
        start = _item_start(tokens, starts[-1] - 1)
        last_joint = joints[0] if joints else joint
        if (is_single and last_joint is not t.OR) or (is_field and last_joint is t.COMMA):
            break
        if not _is_name(tokens[start : starts[-1] - 1], tokens[start - 1]):
            break
        starts.append(start)
        joints.append(joint)
    if joints == [t.COMMA] or (joints == [t.AND, t.COMMA] and starts[1] + 1 == starts[0]):
        del starts[1:]  # a list of two has a conjunction and no comma
    scope = Scope(tokens, attribute)
    scope.walk(starts[-1], end)
    return scope.reached


def _is_suffix(cue: Token) -> bool:
    return cue.text[0] == "-" and cue.text != "-ve"


def _item_start(tokens: list[Token], end: int) -> int:
    while not (tokens[end - 1].role in _ITEM_STARTS or tokens[end - 1].after):
        end -= 1
    return end


def _is_name(item: list[Token], previous: Token) -> bool:
    """Whether an item is only a name, and so can share the verb of the items after it."""
    if not item:
        return previous.role is not t.END
    if previous.role in t.FINITE or previous.after or item[0].role in t.PREPOSITIONS:
        return False
    is_clause = item[0].role is t.PAST and len(item) > 1 and item[1].role in t.PREPOSITIONS
    return not (is_clause or says_more(item[1:]) or any(token.text == "with" for token in item))
