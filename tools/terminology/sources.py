"""Reading the source files."""

import csv
import gzip
import lzma
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO

from nerloom_terminology.index.keys import key_of

# Longer names of supplementary records are systematic ones, which texts do not repeat.
MOST_TOKENS = 8
GENE_PRODUCT = re.compile(r"(.+) protein, (.+)")


def opened(path: Path) -> TextIO:
    opener: Any = lzma.open if path.suffix == ".xz" else gzip.open
    return opener(path, "rt", encoding="utf-8", newline="")


def rows(path: Path, quoting: Any = csv.QUOTE_NONE) -> Iterator[list[str]]:
    with opened(path) as file:
        yield from csv.reader(file, delimiter="\t", quoting=quoting)


def own_lines(name: str) -> list[str]:
    """Of a list that is kept beside this script."""
    return Path(__file__).with_name(name).read_text("utf-8").splitlines()


def short(names: Iterable[str]) -> list[str]:
    return [name for name in names if key_of(name).count(" ") <= MOST_TOKENS]


def product_names(names: Iterable[str]) -> list[str]:
    """MeSH's "Trp53 protein, mouse" gives Trp53."""
    return short(match[1] for name in names if (match := GENE_PRODUCT.fullmatch(name)))
