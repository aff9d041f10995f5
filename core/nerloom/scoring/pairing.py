"""Scoring another system's output, which may be ordered, split or spaced unlike the gold."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from os.path import commonprefix

from nerloom.data.corpora import Split, documents_of, read_test
from nerloom.data.reading import Reader
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.labels import Renames, check_renames, labels_in
from nerloom.errors import NerloomError, log
from nerloom.scoring.concepts import spellings
from nerloom.scoring.label_rule import LabelRule
from nerloom.scoring.scores import Evaluation, Scores


def score(
    gold: Split,
    predicted: Split,
    *,
    strict: bool = False,
    labels: Renames | None = None,
    reader: Reader | None = None,
) -> Scores:
    """Score any system's documents, or files, against the gold. `labels` renames on both sides."""
    return paired_evaluation(gold, predicted, strict, labels or {}, reader or Reader()).scores


def paired_evaluation(
    gold: Split, predicted: Split, strict: bool, renames: Renames, reader: Reader
) -> Evaluation:
    (wanted, corpus), found = read_test(gold, reader), list(documents_of(predicted, reader))
    check_renames(renames, labels_in(wanted + found))
    renamed = zip(LabelRule(typed=renames).renamed(found), found, strict=True)
    found = [_with_parses_of(old, new) for new, old in renamed]
    rule = LabelRule(known=labels_in(found), typed=renames)
    standard = rule.gold(wanted, corpus.labels(reader) if corpus else None)
    standard.check(strict)
    paired = standard.counted(pair(standard.documents, found))
    evaluation = standard.evaluate(
        paired, strict=strict, linked=paired if spellings(paired) else None
    )
    theirs, ours = labels_in(evaluation.predicted), labels_in(evaluation.gold)
    if theirs and ours and theirs.isdisjoint(ours):
        log.warning(
            f"the gold has {', '.join(sorted(ours))} and the predictions have "
            f"{', '.join(sorted(theirs))}. If they mean the same, give --labels OLD=NEW."
        )
    return evaluation


def _with_parses_of(old: Document, new: Document) -> Document:
    """A system's parses are a file's trees, once they have been written and read."""
    parses = old.parses or [tree for tree in old.trees if tree]
    is_parsed = parses and len(parses) == len(old.words or ())
    return replace(new, words=old.words, parses=parses) if is_parsed else new


def pair(gold: Sequence[Document], predicted: Sequence[Document]) -> Sequence[Document]:
    """The predictions as one document for each gold document, on the gold's offsets."""
    by_id = {document.id: document for document in predicted}
    orders = [predicted]
    if len(by_id) == len(predicted) and sorted(by_id) == sorted(d.id for d in gold):
        orders.insert(0, [by_id[document.id] for document in gold])
    for order in orders:
        if [document.text for document in order] == [document.text for document in gold]:
            return order
    return _transfer(gold, orders[0])


def _transfer(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Document]:
    """Carry mentions over by counting the characters that are not white space."""
    ours, theirs = (["".join(d.text.split()) for d in side] for side in (gold, predicted))
    firsts = list(accumulate(map(len, ours), initial=0))
    if (wanted := "".join(ours)) != (found := "".join(theirs)):
        at = len(commonprefix([wanted, found]))  # noqa: RUF071 (these are not paths)
        document = gold[min(bisect_right(firsts, at), len(gold)) - 1]
        raise NerloomError(
            f"the predictions are for another text. In the document {document.id!r} the gold "
            f"continues {wanted[at : at + 30]!r} and the predictions {found[at : at + 30]!r}."
        )
    offsets = [i for d in gold for i, character in enumerate(d.text) if not character.isspace()]
    moved: list[list[Entity]] = [[] for _ in gold]
    before = 0
    for document in predicted:
        ranks = list(accumulate((not c.isspace() for c in document.text), initial=before))
        before, size = ranks[-1], len(document.text)
        for entity in document.entities:
            solid = [(ranks[min(a, size)], ranks[min(b, size)]) for a, b in entity.ranges]
            solid = [(min(a, len(offsets) - 1), b) for a, b in solid]
            number = bisect_right(firsts, solid[0][0]) - 1
            # A mention that runs into the next document ends past this one, and matches nothing.
            past = len(gold[number].text) + 1
            ranges = tuple(
                (offsets[a], offsets[b - 1] + 1 if b <= firsts[number + 1] else past)
                for a, b in solid
            )
            fragments = ranges if entity.fragments else ()
            moved[number].append(
                replace(entity, start=ranges[0][0], end=ranges[-1][1], fragments=fragments, text="")
            )
    return [replace(document, entities=found) for document, found in zip(gold, moved, strict=True)]
