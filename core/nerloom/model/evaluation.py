"""A model against gold documents: what it scores, and what it never could."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from nerloom.documents.alignment import align
from nerloom.documents.document import Document, Entity
from nerloom.documents.labels import labels_in
from nerloom.errors import NerloomError, log, plural
from nerloom.model.pipeline import Pipeline, locate
from nerloom.scoring.scores import Trial, compare

BEYOND_DECODER = "that the decoder cannot express (nested, overlapping or too long)"


def run_trial(
    pipeline: Pipeline,
    gold: Sequence[Document],
    only: Collection[str] | None,
    strict: bool,
    trained_on_dev: bool,
) -> Trial:
    """Tag the gold's texts and score the result, leaving out predictions beyond `only`."""
    predicted = [
        replace(d, entities=[e for e in d.entities if only is None or e.label in only])
        for d in pipeline.tag(gold, cache_parses=True)
    ]
    scores = compare(gold, predicted, strict=strict, trained_on_dev=trained_on_dev, labels=only)
    return Trial(gold, predicted, scores)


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


def report_inexpressible(split: str, documents: Sequence[Document], pipeline: Pipeline) -> None:
    """Count and show the mentions that this model can neither learn nor find."""
    left_out: dict[str, list[Entity]] = defaultdict(list)
    for document in documents:
        alignment = align(document, locate(document, pipeline.segmenter))
        for reason, entity in alignment.left_out:
            left_out[reason].append(entity)
        for spans in filter(None, alignment.spans):
            kept = set(pipeline.network.stages[-1].expressible(sorted(spans)))
            left_out[BEYOND_DECODER] += [spans[span] for span in spans if span not in kept]
    for reason, entities in left_out.items():
        if entities:
            examples = ", ".join(f"{entity.text!r:.50}" for entity in entities[:3])
            outcome = "Not learned" if split == "train" else "They still count in recall"
            mentions = plural(len(entities), f"{split} mention")
            log.warning(f"{mentions} {reason}, such as {examples}. {outcome}.")
