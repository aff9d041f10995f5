"""What each output of a bulk job was made from, so that none is kept once it is stale."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from nerloom.data.reading import Reader, format_classes
from nerloom.errors import NerloomError, log, plural
from nerloom.files.output_folder import Layout
from nerloom.files.storage import PARTIAL, peek_json, remove, write_json
from nerloom.specs.fingerprint import Fingerprint, changes, content_hash, digest

RECORD = ".nerloom-job.json"
LAYOUT = Layout(lambda path: (path / RECORD).is_file())


class Task(NamedTuple):
    source: Path
    target: Path


@dataclass(frozen=True)
class Ledger:
    """An entry is written before its output, and a stale output is removed before that."""

    out: Path
    settings: Fingerprint
    reader: Reader

    def begin(self, tasks: Sequence[Task], overwrite: bool) -> list[Task]:
        """Enter the tasks, and return those that are yet to be done."""
        before = peek_json(self.out / RECORD)
        entries = before.pop("outputs", {})
        if (changed := changes(before and {"only": [], **before}, self.settings)) and not overwrite:
            raise NerloomError(
                f"{self.out}: begun with another model or other settings ({', '.join(changed)}). "
                "Start anew with --overwrite."
            )
        if "model" not in before:  # the first release entered no outputs
            entries = {self._name(file): None for file in self.out.rglob("[!.]*")}
        formats, left = format_classes(self.reader.registry).values(), []
        for task in tasks:
            files = [task.source, *(c for kind in formats for c in kind.companions(task.source))]
            made_from = {"input": content_hash(files), "settings": digest(self.settings)}
            entry = {"source": str(task.source), **made_from}
            if overwrite or not self._is_done(
                task, entries.get(self._name(task.target), {}), entry
            ):
                left.append(task)
            entries[self._name(task.target)] = entry
        if changed:
            self._mark_others_stale(entries, tasks)
        self._clear(left, len(tasks), overwrite)
        write_json(self.out / RECORD, self.settings | {"outputs": entries})
        return left

    def _is_done(self, task: Task, before: dict[str, Any] | None, now: dict[str, Any]) -> bool:
        if not task.target.exists():
            return False
        if before is None:
            return self._has_same_text(task)
        source = before.get("source", now["source"])
        if (
            before.get("input") != now["input"]
            and source != now["source"]
            and Path(source).exists()
        ):
            raise NerloomError(
                f"{task.target} holds the mentions of {source}, and {task.source} would replace "
                "them. Name another folder with -o, or give --overwrite."
            )
        return before | {"source": now["source"]} == now

    def _has_same_text(self, task: Task) -> bool:
        output = Reader(format=self.settings["format"], registry=self.reader.registry)
        try:
            sides = self.reader.read(task.source), output.read(task.target)
            given, written = ("".join(w for d in side for w in d.text.split()) for side in sides)
        except NerloomError:  # such as a page, which cannot be read back
            return task.target.stat().st_mtime >= task.source.stat().st_mtime
        return given == written

    def _mark_others_stale(self, entries: dict[str, Any], tasks: Sequence[Task]) -> None:
        if others := entries.keys() - {self._name(task.target) for task in tasks}:
            log.warning(f"{self.out} also holds other files' outputs, made with other settings.")
            entries.update({name: entries[name] or {} for name in others})

    def _clear(self, left: Sequence[Task], total: int, overwrite: bool) -> None:
        if len(left) < total:
            log.info(f"{total - len(left):,} of {plural(total, 'file')} tagged already")
        stale = [task.target for task in left if task.target.exists()]
        if stale and not overwrite:
            count = plural(len(stale), "output")
            log.warning(f"{count} came from other input or settings, and will be made again.")
        for path in [*stale, *self.out.rglob(f".*{PARTIAL}")]:
            remove(path)

    def _name(self, target: Path) -> str:
        return target.relative_to(self.out).as_posix()
