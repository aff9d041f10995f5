"""Plain text."""

from collections.abc import Iterator

from nerloom.api import Document, Format, Match, NerloomError, Source


class Text(Format):
    suffixes = (".txt", ".text", ".md")

    @classmethod
    def match(cls, source: Source) -> Match:
        # Many formats are saved as .txt, so any that knows the file comes first.
        return Match.POSSIBLE if source.suffix in ("", *cls.suffixes) else Match.NO

    def read(self, source: Source) -> Iterator[Document]:
        if "\0" in source.head:
            raise NerloomError(f"{source.name}: not plain text. If it is UTF-16, see --encoding.")
        if self.options.documents == "file":
            yield Document(source.id, source.text())
        else:
            lines = source.lines()
            yield from (Document(f"{source.id}-{n}", line) for n, line in lines if line.strip())
