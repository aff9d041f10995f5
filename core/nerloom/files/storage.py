"""Where nerloom keeps things, and how it writes them whole or not at all."""

import errno
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from nerloom.errors import NerloomError

PARTIAL = ".partial"


class WriteError(NerloomError, OSError):
    """Also an OSError, which a caller that can do without a cache may suppress."""


def cache_folder() -> Path:
    """Where downloads, parses and compiled terminologies are kept."""
    return Path(os.environ.get("NERLOOM_CACHE") or user_cache_path("nerloom")).absolute()


@contextmanager
def writing_to(path: Path | str) -> Iterator[None]:
    """Turn the system's errors into a message with the path and the fix."""
    try:
        yield
    except (WriteError, BrokenPipeError):
        raise
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        fix = "The disk is full: make room, or" if is_full else "Check the path, or"
        is_cached = Path(path).absolute().is_relative_to(cache_folder())
        fix += " set NERLOOM_CACHE to another folder." if is_cached else " write elsewhere."
        raise WriteError(f"{path}: cannot be written ({error.strerror or error}). {fix}") from error


@contextmanager
def atomic(path: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a path to fill with a file or folder, which becomes `path` if all goes well.

    Without `sync`, it does not wait for the disk, and a power cut may leave the file empty.
    """
    with writing_to(path):
        path = Path(os.path.realpath(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
        try:
            if path.is_file():  # so that a private file is private while it is written, too
                draft.touch(0o600)
            yield draft
            if sync and draft.is_file():
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            remove(draft)


@contextmanager
def locked(output: Path, lock_file: Path) -> Iterator[None]:
    """Hold an output against other processes."""
    from filelock import FileLock, Timeout  # here, as tagging to stdout should start quickly

    with writing_to(output):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(lock_file)
        with suppress(Timeout):
            lock.acquire(blocking=False)
    if not lock.is_locked:
        raise NerloomError(f"{output}: another nerloom is writing here. Wait, or write elsewhere.")
    try:
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release instead
            lock_file.unlink()
        lock.release()


def write_json(path: Path, value: Any, indent: int | None = None) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(value, indent=indent) + "\n", "utf-8")


def peek_json(path: Path) -> dict[str, Any]:
    """The mapping in a file that may be absent or another program's, and is then empty."""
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


def is_inside(path: Path, folder: Path | str) -> bool:
    """Whether a path is this file or folder, or lies in it, by whatever links."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
