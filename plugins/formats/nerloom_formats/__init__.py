"""File formats."""

from collections.abc import Iterator
from typing import Literal

from pydantic import PositiveInt

from nerloom.api import Component, Options, Scheme, hookimpl

NERLOOM_API = 1


class TaggedOptions(Options):
    scheme: Scheme | None = None
    """The tag scheme. Unset, any is read and BIO is written."""


class ConllOptions(TaggedOptions):
    """One word to a line with its tag, and a blank line after each sentence."""

    word_column: PositiveInt | None = None
    """Counted from 1. Unset, it is the first that is neither tags nor an index."""
    tag_column: PositiveInt | None = None
    """Counted from 1. Unset, it is the one that holds entity tags."""


class JsonlOptions(Options):
    """One JSON object to a line: text with entities, or tokens with tags or spans."""

    tags: list[str] | None = None
    """The tag that each number stands for, in a file whose tags are numbers."""
    offsets: Literal["characters", "tokens"] | None = None
    """What spans count, in a file whose records have both a text and tokens."""


class ConlluOptions(TaggedOptions):
    """CoNLL-U, with entity tags in the MISC column."""

    tag_key: str | None = None
    """The MISC key of the tags. Unset, `name`, `NE` and `NER` are read, and `name` is written."""


class PubTatorOptions(Options):
    """PubTator's titles, abstracts, mentions and relations."""


class BioCOptions(Options):
    """BioC XML. It also reads BioC JSON."""


class BioCJsonOptions(Options):
    """BioC JSON, and the exports of PubTator3."""


class BratOptions(Options):
    """brat standoff: a folder with a .txt and an .ann file for each document."""


class TableOptions(Options):
    """A table with a heading and a column of text. Mentions are JSON in the column `entities`."""

    text_column: str | None = None
    """Its heading. Unset, it is `text`, or else `abstract`, `sentence`, `note` or `body`."""
    id_column: str | None = None
    """Its heading. Unset, it is `id` or `pmid`, or else rows are numbered."""
    quotes: bool = True
    """False reads quotation marks as plain text, for tables written without any quoting."""
    rows: Literal["documents", "mentions"] = "documents"
    """What a written row is. Rows of mentions omit the text, and cannot be read back."""


class TextOptions(Options):
    """Plain text, to read."""

    documents: Literal["file", "lines"] = "file"
    """Whether the file is one document, or each line that is not blank."""


class HtmlOptions(Options):
    """A page with the entities highlighted, to write."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    for name, factory, options in [
        ("bioc", "bioc_xml:BioCXml", BioCOptions),
        ("bioc-json", "bioc_json:BioCJson", BioCJsonOptions),
        ("brat", "brat:Brat", BratOptions),
        ("conll", "conll:Conll", ConllOptions),
        ("conllu", "conllu:Conllu", ConlluOptions),
        ("csv", "table:Csv", TableOptions),
        ("html", "page:Page", HtmlOptions),
        ("jsonl", "jsonl:JsonLines", JsonlOptions),
        ("pubtator", "pubtator:PubTator", PubTatorOptions),
        ("text", "text:Text", TextOptions),
        ("tsv", "table:Tsv", TableOptions),
    ]:
        yield Component("format", name, f"nerloom_formats.{factory}", options)
