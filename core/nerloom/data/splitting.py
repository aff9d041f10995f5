"""Splitting documents into train, dev and test."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nerloom.data.catalogue import SPLITS
from nerloom.data.reading import Reader, read_inputs
from nerloom.data.writing import Output, writable_format, write
from nerloom.documents.document import Document
from nerloom.errors import NerloomError, log, plural
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import is_inside, peek_json, write_json

DEFAULTS = {"dev": 0.1, "test": 0.1, "seed": 0}
# Hidden, so that reading the folder gives only documents.
RECORD = ".nerloom-split.json"


@dataclass
class _Group:
    """Documents that stay together, or all those of one split."""

    places: list[int] = field(default_factory=list)
    labels: Counter[str] = field(default_factory=Counter)

    def add(self, other: "_Group") -> None:
        self.places += other.places
        self.labels.update(other.labels)


def split_files(
    inputs: Sequence[str], output: Output, reader: Reader, **asked: Any
) -> dict[str, list[Document]]:
    """Write the splits of some files to a folder that `train --data` takes.

    The folder's documents keep their splits, unless another `dev`, `test` or `seed` is asked for.
    """
    out, format = Path(output.path), output.format or "jsonl"
    writer = writable_format(format, {}, reader.registry)
    ending = "" if writer.writes_folder else "".join(writer.suffixes[:1])
    before = peek_json(out / RECORD)
    asked = {key: value for key, value in asked.items() if value is not None}
    settings = {key: asked.get(key, before.get(key, DEFAULTS[key])) for key in DEFAULTS}
    old = {n: out / Path(n + before["ending"]).name for n in SPLITS if n in before.get("sizes", ())}
    layout = Layout(
        recognise=lambda folder: (folder / RECORD).is_file(),
        files=[RECORD, *(path.name for path in old.values())],
        reserved=[f"*{name}*" for name in SPLITS],
    )
    with OutputFolder(out, layout).claimed() as folder:
        if folder.is_used and not output.overwrite:
            raise NerloomError(f"{out}: this folder holds splits. Replace them with --overwrite.")
        own = Reader(format=before.get("format"), registry=reader.registry)
        held = {name: list(own.read(path)) for name, path in old.items() if path.exists()}
        others = [i for i in inputs if not any(is_inside(Path(i), path) for path in old.values())]
        new = list(read_inputs(others, "-", replace(reader, gold=True), list(old.values())))
        documents = list(new)
        for name, path in old.items():
            if any(is_inside(path, given) or is_inside(Path(given), path) for given in inputs):
                documents += _only_in(path, held.get(name, ()), new)
        if gone := {_key(d) for part in held.values() for d in part} - set(map(_key, documents)):
            log.warning(f"left out {plural(len(gone), 'text')} of the old splits, now in no input.")
        if any(before.get(key, value) != value for key, value in asked.items()):
            log.warning("the documents change splits, so score no earlier model on the new ones.")
            held = {}
        splits = split(documents, earlier=held, **settings)
        for name in splits:
            if (path := out / (name + ending)).exists() and path not in old.values():
                raise NerloomError(f"{path}: not written by `nerloom split`. Give another --out.")
        with folder.replacing() as draft:
            for name, part in splits.items():
                write(part, draft / (name + ending), format=format, registry=reader.registry)
            sizes = {name: len(part) for name, part in splits.items()}
            record = {"format": format, "ending": ending, "sizes": sizes}
            write_json(draft / RECORD, settings | record)
    return splits


def _only_in(path: Path, held: Iterable[Document], given: Sequence[Document]) -> list[Document]:
    """The documents of an old split that were not read from another input too."""

    def mentions(document: Document) -> list[tuple[str, str]]:
        return sorted((e.label, "".join(e.text.split())) for e in document.entities)

    copies, rest = defaultdict(list), []
    for document in given:
        copies[_key(document)].append(mentions(document))
    for document in held:
        if not (candidates := copies[_key(document)]):
            rest.append(document)
        elif mentions(document) in candidates:
            candidates.remove(mentions(document))
        else:
            raise NerloomError(
                f"{path}: another input has the document {document.id!r} with other mentions. "
                "Name only the inputs whose mentions to keep."
            )
    return rest


def split(
    documents: Sequence[Document],
    *,
    dev: float,
    test: float,
    seed: int,
    earlier: Mapping[str, Sequence[Document]] | None = None,
) -> dict[str, list[Document]]:
    """Each split whose share is not 0, with its documents in their order.

    A document stays in the `earlier` split that has its text, or its id with a text since edited.
    """
    if not (dev >= 0 and test >= 0 and dev + test < 1):
        raise NerloomError(
            "--dev and --test are fractions, such as 0.1, that leave some for train."
        )
    total, shares = len(documents), {"test": test, "dev": dev}
    held_out = {name: max(round(total * share), 1) for name, share in shares.items() if share}
    sizes = {"train": max(total - sum(held_out.values()), 1), **held_out}
    homes = {_key(d): (name, d.id) for name in sizes for d in (earlier or {}).get(name, ())}
    texts = set(map(_key, documents))
    edited = {id: name for key, (name, id) in homes.items() if key not in texts}
    fixed = {_key(d): edited[d.id] for d in documents if d.id in edited}
    splits = deal(documents, sizes, seed, fixed | {key: name for key, (name, _) in homes.items()})
    return {name: splits[name] for name in SPLITS if name in splits}


def deal(
    documents: Sequence[Document],
    sizes: Mapping[str, int],
    seed: int,
    fixed: Mapping[str, str] | None = None,
) -> dict[str, list[Document]]:
    """Splits of about these sizes, none of them empty, with equal texts kept together.

    This is iterative stratification: the documents of the rarest label are dealt first, each to
    the split that most lacks that label. `fixed` has the split of some texts, by their keys.
    """
    groups, splits = _groups(documents, seed), {name: _Group() for name in sizes}
    holders = Counter(label for group in groups.values() for label in group.labels)
    totals = Counter(entity.label for document in documents for entity in document.entities)
    for key, name in (fixed or {}).items():
        splits[name].add(groups.pop(key, _Group()))
    waiting = list(groups.values())
    if len(waiting) < (unfilled := sum(not part.places for part in splits.values())):
        texts = plural(len(waiting), "new text" if fixed else "different text")
        raise NerloomError(f"{texts} cannot fill {plural(unfilled, 'split')}.")

    def rarest(group: _Group) -> tuple[int, str]:
        return min(
            ((holders[label], label) for label in group.labels), default=(len(documents), "")
        )

    for left, group in zip(range(len(waiting), 0, -1), sorted(waiting, key=rarest), strict=True):
        label = rarest(group)[1]
        room = {name: sizes[name] - len(splits[name].places) for name in splits}
        empty = [name for name in splits if not splits[name].places]
        fitting = [name for name in splits if room[name] >= len(group.places)]
        choices = empty if len(empty) == left else fitting or [max(room, key=room.__getitem__)]
        # The least of its share of the label, or of the documents. The first wins a tie.
        filled = {
            name: splits[name].labels[label] / (totals[label] * sizes[name])
            if label
            else -room[name] / sizes[name]
            for name in choices
        }
        splits[min(filled, key=filled.__getitem__)].add(group)
    return {name: [documents[place] for place in sorted(splits[name].places)] for name in splits}


def _groups(documents: Sequence[Document], seed: int) -> dict[str, _Group]:
    """By their texts' key, in an order that only the seed decides."""
    groups: dict[str, _Group] = defaultdict(_Group)
    for place, document in enumerate(documents):
        groups[_key(document)].add(_Group([place], Counter(e.label for e in document.entities)))
    keys = sorted(groups)
    random.Random(seed).shuffle(keys)
    return {key: groups[key] for key in keys}


def _key(document: Document) -> str:
    """The same for texts that are equal but for case and spacing."""
    return "".join(document.text.casefold().split())
