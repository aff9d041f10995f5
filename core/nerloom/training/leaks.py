"""Corpora share abstracts, so merging could train on another's dev or test split."""

import re
from collections.abc import Iterable, Sequence

from nerloom.documents.document import Document
from nerloom.documents.sentence import Sentence, sentences_of

_NO_LETTERS = re.compile(r"[\W_]+")


class HeldOut:
    """The sentences of dev and test documents, whatever their spacing, punctuation and case."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.ids: dict[str, set[str]] = {}
        """Of the documents that each sentence stands in."""
        for document in documents:
            for sentence in sentences_of(document):
                self.ids.setdefault(_key(sentence), set()).add(document.id)

    def has_sentence(self, sentence: Sentence) -> bool:
        return _key(sentence) in self.ids

    def has_document(self, id: str, sentences: Sequence[Sentence]) -> bool:
        """Whether half of its text is held out, or any of it under the same id.

        Corpora spell the same abstract differently, and unrelated files number theirs alike.
        """
        keys = list(map(_key, sentences))
        shared = [key for key in keys if key in self.ids]
        if any(id in self.ids[key] for key in shared):
            return True
        return bool(shared) and 2 * sum(map(len, shared)) >= sum(map(len, keys))


def _key(sentence: Sentence) -> str:
    text = "".join(sentence.words)
    return _NO_LETTERS.sub("", text).lower() or text
