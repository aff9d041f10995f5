"""From the training documents to the sentences that are learned."""

from collections.abc import Collection, Iterator, Sequence

from nerloom.contracts.parts import Segmenter
from nerloom.documents.alignment import align
from nerloom.documents.document import Document
from nerloom.documents.sentence import Sentence
from nerloom.errors import NerloomError, log, plural
from nerloom.model.pipeline import locate, words_of
from nerloom.training.data import TrainingData


def training_sentences(
    data: TrainingData, segmenter: Segmenter, labels: Collection[str], *, aware: bool
) -> list[Sentence]:
    """With `aware`, each sentence says which of the labels its corpus does not annotate."""
    sentences: list[Sentence] = []
    for name in data.corpora:
        # A corpus with no mentions at all can only be meant as examples of their absence.
        own = data.labels_of(name)
        unannotated = frozenset(labels) - own if aware and own and data.train_of(name) else ()
        if unannotated:
            log.info(f"{name} teaches nothing about {', '.join(sorted(unannotated))}")
        sentences += _sentences(data.train_of(name), segmenter, unannotated)
    if sum(bool(data.train_of(name)) for name in data.corpora) > 1:
        sentences = _without_held_out(sentences, data, segmenter)
    if not any(sentence.spans for sentence in sentences):
        raise NerloomError("no training mention falls on whole words. See `nerloom inspect`.")
    return sentences


def _sentences(
    documents: Sequence[Document], segmenter: Segmenter, unannotated: Collection[str] = ()
) -> Iterator[Sentence]:
    for document in documents:
        rows = locate(document, segmenter)
        for words, spans in zip(rows, align(document, rows).spans, strict=True):
            yield Sentence(words_of(document, words), spans=sorted(spans), unannotated=unannotated)


def _without_held_out(
    sentences: list[Sentence], data: TrainingData, segmenter: Segmenter
) -> list[Sentence]:
    """Corpora share abstracts, so merging could train on another's test. Spacing is ignored."""
    held_out = {
        "".join(sentence.words)
        for split in ("dev", "test")
        for documents in data.held_out(split).values()
        for sentence in _sentences(documents, segmenter)
    }
    kept = [sentence for sentence in sentences if "".join(sentence.words) not in held_out]
    if dropped := len(sentences) - len(kept):
        log.warning(f"left out {plural(dropped, 'training sentence')} found in dev or test.")
    return kept
