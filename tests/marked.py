"""Documents written with their mentions in brackets, and linkers for them."""

import re

from nerloom.api import Concept, Document, Entity, Setup
from nerloom_terminology import DictionaryOptions
from nerloom_terminology.dictionary.fitting import fitted_on
from nerloom_terminology.dictionary.linker import Dictionary

_MENTION = re.compile(r"([^[]*)(?:\[(?:([A-Za-z]{4,})/)?(.*?)(?:=(.*?))?\])?")


def marked(text, label="Disease"):
    """A document whose mentions stand as [gout], [gout=D:7] or [Gene/BRAF]."""
    entities, plain = [], ""
    for before, own_label, name, id in _MENTION.findall(text):
        plain += before + name
        if name:
            concepts = (Concept(id),) if id else ()
            entities.append(
                Entity(len(plain) - len(name), len(plain), own_label or label, concepts=concepts)
            )
    return Document("d", plain, entities)


def linker_of(sources=None, training=(), labels=(), **options):
    options = DictionaryOptions(sources=sources or {}, **options)
    fitted = fitted_on(options.sources, list(map(marked, training)))
    return Dictionary(options, Setup(fitted=fitted, labels=labels))


def ids(document):
    return [Concept.columns(entity.concepts).get("concept") for entity in document.entities]
