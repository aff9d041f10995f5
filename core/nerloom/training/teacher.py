"""Learning from a teacher: a saved model labels plain text, and training starts on that."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from nerloom.contracts.parts import Linker, Qualifier
from nerloom.documents.document import Document
from nerloom.documents.entity import Entity
from nerloom.documents.sentence import Sentence
from nerloom.errors import NerloomError, log, plural
from nerloom.model.model import Model

TEACHER = "(teacher)"
"""The name of the teacher's text among a run's corpora."""
# A mention that scores less is neither taught nor taught away.
SURE = 0.7
# A word is ordinary if it stands so often, and is no part of a mention so many times in ten.
LEAST_USES, ORDINARY_SHARE = 10, 0.8

_WORD = re.compile(r"[^\W_]+")


def labelled(
    text: Iterable[Document], teacher: Model | None, labels: Collection[str]
) -> list[Document]:
    """The text with the teacher's mentions of these labels, or else with those that it has."""
    if teacher:
        if set(labels).isdisjoint(teacher.labels):
            raise NerloomError(
                f"the teacher finds {', '.join(teacher.labels)}, and the training data has "
                f"{', '.join(labels)}. Rename the data's labels with --labels."
            )
        steps = [step for step in teacher.steps if not isinstance(step, Linker | Qualifier)]
        text = Model(steps, teacher.spec, teacher.training).stream(text)
    documents = [
        Document(d.id, d.text, [_bare(e) for e in d.entities if e.label in labels]) for d in text
    ]
    if not any(document.entities for document in documents):
        fix = "Give more text" if teacher else "Give the model that is to label it as --teacher"
        raise NerloomError(f"--text has no mention of {', '.join(labels)}. {fix}.")
    documents = without_ordinary_words(documents)
    n_mentions = sum(len(document.entities) for document in documents)
    log.info(f"teaching {plural(n_mentions, 'mention')} in {plural(len(documents), 'document')}")
    return documents


def without_ordinary_words(documents: Sequence[Document]) -> list[Document]:
    """A student would repeat the teacher's slips, such as a gene in one "set" of a hundred."""
    uses = Counter(word for document in documents for word in _WORD.findall(document.text))
    in_mentions = Counter(w for d in documents for e in d.entities for w in _WORD.findall(e.text))
    ordinary = {
        word
        for word, n in in_mentions.items()
        if uses[word] >= LEAST_USES and n <= (1 - ORDINARY_SHARE) * uses[word]
    }
    return [
        replace(d, entities=[e for e in d.entities if e.text not in ordinary]) for d in documents
    ]


def without_doubts(sentence: Sentence) -> Sentence:
    """Where the teacher is unsure of a mention, its label counts as not annotated."""
    if not (sentence.document and sentence.spans):
        return sentence
    doubtful = {
        e.start for e in sentence.document.entities if e.score is not None and e.score < SURE
    }
    sure = [span for span in sentence.spans if sentence.offsets[span.start][0] not in doubtful]
    if open_labels := {span.label for span in sentence.spans if span not in sure}:
        return replace(sentence, spans=sure, unannotated={*sentence.unannotated, *open_labels})
    return sentence


def _bare(entity: Entity) -> Entity:
    """Without ids, which a linker would take for gold."""
    return Entity(
        entity.start, entity.end, entity.label, score=entity.score, fragments=entity.fragments
    )
