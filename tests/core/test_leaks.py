import pytest

from helpers import REGISTRY, build
from nerloom import Document, Entity, Reader
from nerloom.model.segmenting import Segmenting
from nerloom.specs.spec import load_spec
from nerloom.training.data import TrainingData
from nerloom.training.sentences import training_sentences

HELD_OUT = Document("7", "Zinc (Zn) was given. IL-1beta rose in all ten. All rights reserved.")
OWN = Document("own", "Gout.", [Entity(0, 4, "Disease")])


def learned(data):
    segmented = data.through(Segmenting(build("segmenter", "rules")))
    return training_sentences(segmented, data.labels, aware=True, report=False)


@pytest.mark.parametrize(
    ("id", "text", "left"),
    [
        ("x", "ZINC ( Zn ) was given . IL - 1beta rose in all ten . It fell.", []),
        ("7", "Zinc (Zn) was given. IL-1b rose in all ten, and then it fell again.", []),
        ("7", "Another file numbers its documents alike.", ["Another"]),
        ("x", "This abstract is about something else. All rights reserved.", ["This"]),
    ],
)
def test_a_held_out_document_is_left_out_whole_and_a_stray_sentence_alone(id, text, left):
    corpora = {
        "a": {"train": [Document(id, text)], "dev": [], "test": []},
        "b": {"train": [OWN], "dev": [HELD_OUT], "test": []},
    }
    assert [s.words[0] for s in learned(TrainingData(corpora, False))] == [*left, "Gout"]


def test_the_public_corpora_lose_just_the_abstracts_whose_pubmed_ids_are_held_out(shared):
    spec = load_spec("light", REGISTRY, {"training.passes": {"nlm-gene": 0}})
    data = TrainingData.read(["biored", "nlm-gene"], {}, spec, Reader())
    held_out = {document.id for document in data.merged("dev", "test")}
    expected = {document.id for document in data.train} - held_out
    assert {sentence.document.id for sentence in learned(data)} == expected
    assert len(expected) < len({document.id for document in data.train})
