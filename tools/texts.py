"""The unlabelled text that the bundled vectors and models learn from.

It is a folder of `.jsonl.xz` files. A line has a `pmid`, and a `title` and an `abstract`, or else
an article's full `text`.
"""

import json
import lzma
from collections.abc import Iterator
from pathlib import Path

from nerloom import Document

# The models are judged on these articles, so nothing learns from them.
CRAFT_DEV = {"17194222", "17244351", "17425782", "17447844", "17590087", "17608565", "17696610"}


def documents_in(path: Path) -> Iterator[Document]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        for number, record in enumerate(map(json.loads, lines)):
            text = record.get("text") or f"{record['title']}\n\n{record['abstract']}"
            yield Document(record["pmid"] or f"{path.name}:{number}", text)


def training_text(folder: Path) -> dict[str, list[Document]]:
    """The documents of each file."""
    return {
        path.name.removesuffix(".jsonl.xz"): [
            d for d in documents_in(path) if d.id not in CRAFT_DEV
        ]
        for path in sorted(folder.glob("*.jsonl.xz"))
    }
