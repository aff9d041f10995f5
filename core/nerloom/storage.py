"""Where nerloom keeps things, and how it writes them whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial"


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("NERLOOM_CACHE") or user_cache_path("nerloom"))


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to fill with a file or folder, which becomes `path` if all goes well."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        remove(draft)


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
