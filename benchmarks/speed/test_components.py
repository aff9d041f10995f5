"""Each component alone, with its defaults."""

import pytest
import torch

import nerloom
from helpers import words as words_of
from nerloom.api import Sentence
from nerloom.backends.torch.network import Network
from nerloom.model.builder import Builder
from nerloom.model.parsing import with_parses
from nerloom.specs.spec import load_spec

GROUP = "Each component alone: words a second"
HOST = {"encoder": "bigru", "parser": {"name": "spacy", "model": "en_core_web_sm"}}


def spec_with(**slots):
    return load_spec(HOST | slots, nerloom.Registry())


@pytest.fixture(scope="module")
def words(sentences):
    return [row for document in sentences for row in words_of(document)]


@pytest.fixture(scope="module")
def parsed(words):
    by_length = map(Sentence, sorted(words, key=len)[320:640])
    return with_parses(list(by_length), spec_with().of_kind("parser")[0].build(), cache=False)


def test_segmenter(race, abstracts):
    segmenter = spec_with().of_kind("segmenter")[0].build()
    race(GROUP, "rules", segmenter.segment, abstracts[:300], lambda text: len(text.split()))


def test_parser(race, words):
    rounds, parser = [words[n::4] for n in range(4)], spec_with().of_kind("parser")[0].build()
    race(GROUP, "spacy, en_core_web_sm", parser.parse, rounds, lambda rows: sum(map(len, rows)))


@pytest.mark.parametrize("name", ["abbreviations", "repeats"])
def test_refiner(race, name, abstracts, device):
    model = nerloom.load("biomedical", device=device, overrides={"refiners": []})
    refiner = spec_with(refiners=[name]).of_kind("refiner")[0].build()
    race(GROUP, name, refiner.refine, model.tag(abstracts[:300]), lambda d: len(d.text.split()))


@pytest.mark.parametrize(
    ("slot", "name"),
    [("encoder", name) for name in ("bigru", "lexical")]
    + [("mixers", name) for name in ("attention", "bilstm", "gat", "syntax-features")]
    + [("decoder", name) for name in ("crf", "softmax", "span")],
)
@torch.no_grad()
def test_stage(race, slot, name, parsed, device):
    spec = spec_with(**{slot: [name] if slot == "mixers" else name})
    network = Network.of(spec, Builder(["Disease"]), parsed).to(device).eval()
    examples = list(map(network.prepare, parsed))
    batches = [network.collate(examples[n : n + 64]) for n in range(0, len(examples), 64)]

    def work(item):
        batch, states = item
        if slot == "encoder":
            return network.encoder(batch.piece_mask, batch.inputs[0])
        output = network.stages[1](states, batch.piece_mask, batch.inputs[1])
        if slot == "decoder":
            scores = network.as_arrays(output)
            return network.decoder.decode(scores, batch.word_mask.numpy(force=True))

    inputs = [(batch, next(network.states(batch))) for batch in batches]
    race(GROUP, name, work, inputs, lambda item: int(item[0].word_mask.sum()))
