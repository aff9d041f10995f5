"""One self-contained page, to read documents in."""

from collections.abc import Iterable

from nerloom.api import Document, Format, Match, Source, Target, documents_page


class Page(Format):
    suffixes = (".html", ".htm")

    @classmethod
    def match(cls, source: Source) -> Match:
        return Match.POSSIBLE if super().match(source) else Match.NO

    def keeps(self, key: str) -> bool:
        return True  # a page is a view, so nobody expects the details back

    def write(self, documents: Iterable[Document], target: Target) -> None:
        for piece in documents_page(documents):
            target.stream.write(piece)
