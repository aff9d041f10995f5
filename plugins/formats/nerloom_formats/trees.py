"""A parse in the columns of CoNLL-U. A word such as German `im` has several rows there."""

from collections.abc import Sequence

from nerloom.api import Parse, Source

ID, UPOS, HEAD, DEPREL, DEPS = 0, 3, 6, 7, 8
ROOT = "0"

Words = Sequence[Sequence[list[str]]]
"""The rows of each word."""


def read_tree(words: Words, source: Source) -> Parse | None:
    """None for a sentence that is not parsed. A word's row is the one whose head is outside it."""
    if all(row[HEAD] == "_" for rows in words for row in rows):
        return None
    places = {row[ID]: place for place, rows in enumerate(words) for row in rows}
    tops = [
        next((row for row in rows if places.get(row[HEAD]) != place), None)
        for place, rows in enumerate(words)
    ]
    valid = [row for row in tops if row and (row[HEAD] == ROOT or row[HEAD] in places)]
    if len(valid) < len(words):
        source.omit("trees in which a word has no valid head")
        return None
    heads = [places.get(row[HEAD], place) for place, row in enumerate(valid)]
    return Parse([row[UPOS] for row in valid], heads, [row[DEPREL] for row in valid])


def write_tree(parse: Parse, words: Words) -> None:
    """In place of any tree that the rows had. A word's further rows hang from its first."""
    for place, ((first, *others), pos, head, relation) in enumerate(
        zip(words, *parse, strict=True)
    ):
        _attach(first, pos, ROOT if head == place else words[head][0][ID], relation)
        for row in others:
            _attach(row, pos, first[ID], "dep")


def _attach(row: list[str], pos: str, head: str, relation: str) -> None:
    row[UPOS], row[HEAD], row[DEPREL], row[DEPS] = pos or "_", head, relation or "_", "_"
