"""From the training documents to the sentences that are learned."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from nerloom.documents.alignment import align
from nerloom.documents.document import Document
from nerloom.documents.sentence import Sentence, sentences_of
from nerloom.errors import NerloomError, log, plural
from nerloom.training.data import TrainingData


def ready_split_sentences(data: TrainingData) -> list[Sentence]:
    """Those whose words the files gave, on which a segmenter is fitted."""
    documents = [replace(d, words=d.sentences) for d in data.train if d.sentences]
    return [sentence for document in documents for sentence in sentences_of(document)]


def training_sentences(
    data: TrainingData, labels: Collection[str], *, aware: bool, report: bool
) -> list[Sentence]:
    """Of documents that have their words.

    With `aware`, each sentence says which of the labels its corpus does not annotate.
    """
    sentences: list[Sentence] = []
    for name in data.corpora:
        # A corpus with no mentions at all can only be meant as examples of their absence.
        own = data.labels_of(name)
        unannotated = frozenset(labels) - own if aware and own and data.train_of(name) else ()
        if unannotated and report:
            log.info(f"{name} teaches nothing about {', '.join(sorted(unannotated))}")
        sentences += _with_spans(data.train_of(name), unannotated)
    if sum(bool(data.train_of(name)) for name in data.corpora) > 1:
        kept = _without_held_out(sentences, data)
        if report and (dropped := len(sentences) - len(kept)):
            log.warning(f"left out {plural(dropped, 'training sentence')} found in dev or test.")
        sentences = kept
    if not any(sentence.spans for sentence in sentences):
        raise NerloomError("no training mention falls on whole words. See `nerloom inspect`.")
    return sentences


def _with_spans(documents: Sequence[Document], unannotated: Collection[str]) -> Iterator[Sentence]:
    for document in documents:
        alignment = align(document, document.words or ())
        for sentence, spans in zip(sentences_of(document), alignment.spans, strict=True):
            yield replace(sentence, spans=sorted(spans), unannotated=unannotated)


def _without_held_out(sentences: list[Sentence], data: TrainingData) -> list[Sentence]:
    """Corpora share abstracts, so merging could train on another's test. Spacing is ignored."""
    held_out = {
        "".join(sentence.words)
        for split in ("dev", "test")
        for documents in data.held_out(split).values()
        for document in documents
        for sentence in sentences_of(document)
    }
    return [sentence for sentence in sentences if "".join(sentence.words) not in held_out]
