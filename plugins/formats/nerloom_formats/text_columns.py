"""Which columns of a table, or keys of a record, are its text and its id."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from nerloom.api import Source
from nerloom_formats import passages

Wanted = str | list[str] | None
"""The option `text_column`."""

ID_NAMES = ("id", "pmid")
TOKEN_KEYS = ("tokens", "words", "tokenized_text")

# Names as `_bare` gives them.
_TITLES = ("title", "articletitle", "documenttitle", "primarytitle")
_ABSTRACTS = ("abstract", "abstracttext", "abstractnote", "articleabstract")
_BODIES = ("body", "bodytext", "fulltext")
_NOTES = ("note", "body")
_NARRATIVES = (
    *_TITLES, *_BODIES, "note", "notetext", "report", "reporttext", "history", "findings",
    "impression", "assessment", "plan", "narrative", "summary", "description", "content",
)  # fmt: skip
# A search's export has one of these, and may have titles alone.
_CITATION_KEYS = ("pmid", "externalid", "pubyear")
# Many words, but no prose.
_BIBLIOGRAPHIC = re.compile(
    r"(first)?authors?(string|list|keywords|fullnames|withaffiliations)?|editors|affiliations?"
    r"|addresses|correspondenceaddress|journal(/book|info|title|name)?|citation|references"
    r"|(source|publication)title|publisher|(publication|pub)type(list)?|grantslist|chemicallist"
    r"|(index)?keywords?(list|plus)?|mesh(terms|headinglist)?|fulltexturllist"
)
_WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}")


def column(names: Iterable[str], *wanted: str) -> str | None:
    """The first of the wanted names that is there, as it is spelled there.

    Case, spaces and underscores matter only between two names that differ in nothing else.
    """
    return _column(tuple(names), wanted)


def wanted_names(names: Iterable[str], wanted: Wanted) -> list[str]:
    """The option as a list. Commas separate names, unless a column's name has them."""
    if isinstance(wanted, str):
        wanted = [wanted] if column(names, wanted) else wanted.split(",")
    return [name.strip() for name in wanted or ()]


def text_columns(names: Iterable[str], wanted: Wanted, annotated: bool = False) -> list[str]:
    """The columns to read as text, in order; none if any that is wanted is missing.

    An `annotated` record gets no further column, which would move what its offsets count.
    """
    if not wanted:
        return list(_default_columns(tuple(names), annotated))
    names = list(names)
    found = [column(names, name) for name in wanted_names(names, wanted)]
    return [name for name in found if name] if all(found) else []


def no_text_column(names: Sequence[str], wanted: Wanted) -> str:
    """The message for a table or record in which no text was found."""
    missing = repr(wanted) if wanted else "`text`, or a title and an abstract"
    listed = ", ".join(repr(name[:80]) for name in names[:30] if name) or "nothing"
    return f"needs {missing}, and has {listed}. Name the text with --option text_column=NAME"


def text_of(cells: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """The keys of a record for the cells of its text columns."""
    if len(cells) == 1:
        return {"text": cells[0][1]}
    text, sections = passages.join((_section_name(name), cell) for name, cell in cells)
    return {"text": text, passages.SECTIONS: sections}


def prose_paths(record: Mapping[str, Any]) -> list[str]:
    """The keys that hold prose, as dotted paths where records are nested."""
    return list(dict.fromkeys(path for k, v in record.items() for path in _prose_under(k, v)))


def count_untagged(cells: Mapping[str, Any], source: Source) -> None:
    """Tell the user of the prose among the cells that were not taken as text."""
    for path in prose_paths(cells):
        source.omit(f"texts under {path!r}, which --option text_column=[...] can add")


# The records of a file nearly all have the same keys.
@lru_cache(maxsize=256)
def _column(names: tuple[str, ...], wanted: tuple[str, ...]) -> str | None:
    spelled = {_bare(name): name for name in reversed(names)}
    found = (name if name in names else spelled.get(_bare(name)) for name in wanted)
    return next(filter(None, found), None)


@lru_cache(maxsize=256)
def _default_columns(names: tuple[str, ...], annotated: bool) -> Sequence[str]:
    def among(kinds: Sequence[str]) -> list[str]:
        return [name for name in names if _bare(name) in kinds]

    if text := column(names, "text"):
        return [text]
    title = among(_TITLES)[:1]
    if abstract := among(_ABSTRACTS)[:1]:
        return title + abstract + ([] if annotated else among(_BODIES))
    if sentence := column(names, "sentence"):
        return [sentence]
    if note := column(names, *_NOTES):
        return [note] if annotated else among(_NARRATIVES)
    # Outside a search's export, the text is likelier in a column of an unknown name.
    others = [name for name in names if name not in title and _bare(name) not in ("", *ID_NAMES)]
    if title and (among(_CITATION_KEYS) or not others):
        return title if annotated else among(_NARRATIVES)
    return []


def _section_name(name: str) -> str:
    key = name.rpartition(".")[2] or name
    if _bare(key) in _TITLES:
        return "title"
    return "abstract" if _bare(key) in _ABSTRACTS else name.lower()


def _prose_under(path: str, value: Any) -> Iterator[str]:
    name = _bare(path.rpartition(".")[2])
    if _BIBLIOGRAPHIC.fullmatch(name):
        return
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _prose_under(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for item in value:
            yield from _prose_under(path, item)
    elif isinstance(value, str) and _is_prose(value.strip(), name):
        yield path


def _is_prose(cell: str, name: str) -> bool:
    words = len(_WORD.findall(cell, 0, 500))
    if name in ("text", "sentence", *_ABSTRACTS, *_NARRATIVES):
        return words > 0
    is_json = cell.startswith(('["', "['", "[{", "{"))
    return not is_json and words >= (2 if cell.endswith((".", "!", "?")) else 4)


@lru_cache(maxsize=4096)
def _bare(name: str) -> str:
    return re.sub(r"(?<=.)[\s_-]", "", name.lower())
