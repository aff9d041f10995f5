"""One self-contained page, with no script."""

from collections.abc import Iterable
from html import escape

from nerloom.api import Document, Format, Match, Source, Target, highlight

_HEAD = """<!doctype html>
<html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Entities</title>
<style>
body { font: 16px system-ui, sans-serif; color: #1c2430; max-width: 54rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { font-size: .85rem; color: #5b6675; margin: 1.5rem 0 .3rem; overflow-wrap: anywhere }
article { content-visibility: auto; contain-intrinsic-size: auto 12rem }
</style>
"""


class Page(Format):
    suffixes = (".html", ".htm")

    @classmethod
    def match(cls, source: Source) -> Match:
        return Match.POSSIBLE if super().match(source) else Match.NO

    def keeps(self, key: str) -> bool:
        return True  # a page is a view, so nobody expects the details back

    def write(self, documents: Iterable[Document], target: Target) -> None:
        target.stream.write(_HEAD)
        for document in documents:
            heading = f"<h2>{escape(document.id)}</h2>"
            target.stream.write(f"<article>{heading}{highlight(document)}</article>\n")
        target.stream.write("</html>\n")
