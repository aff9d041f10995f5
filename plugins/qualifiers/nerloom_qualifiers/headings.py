"""Cues that head a list or a section, such as `Negative for:` and `FAMILY HISTORY`."""

from nerloom_qualifiers import tokens as t
from nerloom_qualifiers.items import has_mention, has_verb, item_at, says_more
from nerloom_qualifiers.relatives import is_relative
from nerloom_qualifiers.scopes import Scope
from nerloom_qualifiers.sentences import BULLET
from nerloom_qualifiers.tokens import Token

LONGEST_HEADING = 50
"""In characters, for a heading that ends in no colon."""


class Headings:
    """Follows a document's sentences in order, and knows which headings they stand under."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.open: set[str] = set()
        """The attributes that the headings give."""
        self._end = 0
        self._has_items = self._has_bullets = False

    def note(self, tokens: list[Token], going_on: set[str], start: int, end: int) -> None:
        """Opens the headings of a sentence. `going_on` has the scopes that ended in its colon."""
        if len(tokens) < 10 and not going_on:
            said = [token for token in tokens[1:-1] if token.text not in ("#", "*", "_")]
            if all(token.role is t.CUE and not token.after for token in said):
                going_on = {token.attribute for token in said}
        if going_on:
            self.open |= going_on
            self._has_items = self._has_bullets = False
        elif self.text.find(":", start, end) >= 0 and _begins_family_section(tokens):
            self.open.add("family")
            self._has_items, self._has_bullets = True, False
        self._end = end

    def apply(self, tokens: list[Token], start: int, end: int) -> None:
        """Marks a sentence that stands under headings, or closes them."""
        if not self.open:
            return
        item = item_at(tokens, 1)
        names_relative = any(map(is_relative, tokens))
        is_own = tokens[1].role in (t.SUBJECT, t.VERB) or any("own" in w.lists for w in item[:2])
        has_left = self._leaves_the_list(start) or self._is_heading(item, self.text[start:end])
        if has_left or (is_own and not names_relative):
            self.open = set()
        elif has_verb(item) or tokens[-2].role is t.COLON or tokens[1].role is t.STOP:
            self.open &= {"family"}
        self._has_items = True
        for attribute in self.open:
            if attribute == "family":
                for token in tokens:
                    token.mark(attribute)
            elif not says_more(item[1:]):
                Scope(tokens, attribute, after_colon=True).walk(1)

    def _leaves_the_list(self, start: int) -> bool:
        """After a blank line, or after bullets, only a bullet goes on with the list."""
        gap = self.text[self._end : start]
        breaks = gap.count("\n") or gap.count("\r")
        is_bullet = bool(BULLET.match(self.text, start))
        was_bulleted, self._has_bullets = self._has_bullets, self._has_bullets or is_bullet
        if is_bullet:
            return breaks > 1 and self._has_items and not was_bulleted
        is_outdented = breaks == 1 and gap[-1] in "\r\n"
        return self._has_items and (breaks > 1 or (was_bulleted and is_outdented))

    def _is_heading(self, item: list[Token], line: str) -> bool:
        """Whether another section begins. `Mother:` and `Diabetes:` only label an item."""
        colon = next((place for place, token in enumerate(item) if token.role is t.COLON), None)
        label = item[:colon]
        if has_mention(label) or any(is_relative(w) or w.text.endswith("aternal") for w in label):
            return False
        names_section = any("sections" in token.lists for token in label)
        if colon is not None:
            return names_section or not (self._has_bullets and BULLET.match(line))
        return line[0] == "#" or (names_section and line[-1] != ".")


def _begins_family_section(tokens: list[Token]) -> bool:
    """As "Family history: diabetes." does, which the next sentences may add to."""
    for place, token in enumerate(tokens[:6]):
        if token.attribute == "family" and not token.after and tokens[place + 1].role is t.COLON:
            rest = tokens[place + 2 :]
            relatives = sum(map(is_relative, rest))
            is_one_section = sum(other.role is t.COLON for other in rest) <= relatives
            return is_one_section and (relatives > 0 or has_mention(rest))
    return False
