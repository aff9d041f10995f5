"""Scores a model, and reports the gold mentions that it could never find."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from nerloom.contracts.parts import Linker, Vocabulary
from nerloom.contracts.portable import Portable
from nerloom.data.corpora import Corpus, Split, read_test
from nerloom.data.reading import Reader
from nerloom.documents.alignment import align
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.labels import Renames, is_treebank, labels_in
from nerloom.errors import NerloomError, log, plural
from nerloom.model import pipeline
from nerloom.model.linking import link
from nerloom.model.steps import Filter, Recognising, with_parsing_head
from nerloom.scoring.concepts import spellings
from nerloom.scoring.label_rule import Gold, LabelRule
from nerloom.scoring.scores import Evaluation

if TYPE_CHECKING:
    from nerloom.model.model import Model

BEYOND_DECODER = "that the decoder cannot express (nested, overlapping or too long)"


def evaluate(
    model: "Model", data: Split, strict: bool, renames: Renames, reader: Reader
) -> Evaluation:
    documents, corpus = read_test(data, reader)
    for last in pipeline.of_type(model.steps, Filter):  # what is not asked for is no miss
        documents = Filter(sections=last.sections)(documents)
    gold = _gold(model, documents, corpus, reader, renames)
    gold.check(strict)
    _check_labels(gold.documents, model.labels)
    prepared = pipeline.prepared(model.steps, gold.documents)
    for step in pipeline.of_type(model.steps, Recognising):
        report_inexpressible("gold", prepared, step.network.decoder)
    found, on_dev = predictions(model.steps, prepared), model.spec["training"]["train_on_dev"]
    evaluation = held_against(gold, found, model.steps, strict=strict, trained_on_dev=on_dev)
    if is_treebank(gold.documents) and not evaluation.scores.syntax:
        log.warning("the gold has trees but no mentions, and the model does not parse.")
    if not corpus and (absent := labels_in(evaluation.predicted) - labels_in(gold.documents)):
        log.warning(
            f"the gold has no {', '.join(sorted(absent))}, so finding one is an error. "
            f"If it does not annotate them, give --labels {min(absent)}="
        )
    return evaluation


def predictions(steps: pipeline.Steps, gold: Sequence[Document]) -> Iterable[Document]:
    """What some steps find in gold documents. A head parses those that have trees to score."""
    has_trees = any(document.trees for document in gold)
    return pipeline.stream(with_parsing_head(steps) if has_trees else steps, gold)


def held_against(
    gold: Gold,
    found: Iterable[Document],
    steps: pipeline.Steps,
    *,
    strict: bool = False,
    trained_on_dev: bool | None = None,
) -> Evaluation:
    """Score what some steps found, and also their ids for the gold mentions, if both have ids."""
    has_ids = any(isinstance(s, Linker | Vocabulary) for s in steps) and spellings(gold.documents)
    bare = (replace(d, entities=[e.linked_to([]) for e in d.entities]) for d in gold.documents)
    linked = list(link(steps, bare)) if has_ids else None
    return gold.evaluate(found, strict=strict, trained_on_dev=trained_on_dev, linked=linked)


def report_inexpressible(split: str, documents: Sequence[Document], decoder: Portable) -> None:
    """Count and show the mentions that the model can neither learn nor find."""
    left_out: dict[str, list[Entity]] = defaultdict(list)
    for document in documents:
        alignment = align(document, document.words or (), gaps=decoder.finds_gaps)
        for reason, entity in alignment.left_out:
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


def _gold(
    model: "Model",
    documents: Sequence[Document],
    corpus: Corpus | None,
    reader: Reader,
    renames: Renames,
) -> Gold:
    saved = dict(model.spec["labels"])
    if corpus and model.spec["training"]["merging"] == "apart":
        saved = {label: saved.get(label, label) for label in corpus.labels(reader)}
        saved = {old: new and f"{corpus.name}/{new}" for old, new in saved.items()}
    rule = LabelRule(known=model.labels, typed=renames, saved=saved)
    rule.check(labels_in(documents))
    gold = rule.gold(documents, corpus.labels(reader) if corpus else None)
    # A lone file that the model's training scored on is scored as it was there.
    for scores in filter(None, [model.training["dev"], *model.training["test"].values()]):
        if gold.labels is None and scores["protocol"]["data_sha256"] == gold.sha256:
            gold = replace(gold, labels=scores["protocol"]["labels"])
    return gold


def _check_labels(gold: Sequence[Document], known: Collection[str]) -> None:
    present = labels_in(gold)
    if unknown := sorted(present - set(known)):
        message = (
            f"the model does not know the label {', '.join(unknown)}; it has {', '.join(known)}. "
            f"Rename it with --labels {unknown[0]}=NEW, or drop it with --labels {unknown[0]}="
        )
        if len(unknown) == len(present):
            raise NerloomError(message)
        log.warning(f"{message} (until then its mentions count as misses).")
