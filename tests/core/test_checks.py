"""Each check of `nerloom.testing` fails on a component that is broken in just that way."""

import re
import zlib
from dataclasses import replace

import pytest
import torch

from nerloom import Registry
from nerloom.api import Component, Logger, Portable
from nerloom.authoring.starters import starter
from nerloom.authoring.starters.decoder import StarterDecoder
from nerloom.authoring.starters.encoder import StarterEncoder
from nerloom.authoring.starters.format import StarterFormat
from nerloom.authoring.starters.mixer import StarterMixer
from nerloom.authoring.starters.parser import StarterParser
from nerloom.authoring.starters.refiner import StarterRefiner
from nerloom.authoring.starters.segmenter import StarterSegmenter
from nerloom.testing import check_component

pytestmark = pytest.mark.slow
# The starters learn the tiny corpus in a third of the steps that a plugin is allowed.
QUICKLY = {"epochs": 1, "batch_size": 12, "learning_rate": 0.05}


class OverconfidentDecoder(StarterDecoder):
    def decode(self, scores, mask):
        return [[span._replace(score=2) for span in row] for row in super().decode(scores, mask)]


class TruncatingMixer(StarterMixer):
    def forward(self, states, mask, inputs):
        return super().forward(states, mask, inputs)[:, :128]


class LeakingMixer(StarterMixer):
    def forward(self, states, mask, inputs):
        return states + self.convolution(states.mT).mT.relu()


class IdleWeightMixer(StarterMixer):
    def __init__(self, options, setup):
        super().__init__(options, setup)
        self.idle = torch.nn.Linear(2, 2)


class DetachingMixer(StarterMixer):
    def forward(self, states, mask, inputs):
        return super().forward(states.detach(), mask, inputs)


class BatchScaledEncoder(StarterEncoder):
    def forward(self, mask, inputs):
        return super().forward(mask, inputs) * (1 + mask.shape[1] / 1000)


class ForgetfulEncoder(StarterEncoder):
    def __init__(self, options, setup):
        super().__init__(options, setup)
        self.unsaved = torch.randn(self.width)

    def forward(self, mask, inputs):
        return super().forward(mask, inputs) + self.unsaved


class AsciiEncoder(StarterEncoder):
    def prepare(self, sentence):
        "".join(sentence.words).encode("ascii")
        return super().prepare(sentence)


class ShiftedDecoder(StarterDecoder):
    def prepare(self, sentence):
        return {"tags": [0, *super().prepare(sentence)["tags"][:-1]]}


class WordwiseMixer(StarterMixer):
    def prepare(self, sentence):
        return {"long": [float(len(word) > 4) for word in sentence.words]}

    def forward(self, states, mask, inputs):
        return super().forward(states, mask, inputs) + inputs["long"].unsqueeze(-1)


class HashingEncoder(StarterEncoder):
    def number(self, word):
        return hash(word)

    def __init__(self, options, setup):
        super().__init__(options, replace(setup, fitted=range(5000)))

    def prepare(self, sentence):
        return {"ids": [self.number(word) % 5000 for word in sentence.words]}


class UntraceableMixer(StarterMixer):
    def forward(self, states, mask, inputs):
        spectrum = torch.fft.rfft(states, n=2 * self.width - 1).real
        return super().forward(states, mask, inputs) + spectrum / 100


class ShortSegmenter(StarterSegmenter):
    def segment(self, text):
        return super().segment(text[:1000])


class EmptyTextSegmenter(StarterSegmenter):
    def segment(self, text):
        return super().segment(text) or [[]]


class CountingParser(StarterParser):
    def parse(self, sentences):
        parses = super().parse(sentences)
        return [parse._replace(pos=[str(len(sentences))] * len(parse.pos)) for parse in parses]


class RenamingRefiner(StarterRefiner):
    def refine(self, document):
        return replace(document, id=document.id.upper())


class DroppingFormat(StarterFormat):
    def write(self, documents, target):
        super().write((replace(d, entities=d.entities[:1]) for d in documents), target)


class DeafLogger(Logger):
    def nerloom_step(self, step):
        pass


BROKEN = {
    OverconfidentDecoder: {"shapes"},
    TruncatingMixer: {"shapes", "extremes"},
    LeakingMixer: {"masks", "batching"},
    IdleWeightMixer: {"gradients"},
    DetachingMixer: {"gradients"},
    BatchScaledEncoder: {"batching"},
    ForgetfulEncoder: {"saving"},
    HashingEncoder: {"hashing"},
    UntraceableMixer: {"export"},
    AsciiEncoder: {"extremes"},
    ShiftedDecoder: {"learning"},
    ShortSegmenter: {"shapes"},
    EmptyTextSegmenter: {"shapes", "extremes"},
    CountingParser: {"batching"},
    RenamingRefiner: {"shapes"},
    DroppingFormat: {"writing"},
    DeafLogger: {"observing"},
}


@pytest.mark.parametrize("factory", BROKEN)
def test_a_fault_fails_the_checks_for_it_and_no_other(factory):
    kind, registry = re.findall("[A-Z][a-z]+", factory.__name__)[-1].lower(), Registry()
    registry.add(Component(kind, "broken", factory, starter(kind).options))
    with pytest.raises(AssertionError) as failure:
        check_component(kind, "broken", training=QUICKLY, registry=registry)
    assert set(re.findall(r"\n  (\w+): ", str(failure.value))) == BROKEN[factory]


def failures(kind, factory, portable=None, **settings):
    registry = Registry()
    registry.add(Component(kind, "tried", factory, starter(kind).options, portable=portable))
    try:
        check_component(kind, "tried", training=QUICKLY, registry=registry, **settings)
    except AssertionError as error:
        return dict(re.findall(r"\n  (\w+): (.*)", str(error)))
    return {}


def test_a_mixer_with_a_value_for_each_word_is_told_of_pieces():
    assert "pieces, not words" in failures("mixer", WordwiseMixer)["shapes"]


def test_a_stable_hash_passes_as_does_a_stage_that_is_not_meant_to_export():
    class StableEncoder(HashingEncoder):
        def number(self, word):
            return zlib.crc32(word.encode())

    assert not failures("encoder", StableEncoder)
    assert not failures("mixer", UntraceableMixer, export=False)


@pytest.mark.parametrize(
    ("portable", "cause"),
    [
        ("absent.module:Half", "cannot be loaded"),
        (Portable, "`prepare` is not in a `portable` class"),
        ("nerloom.authoring.starters.encoder:StarterEncoder", "does not import without torch"),
    ],
)
def test_a_faulty_portable_half_fails_the_export(portable, cause):
    failed = failures("encoder", StarterEncoder, portable)
    assert list(failed) == ["export"] and cause in failed["export"]
