"""Where nerloom keeps things, and how it writes them whole or not at all."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

PARTIAL = ".partial"


def cache_folder() -> Path:
    """Where downloads, parses and compiled terminologies are kept."""
    return Path(os.environ.get("NERLOOM_CACHE") or user_cache_path("nerloom"))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to fill with a file or folder, which becomes `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        if path.is_file():  # so that a private file is private while it is written, too
            draft.touch(0o600)
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        replace_keeping_mode(draft, path)
    finally:
        remove(draft)


def replace_keeping_mode(new: Path, old: Path) -> None:
    if old.exists():
        shutil.copymode(old, new)
    new.replace(old)


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(value, indent=indent) + "\n", "utf-8")


def peek_json(path: Path) -> dict[str, Any]:
    """The mapping in a file that may be absent or a stranger's, and is then empty."""
    try:
        return dict(json.loads(path.read_text("utf-8-sig")))
    except (OSError, ValueError, TypeError):
        return {}


def is_output(file: Path, output: str) -> bool:
    """Whether a file is the output with this path, or the one that `-` is redirected to."""
    try:
        target = os.fstat(sys.stdout.fileno()) if output == "-" else Path(output).stat()
        return file.is_file() and os.path.samestat(file.stat(), target)
    except OSError:
        return False


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
