"""A folder that a command fills: claimed, locked, and changed only where the files are ours."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from nerloom.errors import NerloomError
from nerloom.files.storage import PARTIAL, locked, remove, writing_to

LOCK = ".nerloom.lock"
# A new result's names as it is written, as the old one is removed, and as it is moved into place.
DRAFT, READY, WHOLE = ".nerloom-draft", ".nerloom-ready", ".nerloom-whole"


@dataclass(frozen=True)
class Layout:
    """What one command keeps in its folder."""

    recognise: Callable[[Path], bool]
    """Whether the command has written there before."""
    files: Sequence[str] = ()
    """What a new result replaces. The first says that the others are whole."""
    reserved: Sequence[str] = ("*",)
    """Patterns that nothing may match in a folder that is not yet the command's."""


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    layout: Layout

    @property
    def draft(self) -> Path:
        """Where a new result grows while the old one stays usable."""
        return self.path / DRAFT

    @property
    def is_used(self) -> bool:
        return self.layout.recognise(self.path)

    @contextmanager
    def claimed(self) -> Iterator["OutputFolder"]:
        """Hold the folder against other processes. If it is new and stays empty, it goes again."""
        if self.path.is_file():
            raise NerloomError(f"{self.path}: this is a file. Give --out a folder.")
        is_new = not self.path.exists()
        try:
            with locked(self.path, self.path / LOCK):
                self._finish_swap()
                self._refuse_other_files()
                remove(*self.path.glob(f".*{PARTIAL}"))
                yield self
        finally:
            if is_new and self.path.exists() and not any(self.path.iterdir()):
                self.path.rmdir()

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        """Yield an empty draft, which is swapped in if all goes well."""
        remove(self.draft)
        try:
            with writing_to(self.path):
                self.draft.mkdir()
                yield self.draft
                self.swap_in()
        finally:
            remove(self.draft)

    def swap_in(self) -> None:
        """Replace our files with the draft's. If that is cut short, the next claim finishes it."""
        gc.collect()  # Windows moves no file that a discarded model still has mapped
        self.draft.rename(self.path / READY)
        self._finish_swap()

    def _finish_swap(self) -> None:
        ready, whole = self.path / READY, self.path / WHOLE
        if ready.exists():
            for name in self.layout.files:
                old, new = self.path / name, ready / name
                if old.exists() and new.exists():
                    new.chmod(old.stat().st_mode)
                remove(old)
            ready.rename(whole)
        files = [file.relative_to(whole) for file in whole.rglob("*") if file.is_file()]
        for file in sorted(files, key=lambda file: str(file) == self.layout.files[0]):
            (self.path / file).parent.mkdir(parents=True, exist_ok=True)
            (whole / file).replace(self.path / file)
        remove(whole)

    def _refuse_other_files(self) -> None:
        if self.is_used or self.layout.recognise(self.draft):
            return
        for pattern in self.layout.reserved:
            for found in self.path.glob(pattern):
                if found.name not in (LOCK, DRAFT) and not found.name.endswith(PARTIAL):
                    raise NerloomError(
                        f"{self.path}: this folder is in use: it holds other files, such as "
                        f"{found.name}. Give --out a new or empty folder."
                    )
