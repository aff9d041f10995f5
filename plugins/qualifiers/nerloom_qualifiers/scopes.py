"""How far a cue reaches to the right.

A scope is a list of items, which commas, `and` and `or` divide. The scope ends at a stop word, or
at an item that is a clause of its own. Within an item, the setting of a mention is passed over.
"""

from dataclasses import dataclass

from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.items import has_verb, is_finite, item_at, says_more
from nerloom_qualifiers.tokens import Token

_BEFORE_SUBJECT = t.ITEM_ENDS | {t.THAT, t.COLON, t.DASH}
_NEVER_LISTED = t.FINITE | {t.SUBJECT, t.IGNORED}
_BEFORE_VERB = t.VERBS | {t.CUE}
_BEFORE_LIST = t.PREPOSITIONS | t.FINITE | {t.CUE, t.DETERMINER}
_SETTINGS = frozenset({t.SETTING, t.CIRCUMSTANCE, t.PRESUPPOSING})


def forward(tokens: list[Token], cue_at: int) -> bool:
    """Marks what follows a cue. Returns True if the cue is a heading for the lines below."""
    cue, previous, following = tokens[cue_at], tokens[cue_at - 1], tokens[cue_at + 1]
    last_word = cue.text.rpartition(" ")[2]
    if last_word == "-":  # "non-diabetic"
        following.mark(cue.attribute)
        return False
    if last_word == ":" and following is t.EDGE:
        return True
    is_subject = "negative_subjects" in cue.lists and previous.role in _BEFORE_SUBJECT
    has_clause = _has_clause(cue, following)
    scope = Scope(
        tokens,
        cue.attribute,
        awaits_verb=is_subject or has_clause or "thinking" in cue.lists,
        is_claim=has_clause and cue.attribute == "uncertain",
        is_phrase="verbal" in cue.lists or last_word == "to",
        is_fronted=_is_fronted(tokens, cue_at),
        after_colon=last_word == ":",
    )
    return scope.walk(cue_at + 1)


def _has_clause(cue: Token, following: Token) -> bool:
    return following.role in (t.THAT, t.SUBJECT) or cue.text.endswith(("that", "whether", " if"))


def _is_fronted(tokens: list[Token], cue_at: int) -> bool:
    """As in "In patients without diabetes, ...", where the comma ends the phrase."""
    for place in range(cue_at - 1, max(cue_at - 8, -1), -1):
        if tokens[place].role in t.FINITE:
            break
        if tokens[place].role in t.CLAUSE_ENDS:
            return tokens[place + 1].role in t.PREPOSITIONS
    return False


@dataclass(slots=True)
class Scope:
    """A walk to the right, which gives an attribute to the mentions that it passes."""

    tokens: list[Token]
    attribute: str
    awaits_verb: bool = False
    """True in the subject of a clause that lies in the scope: "no patient had fever"."""
    is_claim: bool = False
    """True for a clause that is doubted as a whole, with its settings: "suggests that ..."."""
    is_phrase: bool = False
    """True after a cue such as `not`, which takes a verb or an adjective more often than a list."""
    is_fronted: bool = False
    after_colon: bool = False
    reached: bool = False
    """Whether it has passed a mention."""
    items: int = 1
    list_end: int = 0
    """Where the `or` stands that shows the items before it to be a list."""

    def walk(self, start: int, end: int | None = None) -> bool:
        """Given an `end`, all items up to it are a list. Returns True at a final colon."""
        tokens, attribute = self.tokens, self.attribute
        has_settings = attribute != "family" and not self.is_claim
        has_mention = in_setting = False
        setting_label = ""
        for place in range(start, end or len(tokens)):
            token = tokens[place]
            role = token.role
            if role is t.WORD:
                self.awaits_verb |= "thinking" in token.lists
                continue
            previous = tokens[place - 1]
            if role is t.MENTION:
                if in_setting:
                    setting_label = token.label
                else:
                    token.mark(attribute)
                    has_mention = self.reached = True
            elif role in _SETTINGS:
                if has_settings and _begins_setting(token, previous, has_mention):
                    in_setting = True
            elif role in t.SEPARATORS or (role is t.SEMICOLON and self.after_colon):
                item = item_at(tokens, place + 1)
                if not (end or self._takes(item, start, place, in_setting)):
                    break
                self.items += bool(item)
                # In "no rash on penicillin or cephalexin", the setting is what goes on.
                if role is t.COMMA or not setting_label or _first_label(item) != setting_label:
                    has_mention = in_setting = False
                    setting_label = ""
            elif role in t.CLAUSE_ENDS:
                # "Family history is notable for ..."
                if not (attribute == "family" and "affirming" in token.lists):
                    break
            elif role is t.DASH and self.reached and has_settings:
                break
            elif role is t.BRACKET:
                if not in_setting:
                    self._enter(list(token.inner))
            elif role is t.THAT:
                self.awaits_verb |= not has_mention
            elif role in t.VERBS or role is t.THIRD_PERSON:
                if self.awaits_verb:
                    if role in t.VERBS or is_finite(token, tokens[place + 1]):
                        self.awaits_verb = has_mention = False
                elif not (end or self.is_claim) and self._begins_clause(place, has_mention):
                    break
            elif role is t.COLON:
                # A colon brings either the scope's own list or a new field.
                introduces = previous.role in _BEFORE_LIST or "introducing" in previous.lists
                if self.reached or not (introduces or attribute == "family"):
                    break
                if tokens[place + 1] is t.EDGE:
                    return True
                self.after_colon = True
            elif role is t.CUE and token.before:
                takes_over = not self.is_claim or _has_clause(token, tokens[place + 1])
                if token.attribute == attribute and takes_over:
                    break  # that cue has a scope of its own
                if attribute == "negated" and token.attribute == "uncertain" and not in_setting:
                    if previous.role is t.MENTION and token.after:
                        break
                    tokens[place] = Token(t.WORD)  # "no concern for sepsis" leaves no doubt
        return False

    def _begins_clause(self, place: int, has_mention: bool) -> bool:
        """Whether a verb is the sentence's own: "patients without diabetes received ..."."""
        previous, verb, following = self.tokens[place - 1 : place + 2]
        if previous.role in _BEFORE_VERB or previous.text == "to":
            return False
        if previous.role is t.SUBJECT and self.tokens[place - 2].role is t.AUXILIARY:
            return False  # "nor does he have"
        if following.text == "of" and not has_mention:
            return False  # "no recent reports of"
        is_contrast = self.is_phrase and has_mention and verb.role is t.PAST
        return is_contrast or is_finite(verb, following)

    def _enter(self, bracket: list[Token]) -> None:
        """A bracket that says nothing of its own names what came before it, or gives examples."""
        if not (any(token.role is t.CUE for token in bracket) or has_verb(bracket)):
            Scope(bracket, self.attribute).walk(1)

    def _takes(self, item: list[Token], start: int, place: int, in_setting: bool) -> bool:
        """Whether the item after the separator at `place` belongs to the list."""
        if not item:
            return True
        tokens, first, separator = self.tokens, item[0], self.tokens[place].role
        if first.role is t.CUE and first.before:
            is_family = self.attribute == "family"
            return separator is t.OR or (is_family and (self.after_colon or first.after))
        if self.is_claim:
            return self.awaits_verb or first.role is not t.SUBJECT
        if first.role in _NEVER_LISTED:
            return separator is t.OR and first.role is not t.SUBJECT
        if has_verb(item):
            is_shared = self.awaits_verb and any(token.role is t.OBSERVED for token in item)
            return (separator is t.OR or is_shared) and not _has_denial(item)
        if separator is t.OR or place < self.list_end:
            return True
        if first.role in t.PREPOSITIONS and "continuing" not in first.lists:
            return any(token.text == first.text for token in tokens[start : min(place, start + 4)])
        if self.attribute == "family":
            return self.after_colon or first.role not in (t.PAST, t.OBSERVED)
        if separator is t.AND and tokens[place - 1].role is t.COMMA and self.items == 1:
            return False  # a list of two has no comma before its `and`
        is_whole = self.is_fronted or (not self.reached and (self.is_phrase or in_setting))
        is_whole |= tokens[place - 1].role in (t.TIME, t.OBSERVED)  # "no fever today, cough"
        if says_more(item) or (is_whole and separator is t.COMMA):
            return self._is_closed_by_or(place)
        return True

    def _is_closed_by_or(self, place: int) -> bool:
        while self.tokens[place].role is t.COMMA:
            item = item_at(self.tokens, place + 1)
            if has_verb(item) or _has_denial(item):
                return False
            place += len(item) + 1
        self.list_end = place
        return self.tokens[place].role is t.OR


def _begins_setting(token: Token, previous: Token, has_mention: bool) -> bool:
    if token.role is t.SETTING:
        return has_mention
    return token.role is t.PRESUPPOSING or previous.role not in (t.CUE, t.AUXILIARY)


def _first_label(item: list[Token]) -> str:
    return next((token.label for token in item if token.label), "")


def _has_denial(item: list[Token]) -> bool:
    return any(token.attribute == "negated" for token in item)
