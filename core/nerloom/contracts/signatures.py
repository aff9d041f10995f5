"""Files that are no plain text, known by how they start, and what to do with each."""

import re

# A byte that does not decode stands in the text as U+DC00 plus its value.
_BINARY = {
    r"PK\x03\x04.*word/": "this is a Word document. Save it as plain text.",
    r"PK\x03\x04.*xl/": "this is an Excel workbook. End its name with .xlsx.",
    r"PK\x03\x04": "this is a zip archive. Unpack it, and name the folder.",
    r"[^\n]{257}ustar[\0 ].[\0 0]": "this is a tar archive. Unpack it, and name the folder.",
    r"%PDF-\d": "this is a PDF. Extract its text first, as with pdftotext.",
    r"PAR1\x15": "this is a Parquet file. End its name with .parquet.",
    r"\udcd0\udccf\x11": "this is an old Office file. Save it as plain text or .xlsx.",
    r"\x1f\udc8b": "this is compressed with gzip. End its name with .gz, or unpack it.",
    r"BZh\d1AY|\udcfd7zXZ|7z\udcbc|Rar!\x1a|\(\udcb5/": "this is compressed. Unpack it first.",
    r"\udcff\udcfe|\udcfe\udcff": "not UTF-8 text but UTF-16. Give --encoding utf-16.",
    r"([^\0]\0){2}": "not UTF-8 text but UTF-16. Give --encoding utf-16-le.",
    r"(\0[^\0]){2}": "not UTF-8 text but UTF-16. Give --encoding utf-16-be.",
}
_FOREIGN = {
    r"#FORMAT=WebAnno": "this is WebAnno TSV. Export CoNLL 2002 or BioC instead.",
    # The first record is numbered, or starts with its journal and year. Each ends in its PMID.
    r"\s*(\d+\. |[^\r\n]{2,200}\. [12]\d{3}[ ;:.]).*[\r\n]PMID: \d+ *(\[.{1,40}\])?\s*([\r\n]|$)"
    r"|\s*1: .{1,3000}\sPMID:\s+\d+[.;]": (
        "this is PubMed's Abstract or Summary text, which mixes titles with authors and their "
        "addresses. In PubMed, save with the format `PubMed`. To read it as prose: --from text."
    ),
    r"\s*(%[^\r\n]*+\s++)*+@\w+\{[^\s,]*,\s*\w+\s*=": "this is BibTeX. Export RIS instead.",
    r"\s*%0 \w[^\r\n]*\s+%\w ": "this is EndNote's tagged text. Export RIS instead.",
    r"\s*RT [A-Z][^\r\n]*\s+(SR|ID|A1|T1) ": "this is RefWorks' tagged text. Export RIS instead.",
    r"\s*Scopus\s+EXPORT DATE": "this is Scopus's plain text. Export RIS or CSV instead.",
    r"\{\\rtf\d": "this is RTF. Save it as plain text.",
    r"(?i)\s*<(!doctype html|html)[ >]": "this is a web page. Save it as plain text.",
}


def binary_kind(start: str) -> str | None:
    """What a file is that no reader of text could use."""
    return _kind(_BINARY, start)


def foreign_kind(start: str) -> str | None:
    """What a text file is that would be misread as prose, unless a plugin knows its format."""
    return _kind(_FOREIGN, start)


def _kind(signatures: dict[str, str], start: str) -> str | None:
    return next((kind for sign, kind in signatures.items() if re.match(sign, start, re.S)), None)
