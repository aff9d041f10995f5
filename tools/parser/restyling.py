"""A treebank in another style of words, so that a parser learns `IL-2` and `IL - 2` alike."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from nerloom.api import Document, Offsets, Parse
from nerloom_parsers.words import WORDS


def restyled(documents: Iterable[Document], style: str) -> Iterator[Document]:
    """The sentences whose words differ in a style of the `rules` segmenter, one to a document."""
    for document in documents:
        for number, (old, tree) in enumerate(zip(document.words, document.trees, strict=True)):
            start = old[0][0]
            text = document.text[start : old[-1][1]]
            old = [(first - start, last - start) for first, last in old]
            new = [word.span() for word in WORDS[style].finditer(text)]
            if new != old:
                parse = projected(text, old, tree, new)
                yield Document(f"{document.id}-{number}", text, words=[new], parses=[parse])


def projected(text: str, old: Sequence[Offsets], tree: Parse, new: Sequence[Offsets]) -> Parse:
    """The text is cut at the edges of both kinds of word, and the pieces are joined anew."""
    edges = sorted({edge for word in [*old, *new] for edge in word})
    pieces = [(start, end) for start, end in pairwise(edges) if text[start:end].strip()]
    texts = [text[start:end] for start, end in pieces]
    return _joined(_split(tree, texts, _owners(pieces, old)), _owners(pieces, new))


def _owners(pieces: Sequence[Offsets], words: Sequence[Offsets]) -> list[int]:
    starts = [start for start, _ in words]
    return [bisect_right(starts, start) - 1 for start, _ in pieces]


def _split(tree: Parse, pieces: Sequence[str], owners: Sequence[int]) -> Parse:
    """A word's first piece of letters or digits takes its place, and the others hang from that."""
    order = sorted(range(len(pieces)), key=lambda n: (pieces[n].isalnum(), -n))
    main = {owners[n]: n for n in order}
    rows = []
    for n, word in enumerate(owners):
        if n == main[word]:
            rows.append((tree.pos[word], main[tree.heads[word]], tree.relations[word]))
        elif pieces[n].isalnum():
            rows.append((tree.pos[word], main[word], "dep"))
        else:
            rows.append(("PUNCT", main[word], "punct"))
    return Parse(*zip(*rows, strict=True))


def _joined(tree: Parse, owners: Sequence[int]) -> Parse:
    """A word takes the place of its piece nearest the root, which cannot make a cycle."""

    def depth(n: int) -> int:
        return 0 if tree.heads[n] == n else 1 + depth(tree.heads[n])

    order = sorted(range(len(owners)), key=lambda n: (-depth(n), tree.relations[n] != "punct"))
    tops = [n for _, n in sorted({owners[n]: n for n in order}.items())]
    rows = [(tree.pos[n], owners[tree.heads[n]], tree.relations[n]) for n in tops]
    return Parse(*zip(*rows, strict=True))
