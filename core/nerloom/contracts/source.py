"""One input file, as a format reads it."""

import gzip
import io
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

from nerloom.contracts.signatures import binary_kind
from nerloom.documents.entity import Entity
from nerloom.errors import NerloomError, log, plural

MAX_DOCUMENT = 10_000_000
MAX_LINE = 100_000_000
MAX_WHOLE = 1_000_000_000
HEAD = 65_536
# PubMed exports a whole search on one line, so a block does not wait for the end of any line.
LONG_LINE = 1_000_000
NEARBY = 100
SHOWN = 10

# A declaration that is legible as ASCII is not in UTF-16. And UTF-8 takes in ASCII.
_XML_ENCODING = re.compile(
    rb"""<\?xml\s[^>]*?encoding\s*=\s*["'](?!utf|ucs|.{0,3}ascii)([\w.-]+)""", re.I
)
_ELLIPSIS = re.compile(r" ?(?:\.\.\.|\u2026) ?")


@dataclass
class Problems:
    """What was wrong with the input but did not stop the reading."""

    skip_invalid: bool = False
    keep: bool = False
    """Collect every message in `messages`, rather than logging the first few."""
    messages: list[str] = field(default_factory=list)
    count: int = 0
    skipped: int = 0
    omitted: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """What readers have left out, and how many from each file."""

    def add(self, message: str) -> None:
        self.count += 1
        if self.keep:
            self.messages.append(message)
        elif self.count <= SHOWN:
            log.warning(message)

    def summarise(self) -> None:
        if self.count > SHOWN and not self.keep:
            log.warning(f"{self.count - SHOWN:,} more problems; `nerloom inspect` lists them all.")
        report = self.messages.append if self.keep else log.warning
        for what, counts in self.omitted.items():
            more = f" and {plural(len(counts) - 1, 'other file')}" if len(counts) > 1 else ""
            report(f"{next(iter(counts))}{more}: {what}: {counts.total():,} left out.")
        self.omitted.clear()
        if self.skipped:
            log.warning(f"skipped {plural(self.skipped, 'invalid record')}.")


@dataclass(frozen=True, eq=False)
class InputFiles:
    """The files of one command, in order. Its sources share this object, so it can key a cache."""

    paths: Sequence[Path]


class Source:
    """A file, or standard input, that is read once: by `lines`, `blocks` or `text`."""

    def __init__(
        self,
        path: Path | None,
        encoding: str | None = None,
        problems: Problems | None = None,
        id: str | None = None,
        inputs: InputFiles | None = None,
    ) -> None:
        self.path = path
        self.name = str(path) if path else "<stdin>"
        self.encoding = encoding
        """What the user asked for, or else what an XML file declares; None means UTF-8."""
        name = unzipped(path or Path("stdin"))
        self.stem, self.suffix = name.stem, name.suffix.lower()
        self.id = id or self.stem
        """What to build document ids from, if the file has none. No other input shares it."""
        self.is_only_input = id is None
        self.inputs = inputs or InputFiles([path] if path else [])
        """For a format whose later files revise the earlier ones."""
        self.is_gold = False
        """True if the mentions are to be trained on, or scored against."""
        self._problems = problems or Problems()
        self._closing = ExitStack()
        self._rest = self._decode()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @cached_property
    def head(self) -> str:
        """The first whole lines, some 64,000 characters of them, to look at before reading."""
        return next(self._rest, "")

    def blocks(self) -> Iterator[str]:
        """The text in large pieces, for a parser that is fed. They may end inside a line."""
        yield self.head
        yield from self._rest

    def lines(self, *, keep_ends: bool = False) -> Iterator[tuple[int, str]]:
        """Each line after its number. LF, CRLF and CR all end a line."""
        number, unfinished = 0, list[str]()
        for block in chain(self.blocks(), [None]):
            unfinished.append(block or "")
            if block is not None and "\n" not in block and "\r" not in block:
                if sum(map(len, unfinished)) > MAX_LINE:
                    message = f"a line of over {MAX_LINE:,} characters."
                    raise NerloomError(self._at(number + 1, message))
                continue
            lines = io.StringIO("".join(unfinished), newline="").readlines()
            unfinished = [lines.pop()] if block and not block.endswith("\n") else []
            for line in lines:
                number += 1
                yield number, line if keep_ends else line.rstrip("\r\n")

    def text(self) -> str:
        """The whole text, with its line ends as they are."""
        blocks, size = [], 0
        for block in self.blocks():
            blocks.append(block)
            if (size := size + len(block)) > MAX_WHOLE:
                raise NerloomError(f"{self.name}: over {MAX_WHOLE:,} characters. Split the file.")
        return "".join(blocks)

    def beside(self, path: Path) -> "Source":
        """Another file of the same document, to be opened in a `with` statement."""
        return Source(path, self.encoding, self._problems)

    def warn(self, line: int | None, message: str) -> None:
        """Tell the user of something doubtful that is read all the same."""
        self._problems.add(self._at(line, message))

    def omit(self, what: str, count: int = 1) -> None:
        """Count what is in the file but is not read, under a plural noun. The user is told once."""
        if count:
            self._problems.omitted[what][self.name] += count

    def invalid(self, line: int | None, message: str) -> None:
        """Report a malformed record. This raises, unless the user asked to skip such records."""
        if not self._problems.skip_invalid:
            # Where an option is the fix, skipping would lose every record of the same shape.
            advice = "" if "--option" in message else " Fix it, or skip it with --skip-invalid."
            raise NerloomError(self._at(line, message + advice))
        self._problems.skipped += 1
        self.warn(line, message)

    def verified(self, entity: Entity, text: str, line: int | None) -> Entity:
        """Check an entity's stated text against its offsets, and report a mismatch.

        A mismatched mention moves if its text stands at just one place nearby. Otherwise it
        stays as the file has it, and is never trained on.
        """
        found = entity.covered(text)
        stated = entity.text or found
        # Line-based formats cannot hold the tabs and line ends inside a mention.
        flat, flat_found = re.sub(r"\s", " ", stated), re.sub(r"\s", " ", found)
        if entity.fragments:  # some tools mark the gaps
            flat, flat_found = _ELLIPSIS.sub(" ", flat), _ELLIPSIS.sub(" ", flat_found)
        if entity.end <= len(text) and flat_found in (flat, flat.rstrip(" ")):
            return replace(entity, text=found)
        message = f"the mention {stated!r} does not match the text at {entity.start}-{entity.end}"
        found = found[: len(stated) + NEARBY]
        low, high = max(entity.start - NEARBY, 0), entity.end + NEARBY
        start = text.find(stated, low, high)
        if not entity.text or entity.fragments or not 0 <= start == text.rfind(stated, low, high):
            self.warn(line, f"{message}, {found!r}; kept as written.")
            return entity
        end = start + len(stated)
        self.warn(line, f"{message}, {found!r}; moved to {start}-{end}, where it stands.")
        return replace(entity, start=start, end=end)

    def _at(self, line: int | None, message: str) -> str:
        return f"{self.name}:{line}: {message}" if line else f"{self.name}: {message}"

    def _open(self) -> io.TextIOWrapper:
        opener: Any = gzip.open if self.path and self.path.suffix.lower() == ".gz" else open
        raw = (
            self._closing.enter_context(opener(self.path, "rb")) if self.path else sys.stdin.buffer
        )
        if not self.encoding and hasattr(raw, "peek"):
            declared = _XML_ENCODING.match(raw.peek(200))
            self.encoding = declared and declared[1].decode()
        stream = io.TextIOWrapper(raw, self.encoding or "utf-8", "surrogateescape", newline="")
        self._closing.callback(stream.detach)
        return stream

    def _decode(self) -> Iterator[str]:
        line, first = 1, True
        try:
            stream = self._open()
            while block := stream.read(HEAD):
                block += "" if block.endswith("\n") else stream.readline(LONG_LINE)
                if first and (kind := binary_kind(block)):
                    raise NerloomError(self._at(line, kind))
                block.encode("utf-16-le")  # the quickest way to fail at a byte that was not decoded
                yield block.removeprefix("\ufeff") if first else block
                line, first = line + _line_ends(block), False
        except UnicodeError as error:
            if isinstance(error, UnicodeEncodeError):
                line += _line_ends(error.object[: error.start])
            message = f"not {self.encoding or 'UTF-8'} text. Name its encoding with --encoding."
            raise NerloomError(self._at(line, message)) from None
        except (OSError, EOFError, LookupError, zlib.error) as error:
            raise NerloomError(self._at(None, f"cannot be read: {error}")) from None


def unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _line_ends(text: str) -> int:
    return text.count("\n") or text.count("\r")
