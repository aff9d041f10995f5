"""File formats."""

from collections.abc import Iterator
from typing import Literal

from pydantic import PositiveInt

from nerloom.api import Component, Options, Scheme, hookimpl

NERLOOM_API = 1


class TaggedOptions(Options):
    scheme: Scheme | None = None
    """The tag scheme. Unset, any is read and BIO is written."""
    tags: list[str] | None = None
    """The tag that each number stands for, in a file whose tags are numbers."""


class TextColumnOptions(Options):
    text_column: str | list[str] | None = None
    """The text's column, or several to join; in JSON, also a dotted path. Unset: `text`, or
    `title` and `abstract`, or `sentence`, `note` or `body`."""
    id_column: str | None = None
    """The id's column. Unset, it is `id` or `pmid`, or else records are numbered."""


class ConllOptions(TaggedOptions):
    """One word to a line with its tag, and a blank line after each sentence."""

    word_column: PositiveInt | None = None
    """Counted from 1. Unset, it is the first that is neither tags nor an index."""
    tag_column: PositiveInt | None = None
    """Counted from 1. Unset, it is the one that holds entity tags."""


class JsonlOptions(TextColumnOptions):
    """JSON records, one to a line or in an array: text with spans, or tokens with tags or spans."""

    tags: list[str] | None = None
    """The tag that each number stands for, in a file whose tags are numbers."""
    offsets: Literal["characters", "tokens", "utf-16"] | None = None
    """The unit of the spans' offsets, where the records do not show it."""


class DoccanoOptions(TextColumnOptions):
    """doccano's JSON lines, whose offsets count UTF-16 code units."""

    tags: list[str] | None = None
    """The label that each number stands for, in a file whose labels are numbers."""


class LabelStudioOptions(TextColumnOptions):
    """Label Studio: tasks with predictions to import, and its JSON, JSON-MIN and CSV exports."""


class PubMedOptions(Options):
    """PubMed XML, from a search or the baseline: titles and abstracts, to read."""


class MedlineOptions(Options):
    """MEDLINE text, which PubMed saves as its own format or as .nbib, to read."""


class RisOptions(Options):
    """RIS, from Embase, Scopus, Zotero, EndNote and others: titles and abstracts, to read."""


class WebOfScienceOptions(Options):
    """Web of Science's plain text and tab-delimited exports: titles and abstracts, to read."""


class JatsOptions(Options):
    """JATS, the XML of PubMed Central's full articles, to read."""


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


class RowOptions(TextColumnOptions):
    rows: Literal["documents", "mentions"] = "documents"
    """What a written row is. Rows of mentions are for analysis, and cannot be read back."""


class TableOptions(RowOptions):
    """A table with a heading and columns of text. Mentions are JSON in the column `entities`."""

    quotes: bool = True
    """False reads quotation marks as plain text, for tables written without any quoting."""


class ParquetOptions(RowOptions):
    """A Parquet table, whose rows are read as JSON records are. It needs the extra `tables`."""

    tags: list[str] | None = None
    """The tag that each number stands for, in a file whose tags are numbers."""


class WorkbookOptions(TextColumnOptions):
    """An Excel or OpenDocument workbook, to read. It needs the extra `tables`."""

    sheet: str | int | None = None
    """The sheet to read. Unset, it is the first visible one that has a column of text."""


class TextOptions(Options):
    """Plain text, to read."""

    documents: Literal["file", "lines"] = "file"
    """Whether the file is one document, or each line that is not blank."""


class HtmlOptions(Options):
    """A page that shows the documents with their mentions and concepts, to write."""


@hookimpl
def nerloom_components() -> Iterator[Component]:
    for name, factory, options in [
        ("bioc", "bioc_xml:BioCXml", BioCOptions),
        ("bioc-json", "bioc_json:BioCJson", BioCJsonOptions),
        ("brat", "brat:Brat", BratOptions),
        ("conll", "conll:Conll", ConllOptions),
        ("conllu", "conllu:Conllu", ConlluOptions),
        ("csv", "tables.delimited:Csv", TableOptions),
        ("doccano", "doccano:Doccano", DoccanoOptions),
        ("html", "page:Page", HtmlOptions),
        ("jats", "articles.jats:Jats", JatsOptions),
        ("jsonl", "jsonl:JsonLines", JsonlOptions),
        ("label-studio", "label_studio:LabelStudio", LabelStudioOptions),
        ("medline", "articles.medline:Medline", MedlineOptions),
        ("parquet", "tables.parquet:Parquet", ParquetOptions),
        ("pubmed", "articles.pubmed:PubMed", PubMedOptions),
        ("pubtator", "pubtator:PubTator", PubTatorOptions),
        ("ris", "citations:Ris", RisOptions),
        ("text", "text:Text", TextOptions),
        ("tsv", "tables.delimited:Tsv", TableOptions),
        ("wos", "citations:WebOfScience", WebOfScienceOptions),
        ("xlsx", "tables.workbook:Workbook", WorkbookOptions),
    ]:
        yield Component("format", name, f"nerloom_formats.{factory}", options)
