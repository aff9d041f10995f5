"""One input file, as a format reads it."""

import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Self

from nerloom.documents.entity import Entity
from nerloom.errors import NerloomError, log, plural

MAX_DOCUMENT = 10_000_000
MAX_LINE = 100_000_000
MAX_WHOLE = 1_000_000_000
HEAD = 65_536
NEARBY = 100
SHOWN = 10

_UNDECODED = re.compile("[\udc80-\udcff]")


@dataclass
class Problems:
    """What was wrong with the input but did not stop the reading."""

    skip_invalid: bool = False
    keep: bool = False
    """Collect every message in `messages`, rather than logging the first few."""
    messages: list[str] = field(default_factory=list)
    count: int = 0
    skipped: int = 0

    def add(self, message: str) -> None:
        self.count += 1
        if self.keep:
            self.messages.append(message)
        elif self.count <= SHOWN:
            log.warning(message)

    def summarise(self) -> None:
        if self.count > SHOWN and not self.keep:
            log.warning(f"{self.count - SHOWN:,} more problems; `nerloom inspect` lists them all.")
        if self.skipped:
            log.warning(f"skipped {plural(self.skipped, 'invalid record')}.")


class Source:
    """A file, or standard input, that is read once: by `lines` or by `text`."""

    def __init__(self, path: Path | None, encoding: str | None, problems: Problems) -> None:
        self.path = path
        self.name = str(path) if path else "<stdin>"
        self.encoding = encoding
        """What the user asked for; None means UTF-8."""
        unzipped = Path(re.sub(r"(?i)\.gz$", "", path.name) if path else "stdin")
        self.stem, self.suffix = unzipped.stem, unzipped.suffix.lower()
        self._problems = problems
        self._closing = ExitStack()
        self._head: list[str] = []
        self._rest = self._decode()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    @cached_property
    def head(self) -> str:
        """The first whole lines, some 64,000 characters of them, to look at before reading."""
        size = 0
        for line in self._rest:
            self._head.append(line)
            if (size := size + len(line)) >= HEAD:
                break
        return "".join(self._head)

    def lines(self, *, keep_ends: bool = False) -> Iterator[tuple[int, str]]:
        """Each line after its number. LF, CRLF and CR all end a line."""
        for number, line in enumerate(chain(self._head, self._rest), 1):
            yield number, line if keep_ends else line.rstrip("\r\n")

    def text(self) -> str:
        """The whole text, with its line ends as they are."""
        whole = io.StringIO(newline="")
        for _, line in self.lines(keep_ends=True):
            whole.write(line)
            if whole.tell() > MAX_WHOLE:
                raise NerloomError(f"{self.name}: over {MAX_WHOLE:,} characters. Split the file.")
        return whole.getvalue()

    def beside(self, path: Path) -> "Source":
        """Another file of the same document, to be opened in a `with` statement."""
        return Source(path, self.encoding, self._problems)

    def warn(self, line: int | None, message: str) -> None:
        self._problems.add(self._at(line, message))

    def invalid(self, line: int | None, message: str) -> None:
        """Report a malformed record. This raises, unless the user asked to skip such records."""
        if not self._problems.skip_invalid:
            raise NerloomError(self._at(line, f"{message} Mend it, or go on with --skip-invalid."))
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
        settings = {
            "encoding": self.encoding or "utf-8",
            "errors": "surrogateescape",
            "newline": "",
        }
        if self.path is None:
            stream = io.TextIOWrapper(sys.stdin.buffer, **settings)  # type: ignore[arg-type]
            self._closing.callback(stream.detach)
            return stream
        opener = gzip.open if self.path.suffix.lower() == ".gz" else open
        return self._closing.enter_context(opener(self.path, "rt", **settings))  # type: ignore

    def _decode(self) -> Iterator[str]:
        number = 0
        try:
            stream = self._open()
            while line := stream.readline(MAX_LINE + 1):
                number += 1
                if len(line) > MAX_LINE:
                    raise NerloomError(self._at(number, f"a line of over {MAX_LINE:,} characters."))
                if not line.isascii() and _UNDECODED.search(line):
                    raise UnicodeError
                yield line.removeprefix("\ufeff") if number == 1 else line
        except UnicodeError:
            message = f"not {self.encoding or 'UTF-8'} text. Name its encoding with --encoding."
            raise NerloomError(self._at(number, message)) from None
        except (OSError, EOFError, LookupError, zlib.error) as error:
            raise NerloomError(self._at(None, f"cannot be read: {error}")) from None
