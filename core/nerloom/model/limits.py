"""The gold mentions that a model could never find."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from nerloom.contracts.portable import Portable
from nerloom.documents.alignment import align
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.gapped import align_gapped
from nerloom.documents.labels import labels_in
from nerloom.errors import NerloomError, log, plural

BEYOND_DECODER = "that the decoder cannot express (nested, overlapping or too long)"


def check_labels(gold: Sequence[Document], known: Collection[str]) -> None:
    present = labels_in(gold)
    if unknown := sorted(present - set(known)):
        message = (
            f"the model does not know the label {', '.join(unknown)}; it has {', '.join(known)}. "
            f"Rename it with --labels {unknown[0]}=NEW, or drop it with --labels {unknown[0]}="
        )
        if len(unknown) == len(present):
            raise NerloomError(message)
        log.warning(f"{message} (until then its mentions count as misses).")


def report_inexpressible(split: str, documents: Sequence[Document], decoder: Portable) -> None:
    """Count and show the mentions that the model can neither learn nor find."""
    left_out: dict[str, list[Entity]] = defaultdict(list)
    for document in documents:
        alignment = align(document, document.words or ())
        with_gaps = {
            spans[span]
            for spans in filter(None, align_gapped(document))
            for span in decoder.expressible_gapped(sorted(spans))
        }
        for reason, entity in alignment.left_out:
            if entity not in with_gaps:
                left_out[reason].append(entity)
        for spans in filter(None, alignment.spans):
            kept = set(decoder.expressible(sorted(spans)))
            left_out[BEYOND_DECODER] += [spans[span] for span in spans if span not in kept]
    for reason, entities in left_out.items():
        if entities:
            examples = ", ".join(f"{entity.text!r:.50}" for entity in entities[:3])
            outcome = "Not learned" if split == "train" else "They still count in recall"
            mentions = plural(len(entities), f"{split} mention")
            log.warning(f"{mentions} {reason}, such as {examples}. {outcome}.")
