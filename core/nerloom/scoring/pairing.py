"""Scoring another system's output, which may be ordered, split or spaced unlike the gold."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from os.path import commonprefix

from nerloom.data.corpora import Split, documents_of, read_test
from nerloom.data.reading import Reader
from nerloom.documents.document import Document, Entity
from nerloom.documents.labels import Renames, check_renames, labels_in, name_untyped, relabel
from nerloom.errors import NerloomError, log, plural
from nerloom.scoring.scores import Scores, Trial, compare


def score(
    gold: Split,
    predicted: Split,
    *,
    strict: bool = False,
    labels: Renames | None = None,
    reader: Reader | None = None,
) -> Scores:
    """Score any system's documents, or files, against the gold. `labels` renames on both sides."""
    return paired_trial(gold, predicted, strict, labels or {}, reader or Reader()).scores


def paired_trial(
    gold: Split, predicted: Split, strict: bool, renames: Renames, reader: Reader
) -> Trial:
    wanted, found = read_test(gold, reader)[0], list(documents_of(predicted, reader))
    check_renames(renames, labels_in(wanted + found))
    wanted, found = ([relabel(d, renames) for d in side] for side in (wanted, found))
    wanted = name_untyped(wanted, labels_in(found))
    found = name_untyped(found, labels_in(wanted))
    check_gold(wanted, strict)
    if (theirs := labels_in(found)) and (ours := labels_in(wanted)) and theirs.isdisjoint(ours):
        log.warning(
            f"the gold has {', '.join(sorted(ours))} and the predictions have "
            f"{', '.join(sorted(theirs))}. If they mean the same, give --labels OLD=NEW."
        )
    paired = pair(wanted, found)
    return Trial(wanted, paired, compare(wanted, paired, strict=strict))


def check_gold(gold: Sequence[Document], strict: bool) -> None:
    if not any(document.text.strip() for document in gold):
        raise NerloomError("the gold data holds no text.")
    if not labels_in(gold):
        log.warning("the gold data holds no mentions, so every score is 0.")
    ignored = sum(not entity.well_formed for document in gold for entity in document.entities)
    if strict and ignored:
        log.warning(
            f"strict scoring ignores {plural(ignored, 'gold mention')} with ill-formed tags. "
            "If the file is in IOB1, say so with --option scheme=iob1."
        )


def pair(gold: Sequence[Document], predicted: Sequence[Document]) -> Sequence[Document]:
    """The predictions as one document for each gold document, on the gold's offsets."""
    texts = [document.text for document in gold]
    if texts == [document.text for document in predicted]:
        return predicted
    by_id = {document.id: document for document in predicted}
    if len(by_id) == len(predicted) and sorted(by_id) == sorted(d.id for d in gold):
        predicted = [by_id[document.id] for document in gold]
        if texts == [document.text for document in predicted]:
            return predicted
    return _transfer(gold, predicted)


def _transfer(gold: Sequence[Document], predicted: Sequence[Document]) -> list[Document]:
    """Carry mentions over by counting the characters that are not white space."""
    ours, theirs = (["".join(d.text.split()) for d in side] for side in (gold, predicted))
    firsts = list(accumulate(map(len, ours), initial=0))
    if (wanted := "".join(ours)) != (found := "".join(theirs)):
        at = len(commonprefix([wanted, found]))  # noqa: RUF071 (these are not paths)
        document = gold[min(bisect_right(firsts, at), len(gold)) - 1]
        raise NerloomError(
            f"the predictions are for another text. In the document {document.id!r} the gold "
            f"goes on {wanted[at : at + 30]!r} and the predictions {found[at : at + 30]!r}."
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
