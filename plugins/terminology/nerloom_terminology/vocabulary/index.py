"""A vocabulary, compiled once into an index's kind of file, and the search for it in a text."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, compress, count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from marisa_trie import Trie

from nerloom.api import NerloomError, Offsets, cache_folder
from nerloom_terminology.index import container
from nerloom_terminology.readers import READERS_VERSION
from nerloom_terminology.vocabulary import spelling
from nerloom_terminology.vocabulary.reading import Name, NameFile, read
from nerloom_terminology.vocabulary.spelling import Spelling

VERSION = 1
KEPT = 1 << 16
# What may stand around a name in a mention.
STRAY = ' .,"®™'

Distance = tuple[int, ...]


class Match(NamedTuple):
    """A name that some words spell."""

    name: Name
    distance: Distance
    """From the text's spelling to the name's. Of the names at one place, the nearest counts."""


class NameIndex:
    """Names by their keys. `ignore_case` is the option of `names`."""

    def __init__(self, path: Path, ignore_case: bool | None, content: bytes | None = None) -> None:
        self.file = file = container.Container(path, "Copy the model again.", content)
        self.ignore_case = ignore_case
        if file.header["version"] > VERSION:
            raise NerloomError(f"{path}: saved by a later nerloom. Upgrade nerloom.")
        self._keys = Trie().map(file.sections["keys"])
        """Those of the names, and of their first words."""
        self._starts = np.frombuffer(file.sections["starts"], "<u4")
        self._is_name = (np.diff(self._starts) > 0).tobytes()
        self._number_of = lru_cache(KEPT)(self._keys.get)
        self._begins_a_name = lru_cache(KEPT)(self._is_beginning)
        self._spelled = lru_cache(KEPT)(self._names_spelled)

    def __reduce__(self) -> tuple[Any, ...]:
        return NameIndex, (self.file.path, self.ignore_case, bytes(self.file.bytes))

    def find(self, text: str) -> Iterator[Offsets]:
        """Where the text has names: from the left, and the longest first."""
        parts = spelling.WORD.split(text)
        words, gaps, edges = parts[1::2], parts[2::2], list(accumulate(map(len, parts)))
        for first in compress(count(), map(self._begins_a_name, words, gaps)):
            key, ends = "", []
            for last in range(first, len(words)):
                key += spelling.word_key(words[last])
                if (number := self._number_of(key)) is None:
                    if not self._goes_on(key, gaps[last]):
                        break
                elif self._is_name[number]:
                    ends.append((edges[2 * last + 1], number))
            for end, number in reversed(ends):
                for _, own in self._spelled(text[edges[2 * first] : end], number):
                    if place := own.around(text, edges[2 * first], end):
                        yield place

    def matches(self, term: str) -> list[Match]:
        """The names that a whole term is, the nearest first."""
        if (number := self._keys.get(spelling.key(term))) is None or not self._is_name[number]:
            return []
        before, *_, after = spelling.WORD.split(term)
        start, end = len(before), len(term) - len(after)
        return [
            match
            for match, own in self._spelled(term[start:end], number)
            if (place := own.around(term, start, end))
            and not (term[: place[0]] + term[place[1] :]).strip(STRAY)
        ]

    def _is_beginning(self, word: str, gap: str) -> bool:
        return (key := spelling.word_key(word)) in self._keys or self._goes_on(key, gap)

    def _goes_on(self, key: str, gap: str) -> bool:
        """Whether a name begins with a key that is not listed, as "antibody" does with "anti-"."""
        may_go_on = spelling.may_join(gap) or len(key) > spelling.LONGEST_BEGINNING
        return may_go_on and next(self._keys.iterkeys(key), None) is not None

    def _names_spelled(self, words: str, number: int) -> list[tuple[Match, Spelling]]:
        start, end = self._starts[number : number + 2].tolist()
        found = []
        for form, *fields in json.loads(str(self.file.sections["names"][start:end], "ascii")):
            name, is_inflected = Name(*fields), bool(form)
            own = Spelling.of(form or name.text)
            if self._allows(words, own, name, is_inflected=is_inflected):
                distance = _distance(words, own, name, is_inflected=is_inflected)
                found.append((Match(name, distance), own))
        return sorted(found, key=lambda each: each[0].distance)

    def _allows(self, words: str, own: Spelling, name: Name, *, is_inflected: bool) -> bool:
        if words == own.body and not is_inflected:
            return True
        if self.ignore_case is False:
            return not is_inflected and spelling.squeezed(words) == spelling.squeezed(own.body)
        drops = name.kind == "drop"
        return own.is_written_as(words) and (
            (bool(self.ignore_case) and not drops)
            or spelling.cases_agree(words, own.body, name.text, name.label, drops=drops)
        )


def _distance(words: str, own: Spelling, name: Name, *, is_inflected: bool) -> Distance:
    return (
        name.kind == "related",
        -len(own.before + own.after),  # "(S)-ketamine" before "S-ketamine"
        is_inflected or words != own.body,
        is_inflected or words.lower() != own.body.lower(),
        name.kind != "name",
    )


def content_of(files: Sequence[NameFile]) -> str:
    """A digest of some files' names, labels and bytes."""
    digest = hashlib.sha256()
    for path, label in files:
        try:
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError as error:
            raise NerloomError(f"{path}: these names cannot be read: {error.strerror}.") from None
        digest.update(repr((path.name, label, content)).encode())
    return digest.hexdigest()


def compiled(files: Sequence[NameFile], ignore_case: bool | None) -> NameIndex:
    """The index of a user's files, which are compiled once for each content."""
    content = content_of(files)
    path = cache_folder() / "terminologies" / f"{content}-{VERSION}.{READERS_VERSION}.names"
    with suppress(NerloomError):  # It is absent or damaged.
        return NameIndex(path, ignore_case)
    notes: list[str] = []
    _compile([name for file in files for name in read(file, notes)], content, notes, path)
    return NameIndex(path, ignore_case)


def _compile(names: Sequence[Name], content: str, notes: list[str], path: Path) -> None:
    rows, concepts = defaultdict[str, list[Any]](list), dict[tuple[str, ...], str]()
    for name in names:
        if name.ids and name.kind != "drop":  # An id has one name.
            name = name._replace(concept=concepts.setdefault(tuple(name.ids), name.concept))
        for number, form in enumerate(spelling.forms(name.text)):
            rows[spelling.key(form)].append([form if number else "", *name])
    if wordless := rows.pop("", None):
        notes.append(f"a name with no letter or digit is not looked for: {wordless[0][1]!r:.60}.")
    if ambiguous := _ambiguous(names):
        shown = ", ".join(f"{text!r:.60}" for text in ambiguous[:3])
        notes.append(f"names with several ids get none of them ({len(ambiguous):,}): {shown}.")
    keys = Trie([*rows, *(key for name in names for key in spelling.beginnings(name.text))])
    packed = [b""] * len(keys)
    for key, row in rows.items():
        packed[keys[key]] = json.dumps(row).encode()
    header = {
        "version": VERSION,
        "content": content,
        "notes": notes,
        "labels": list(dict.fromkeys(name.label for name in names if name.kind != "drop")),
        "dropped_labels": list(dict.fromkeys(name.label for name in names if name.kind == "drop")),
    }
    starts = np.array([0, *accumulate(map(len, packed))], "<u4").tobytes()
    sections = {"keys": keys.tobytes(), "starts": starts, "names": b"".join(packed)}
    container.write(path, header, sections)


def _ambiguous(names: Iterable[Name]) -> list[str]:
    meanings = defaultdict(set)
    for name in names:
        if name.ids and name.kind == "name":
            meanings[name.text, name.label].add(tuple(name.ids))
    return [text for (text, _), ids in meanings.items() if len(ids) > 1]
