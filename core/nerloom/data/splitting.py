"""Sharing documents out into train, dev and test."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from nerloom.data.reading import Reader, read_inputs
from nerloom.data.writing import writable_format, write
from nerloom.documents.document import Document
from nerloom.errors import NerloomError, plural
from nerloom.files.output_folder import Layout, OutputFolder
from nerloom.files.storage import peek_json, write_json

SPLITS = ("train", "dev", "test")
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
    inputs: Sequence[str],
    out: Path,
    *,
    dev: float,
    test: float,
    seed: int,
    format: str,
    overwrite: bool,
    reader: Reader,
) -> dict[str, list[Document]]:
    """Write the splits of some files to a folder that `train --data` takes."""
    writer = writable_format(format, {}, reader.registry)
    ending = "" if writer.writes_folder else "".join(writer.suffixes[:1])
    before = peek_json(out / RECORD)
    old = [
        Path(f"{name}{before['ending']}").name for name in SPLITS if name in before.get("sizes", ())
    ]
    layout = Layout(
        recognise=lambda folder: (folder / RECORD).is_file(),
        files=[RECORD, *old],
        reserved=[f"*{name}*" for name in SPLITS],
    )
    with OutputFolder(out, layout).claimed() as folder:
        if folder.is_used and not overwrite:
            raise NerloomError(f"{out}: this folder holds splits. Replace them with --overwrite.")
        documents = read_inputs(inputs, "-", reader, leaving=[out / name for name in old])
        splits = split(list(documents), dev=dev, test=test, seed=seed)
        for name in splits:
            if name + ending not in old and (path := out / (name + ending)).exists():
                raise NerloomError(f"{path}: this is no split of ours. Give --out another folder.")
        with folder.replacing() as draft:
            for name, part in splits.items():
                write(part, draft / (name + ending), format=format, registry=reader.registry)
            sizes = {name: len(part) for name, part in splits.items()}
            write_json(draft / RECORD, {"seed": seed, "ending": ending, "sizes": sizes})
    return splits


def split(
    documents: Sequence[Document], *, dev: float, test: float, seed: int
) -> dict[str, list[Document]]:
    """Each split whose share is not 0, with its documents in their order."""
    if not (dev >= 0 and test >= 0 and dev + test < 1):
        raise NerloomError("--dev and --test are shares, such as 0.1, that leave some for train.")
    total, shares = len(documents), {"test": test, "dev": dev}
    held_out = {name: max(round(total * share), 1) for name, share in shares.items() if share}
    splits = deal(documents, {"train": max(total - sum(held_out.values()), 1), **held_out}, seed)
    return {name: splits[name] for name in SPLITS if name in splits}


def deal(
    documents: Sequence[Document], sizes: Mapping[str, int], seed: int
) -> dict[str, list[Document]]:
    """Splits of about these sizes, none of them empty, with equal texts kept together.

    This is iterative stratification: the documents of the rarest label are dealt first, each to
    the split that most lacks that label.
    """
    waiting = _groups(documents, seed)
    if len(waiting) < len(sizes):
        texts = plural(len(waiting), "different text")
        raise NerloomError(f"{texts} cannot fill {plural(len(sizes), 'split')}.")
    totals = Counter(entity.label for document in documents for entity in document.entities)
    holders = Counter(label for group in waiting for label in group.labels)

    def rarest(group: _Group) -> tuple[int, str]:
        return min(
            ((holders[label], label) for label in group.labels), default=(len(documents), "")
        )

    splits = {name: _Group() for name in sizes}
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


def _groups(documents: Sequence[Document], seed: int) -> list[_Group]:
    """Of texts that are equal but for case and spacing, in an order that only the seed decides."""
    by_text: dict[str, _Group] = defaultdict(_Group)
    for place, document in enumerate(documents):
        labels = Counter(entity.label for entity in document.entities)
        by_text["".join(document.text.casefold().split())].add(_Group([place], labels))
    groups = [by_text[text] for text in sorted(by_text)]
    random.Random(seed).shuffle(groups)
    return groups
