"""The checks that run a component inside a trained model."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

from nerloom.backends.loading import load
from nerloom.documents.document import Document
from nerloom.documents.sentence import Sentence
from nerloom.model.parsing import Parsing, with_parses
from nerloom.model.pipeline import of_type, prepared
from nerloom.model.segmenting import Segmenting
from nerloom.testing.corpus import EXTREMES, tiny_corpus
from nerloom.testing.subject import Subject, require, require_sound, same_tags


def saving(subject: Subject) -> None:
    texts = [document.text for document in tiny_corpus()]
    before = subject.model.tag(texts)
    after = load(subject.saved, device="cpu", registry=subject.registry).tag(texts)
    require(
        same_tags(before, after),
        "the loaded model tags differently. Keep state in parameters, buffers, `fit` or `save`",
    )


def extremes(subject: Subject) -> None:
    for text in EXTREMES:
        tagged = subject.model.tag(text)
        require_sound(tagged)
        require(text.strip() or not tagged.entities, "it finds entities in an empty text")


def segments(subject: Subject) -> None:
    for text in ["Gout is rare.  It hurts!\r\n\r\nTake 0.5\xa0mg\tof \u03b2-x.", *EXTREMES]:
        sentences = of_type(subject.model.steps, Segmenting)[0].segmenter.segment(text)
        words = [word for sentence in sentences for word in sentence]
        edges = [0, *(edge for word in words for edge in word), len(text)]
        require(all(sentences) and all(a < b for a, b in words), "a word or sentence is empty")
        require(all(a <= b for a, b in pairwise(edges)), "words must be in order, inside the text")
        gaps = "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        require(not any(map(str.isalnum, gaps)), f"it leaves out {gaps.strip()!r:.60}")


def parses(subject: Subject) -> None:
    parser = of_type(subject.model.steps, Parsing)[0].parser
    sentences = [Sentence(document.text.split()) for document in tiny_corpus()[:5]]
    together = with_parses(sentences, parser, cache=False)
    alone = [with_parses([sentence], parser, cache=False)[0] for sentence in sentences]
    require(together == alone, "a sentence's parse depends on the others beside it")


def refinements(subject: Subject) -> None:
    refiner = _checked_step(subject)
    for document in [*tiny_corpus(), *(Document("extreme", text) for text in EXTREMES)]:
        refined = refiner.refine(document)
        same = (refined.id, refined.text) == (document.id, document.text)
        require(same, "it changes a document's id or text")
        require_sound(refined)


def links(subject: Subject) -> None:
    linker = _checked_step(subject)
    for document in [*tiny_corpus(), *(Document("extreme", text) for text in EXTREMES)]:
        bare = replace(document, entities=[entity.linked_to([]) for entity in document.entities])
        linked = linker.link(bare)
        same = replace(linked, entities=[entity.linked_to([]) for entity in linked.entities])
        require(same == bare, "it changes more than the mentions' concepts")
        scores = [c.score for e in linked.entities for c in e.concepts if c.score is not None]
        require(all(0 <= score <= 1 for score in scores), "a concept's score is outside 0 to 1")


def qualifications(subject: Subject) -> None:
    qualifier = _checked_step(subject)
    documents = [*tiny_corpus(), *(Document("extreme", text) for text in EXTREMES)]
    for document in prepared(subject.model.steps, documents):
        qualified = qualifier.qualify(document)
        same = replace(qualified, entities=[replace(e, attributes={}) for e in qualified.entities])
        require(same == document, "it changes more than the mentions' attributes")
        for name in {name for entity in qualified.entities for name in entity.attributes}:
            require(name in qualifier.added_attributes, f"{name!r} is not in `added_attributes`")


def observing(subject: Subject) -> None:
    factory = subject.entry.load()
    marked = (hasattr(getattr(factory, name), "nerloom_impl") for name in dir(factory))
    require(any(marked), "it has no method marked @hookimpl")
    require(subject.model.training["finished"], "the run did not finish")


def _checked_step(subject: Subject) -> Any:
    """A refiner, linker or qualifier that is checked is its model's last step."""
    return subject.model.steps[-1]
