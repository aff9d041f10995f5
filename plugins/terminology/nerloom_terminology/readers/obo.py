"""OBO flat files, versions 1.2 and 1.4."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from nerloom_terminology.index.entry import Entry, NameType
from nerloom_terminology.readers.malformed import Malformed, check_id

_HEADING = re.compile(r"\[(\w+)\]\s*(!.*)?")
_CLAUSE = re.compile(r"([\w-]+)\s*:\s*(.*)")
# A value may be followed by {modifiers="..."} and by a comment.
_VALUE = re.compile(r"((?:\\.?|[^\\])*?)\s*(?:\s\{[^{}]*=.*\})?\s*(?:(?<!\S)!.*)?")
_SYNONYM = re.compile(r'"((?:\\.|[^\\"])*)"\s*(\w*)')
_SYNONYM_TAGS = ("synonym", "exact_synonym", "related_synonym", "narrow_synonym", "broad_synonym")


class Stanza(NamedTuple):
    """A heading, and for each tag under it the lines and values."""

    line: int
    kind: str
    clauses: dict[str, list[tuple[int, str]]]

    def only(self, tag: str) -> str:
        """The value of a tag that may stand once; empty if it is absent."""
        found = self.clauses.get(tag, [])
        if len(found) > 1:
            raise Malformed(found[1][0], f"a second `{tag}` in one term. Is a [Term] missing?")
        value = _VALUE.fullmatch(found[0][1]) if found else None
        return _unescaped(value[1]) if value else ""


def read_obo(file: TextIO, label: str) -> Iterator[Entry]:
    """The terms that are not obsolete, with their synonyms of every scope."""
    for stanza in _stanzas(file):
        if stanza.kind != "term":
            continue
        id, name = stanza.only("id"), stanza.only("name")
        if stanza.only("is_obsolete").lower() == "true":
            continue
        # Released ontologies list other ontologies' terms by id alone, or by their relations.
        if not id or (not name and any(_synonyms(stanza))):
            raise Malformed(stanza.line, f"this term has no `{'name' if id else 'id'}`.")
        if name:
            check_id(stanza.line, id)
            yield Entry(id, name)
            for synonym, type in _synonyms(stanza):
                yield Entry(id, synonym, type=type)


def _stanzas(file: TextIO) -> Iterator[Stanza]:
    stanza = Stanza(1, "header", defaultdict(list))
    for number, line in enumerate(map(str.strip, file), 1):
        if clause := _CLAUSE.fullmatch(line):
            if stanza.kind == "header" and clause[1] == "id":
                raise Malformed(number, "an `id` with no [Term] above it.")
            stanza.clauses[clause[1]].append((number, clause[2]))
        elif heading := _HEADING.fullmatch(line):
            yield stanza
            stanza = Stanza(number, heading[1].lower(), defaultdict(list))
            if stanza.kind not in ("term", "typedef", "instance"):
                raise Malformed(number, f"expected [Term], [Typedef] or [Instance]; got {line!r}.")
        elif line and not line.startswith("!"):
            raise Malformed(number, f"expected `tag: value` or [Term]; got {line!r:.60}.")
    yield stanza


def _synonyms(stanza: Stanza) -> Iterator[tuple[str, NameType]]:
    for tag in _SYNONYM_TAGS:
        for number, value in stanza.clauses.get(tag, []):
            synonym = _SYNONYM.match(value)
            if not synonym:
                raise Malformed(number, f"a synonym stands in double quotes; got {value!r:.60}.")
            is_exact = synonym[2] == "EXACT" or tag == "exact_synonym"
            yield _unescaped(synonym[1]), NameType.SYNONYM if is_exact else NameType.RELATED


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "ntW" else escape[1], text)
