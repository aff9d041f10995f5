"""From the training documents to the sentences that are learned."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from nerloom.documents.alignment import align
from nerloom.documents.document import Document
from nerloom.documents.labels import is_treebank
from nerloom.documents.sentence import Sentence, sentences_of
from nerloom.errors import NerloomError, log, plural
from nerloom.training.data import TrainingData
from nerloom.training.leaks import HeldOut


def ready_split_sentences(data: TrainingData) -> list[Sentence]:
    """Those whose words the files gave, on which a segmenter is fitted."""
    documents = [document for document in data.train if document.given_words]
    return [sentence for document in documents for sentence in sentences_of(document)]


def training_sentences(
    data: TrainingData, labels: Collection[str], *, aware: bool, report: bool = True
) -> list[Sentence]:
    """Of documents that have their words.

    Each sentence says which of the labels are not annotated: in its corpus if `aware`, and else in
    any corpus.
    """
    documents: list[tuple[str, list[Sentence]]] = []
    for name in data.corpora:
        # A corpus with no mentions at all is a treebank, or else shows their absence.
        own = data.labels_of(name)
        annotated = own if aware else set(data.labels)
        unannotated = frozenset(labels) - annotated if own and data.train_of(name) else ()
        unannotated = frozenset(labels) if is_treebank(data.train_of(name)) else unannotated
        if unannotated and report:
            log.info(f"{name} teaches nothing about {', '.join(sorted(unannotated))}")
        documents += [(d.id, list(_with_spans(d, name, unannotated))) for d in data.train_of(name)]
    if sum(bool(data.train_of(name)) for name in data.corpora) > 1:
        sentences = _without_held_out(documents, data, report=report)
    else:
        sentences = [sentence for _, own_sentences in documents for sentence in own_sentences]
    if data.labels and not any(sentence.spans for sentence in sentences):
        raise NerloomError("no training mention falls on whole words. See `nerloom inspect`.")
    return sentences


def _with_spans(
    document: Document, corpus: str, unannotated: Collection[str]
) -> Iterator[Sentence]:
    alignment = align(document, document.words or (), gaps=True)
    for sentence, spans in zip(sentences_of(document), alignment.spans, strict=True):
        tree = document.trees[sentence.number] if document.trees else None
        yield replace(
            sentence, spans=sorted(spans), tree=tree, unannotated=unannotated, corpus=corpus
        )


def _without_held_out(
    documents: Sequence[tuple[str, list[Sentence]]], data: TrainingData, *, report: bool
) -> list[Sentence]:
    splits = [*data.held_out("dev").values(), *data.held_out("test").values()]
    held_out = HeldOut(document for split in splits for document in split)
    others = [own for id, own in documents if not held_out.has_document(id, own)]
    kept = [sentence for own in others for sentence in own if not held_out.has_sentence(sentence)]
    if report and (dropped := sum(len(own) for _, own in documents) - len(kept)):
        log.warning(
            f"left out {plural(dropped, 'training sentence')} found in dev or test, "
            f"with {plural(len(documents) - len(others), 'whole document')}."
        )
    return kept
