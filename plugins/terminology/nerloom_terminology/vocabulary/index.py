"""A vocabulary, compiled once into an index's kind of file, and the search for it in a text."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, compress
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

Distance = tuple[int, ...]


class Match(NamedTuple):
    """A name, where a text has it."""

    place: Offsets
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
        self._starts = np.frombuffer(file.sections["starts"], "<u4")
        self._begins_a_name = lru_cache(KEPT)(self._is_prefix)
        self._spelled = lru_cache(KEPT)(self._names_spelled)
        self.matches = lru_cache(KEPT)(self._whole_matches)
        """The names that a term is, the nearest first."""

    def __reduce__(self) -> tuple[Any, ...]:
        return NameIndex, (self.file.path, self.ignore_case, bytes(self.file.bytes))

    def find(self, text: str) -> Iterator[list[Match]]:
        """The matches of each run of words that has any: from the left, and the longest first."""
        parts = spelling.WORD.split(text)
        keys = list(map(spelling.word_key, parts[1::2]))
        key_starts, edges = [0, *accumulate(map(len, keys))], list(accumulate(map(len, parts)))
        word_ending_at = dict(zip(key_starts[1:], range(len(keys)), strict=True))
        joined, longest = "".join(keys), self.file.header["longest"]
        for first in compress(range(len(keys)), map(self._begins_a_name, keys)):
            at = key_starts[first]
            for key in reversed(self._keys.prefixes(joined[at : at + longest])):
                if (last := word_ending_at.get(at + len(key))) is not None:
                    start, end = edges[2 * first], edges[2 * last + 1]
                    matches = [
                        Match(place, name, distance)
                        for distance, form, name in self._spelled(text[start:end], key)
                        if (place := form.around(text, start, end))
                    ]
                    if matches:
                        yield matches

    def _is_prefix(self, key: str) -> bool:
        return bool(key) and next(self._keys.iterkeys(key), None) is not None

    def _whole_matches(self, term: str) -> list[Match]:
        if spelling.key(term) not in self._keys:
            return []
        return [
            match
            for match in next(self.find(term), [])
            if not (term[: match.place[0]] + term[match.place[1] :]).strip(' .,"®™')
        ]

    def _names_spelled(self, words: str, key: str) -> list[tuple[Distance, Spelling, Name]]:
        number = self._keys[key]
        start, end = self._starts[number : number + 2].tolist()
        found = []
        for form, *fields in json.loads(bytes(self.file.sections["names"][start:end])):
            name = Name(*fields)
            own = Spelling.of(form or name.text)
            if self._allows(words, own, name, is_inflected=bool(form)):
                found.append((_distance(words, own, name, is_inflected=bool(form)), own, name))
        return sorted(found, key=lambda each: each[0])

    def _allows(self, words: str, own: Spelling, name: Name, *, is_inflected: bool) -> bool:
        if words == own.body and not is_inflected:
            return True
        if self.ignore_case is False:
            return not is_inflected and spelling.squeezed(words) == spelling.squeezed(own.body)
        drops = name.kind == "drop"
        return own.is_written_as(Spelling.of(words)) and (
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
    keys = Trie(rows)
    packed = [json.dumps(rows[key]).encode() for key in sorted(rows, key=keys.__getitem__)]
    header = {
        "version": VERSION,
        "content": content,
        "notes": notes,
        "longest": max(map(len, rows), default=0),
        "labels": list(dict.fromkeys(name.label for name in names if name.kind != "drop")),
        "dropped_labels": list(dict.fromkeys(name.label for name in names if name.kind == "drop")),
    }
    starts = np.array([0, *accumulate(map(len, packed))], "<u4").tobytes()
    container.write(
        path, header, {"keys": keys.tobytes(), "starts": starts, "names": b"".join(packed)}
    )


def _ambiguous(names: Iterable[Name]) -> list[str]:
    meanings = defaultdict(set)
    for name in names:
        if name.ids and name.kind == "name":
            meanings[name.text, name.label].add(tuple(name.ids))
    return [text for (text, _), ids in meanings.items() if len(ids) > 1]
