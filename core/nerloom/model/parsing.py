"""Runs a parser, holds it to its contract, and caches its work on disk."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

from nerloom.contracts.parts import Parser, PipelineStep
from nerloom.documents.document import Document
from nerloom.documents.parse import Parse
from nerloom.documents.sentence import Sentence, sentences_of
from nerloom.errors import NerloomError, log
from nerloom.files.storage import cache_folder

# Parses are stored this many at a time, so that an interrupted run keeps most of its work.
CHUNK = 1000


@dataclass
class Parsing(PipelineStep):
    """Gives parses to each document that has none yet."""

    parser: Parser
    cache: bool = False

    def __call__(self, documents: Sequence[Document]) -> list[Document]:
        words = [s.words for d in documents if d.parses is None for s in sentences_of(d)]
        parses = iter(parse_sentences(self.parser, words, cache=self.cache))
        return [
            replace(d, parses=list(islice(parses, len(d.words or ())))) if d.parses is None else d
            for d in documents
        ]


def parse_sentences(
    parser: Parser, sentences: Sequence[Sequence[str]], *, cache: bool
) -> Sequence[Parse]:
    if not sentences:
        return []
    return _cached(parser, sentences) if cache and parser.cache_key else _parse(parser, sentences)


def with_parses(
    sentences: Sequence[Sentence], parser: Parser | None, *, cache: bool
) -> Sequence[Sentence]:
    """For sentences whose words are no document's."""
    if parser is None:
        return sentences
    parses = parse_sentences(parser, [sentence.words for sentence in sentences], cache=cache)
    return [replace(s, parse=parse) for s, parse in zip(sentences, parses, strict=True)]


def _parse(parser: Parser, sentences: Sequence[Sequence[str]]) -> Sequence[Parse]:
    parses = parser.parse(sentences)
    for words, parse in zip(sentences, parses, strict=True):
        places = range(len(words))
        if any(len(row) != len(words) for row in parse) or any(
            h not in places for h in parse.heads
        ):
            raise NerloomError(
                f"{type(parser).__name__} must give each word one tag, head and relation, "
                f"and did not for {' '.join(words)!r:.80}."
            )
    return parses


def _cached(parser: Parser, sentences: Sequence[Sequence[str]]) -> list[Parse]:
    import sqlite3  # here, as tagging caches nothing and should start quickly

    from filelock import FileLock

    identity = [type(parser).__module__, type(parser).__name__, parser.cache_key]
    keys = [hashlib.sha256(json.dumps([identity, list(w)]).encode()).digest() for w in sentences]
    path = cache_folder() / "parses.sqlite"
    found: dict[bytes, Parse] = {}
    # Runs that start together wait for the first one's parses, rather than each making its own.
    turn = FileLock(
        path.with_name(f"{hashlib.sha256(repr(identity).encode()).hexdigest()[:16]}.lock")
    )
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with turn, closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS parses (key BLOB PRIMARY KEY, parse TEXT)")
            for key in keys:
                for (stored,) in database.execute("SELECT parse FROM parses WHERE key = ?", [key]):
                    found[key] = Parse(*json.loads(stored))
            missing = list(
                {k: w for k, w in zip(keys, sentences, strict=True) if k not in found}.items()
            )
            for start in range(0, len(missing), CHUNK):
                if len(missing) > CHUNK:
                    log.info(f"parsing: {start:,} of {len(missing):,} sentences")
                chunk = dict(missing[start : start + CHUNK])
                found.update(zip(chunk, _parse(parser, list(chunk.values())), strict=True))
                with database:
                    rows = [(key, json.dumps(found[key])) for key in chunk]
                    database.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", rows)
    except (sqlite3.Error, OSError) as error:
        raise NerloomError(f"{path}: {error}. Delete this cache, or set NERLOOM_CACHE.") from error
    return [found[key] for key in keys]
