"""The checks of file formats."""

from typing import Any

from nerloom.contracts.formats import Format
from nerloom.data.reading import Reader
from nerloom.data.writing import write
from nerloom.documents.document import Document
from nerloom.testing.corpus import EXTREMES, tiny_corpus
from nerloom.testing.subject import Subject, require, require_sound


def reading(subject: Subject) -> None:
    if subject.sample is None:
        writes = subject.entry.load().write is not Format.write
        require(writes, "it does not write, so give a file for it to read as `sample`")
        return
    reader = Reader(format=subject.name, options=subject.options, registry=subject.registry)
    documents = list(reader.read(subject.sample))
    require(documents, "it finds no document in the sample")
    for document in documents:
        require_sound(document)


def writing(subject: Subject) -> None:
    kind = subject.entry.load()
    if kind.write is Format.write:
        return
    extremes = [Document(f"extreme-{number}", text) for number, text in enumerate(EXTREMES)]
    settings: dict[str, Any] = {
        "format": subject.name,
        "options": subject.options,
        "registry": subject.registry,
    }
    for name, documents in [("tiny", tiny_corpus()), ("extremes", extremes)]:
        path = subject.folder / f"{name}{next(iter(kind.suffixes), '')}"
        write(documents, path, **settings)
        require(path.stat().st_size, "it writes nothing")
        if kind.read is not Format.read:
            back = list(Reader(**settings).read(path))
            for document in back:
                require_sound(document)
            require(_gist(back) == _gist(documents), "what it writes does not read back the same")


def _gist(documents: list[Document]) -> list[tuple[str, list[tuple[str, str]]]]:
    """What every format must keep, though it may change ids, order and spacing."""
    return sorted(
        ("".join(d.text.split()), sorted((e.text, e.label) for e in d.entities))
        for d in documents
        if d.text.strip()
    )
