"""Invented sentences that any working model can learn by heart, and texts that break weak ones."""

from itertools import cycle, product

from nerloom.documents.concepts import Concept
from nerloom.documents.document import Document, join_words
from nerloom.documents.entity import Entity

_NAMES = {
    "Chemical": ["aspirin", "heparin", "folic acid"],
    "Disease": ["gout", "asthma", "breast cancer", "acute renal failure"],
}
_FRAMES = [
    "Chemical eased Disease .",
    "She took Chemical for Disease",
    "Disease followed a week of Chemical , and then faded .",
    "We saw no Disease in the rats that were given Chemical at night .",
]

EXTREMES = [
    "",
    " \n ",
    "gout",
    "Take \u200b \ufe0f \U0001f9ea \u03b2 [SEP] heparin",
    "the " * 1500 + "aspirin",
]


def tiny_corpus() -> list[Document]:
    pairs = product(*_NAMES.values())
    frames = cycle([*_FRAMES, "Nothing else was seen ."])
    return [
        _document(f"tiny-{number}", frame, dict(zip(_NAMES, names, strict=True)))
        for number, (names, frame) in enumerate(zip([*pairs] * 2, frames, strict=False))
    ]


def _document(name: str, frame: str, names: dict[str, str]) -> Document:
    slots = [(slot, names.get(slot, slot)) for slot in frame.split()]
    text, (places,) = join_words([[filling for _, filling in slots]])
    entities = [
        Entity(*place, slot).linked_to([Concept(f"TINY:{names[slot].split()[0]}")])
        for place, (slot, _) in zip(places, slots, strict=True)
        if slot in names
    ]
    return Document(name, text, entities, words=join_words([text.split()])[1])
