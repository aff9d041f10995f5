"""Which of a record's columns are its text, and how several passages become one text."""

from collections.abc import Iterable, Sequence
from typing import Any

from nerloom.api import Source

SECTIONS = "sections"
# A blank line ends a sentence, even after a title that has no full stop.
BETWEEN = "\n\n"

ID_NAMES = ("id", "pmid")
_TITLES = ("title", "article title", "article_title")
_ABSTRACTS = ("abstract", "abstract note")
_OTHERS = ("sentence", "note", "body")

Wanted = str | list[str] | None


def column(names: Iterable[str], *wanted: str) -> str | None:
    """The first of the wanted names that is there, as it is spelled there."""
    spelled = {name.lower(): name for name in reversed(list(names))}
    return next((spelled[name.lower()] for name in wanted if name.lower() in spelled), None)


def text_columns(names: Sequence[str], wanted: Wanted) -> list[str]:
    """The columns to read as text, in order; none if any that is wanted is missing."""
    if isinstance(wanted, str):
        wanted = [wanted] if column(names, wanted) else wanted.split(",")
    if wanted:
        found = [name for each in wanted if (name := column(names, each.strip()))]
        return found if len(found) == len(wanted) else []
    if text := column(names, "text"):
        return [text]
    title = column(names, *_TITLES)
    if abstract := column(names, *_ABSTRACTS):
        return [title, abstract] if title else [abstract]
    if other := column(names, *_OTHERS):
        return [other]
    # PubMed's own CSV has just titles. Elsewhere, the text is likelier in a column unknown to us.
    unknown = [name for name in names if name and name != title and name.lower() not in ID_NAMES]
    return [title] if title and (column(names, "pmid") or not unknown) else []


def no_text_column(names: Sequence[str], wanted: Wanted) -> str:
    """The message for a table or record in which `text_columns` found none."""
    missing = repr(wanted) if wanted else "`text`, or a title and an abstract"
    listed = ", ".join(repr(name[:40]) for name in names[:30] if name) or "nothing"
    return f"needs {missing}, and has {listed}. Name the text with --option text_column=NAME"


def note_untagged(cells: dict[str, Any], source: Source) -> None:
    """Count the titles and abstracts among the cells that were not taken as text."""
    for name, cell in cells.items():
        if cell and isinstance(cell, str) and name.lower() in (*_TITLES, *_ABSTRACTS, "body"):
            source.omit(f"texts under {name!r}, which --option text_column=[...] can add")


def join(passages: Iterable[tuple[str, str]]) -> tuple[str, list[dict[str, Any]]]:
    """One text of passages that each come after their section's name, and where each lies."""
    texts, sections, position = [], [], 0
    for name, text in passages:
        if text:
            texts.append(text)
            sections.append({"start": position, "end": position + len(text), "name": name})
            position += len(text) + len(BETWEEN)
    return BETWEEN.join(texts), sections


def text_of(passages: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """The keys of a record for the cells of its text columns."""
    if len(passages) == 1:
        return {"text": passages[0][1]}
    text, sections = join((name.lower(), cell) for name, cell in passages)
    return {"text": text, SECTIONS: sections}
