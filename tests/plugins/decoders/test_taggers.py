import math
import re
from itertools import product

import numpy as np
import pytest
import torch
from seqeval.metrics.sequence_labeling import get_entities
from torchcrf import CRF as Reference

from helpers import build, inputs_of
from nerloom.api import Sentence, Span
from nerloom.backends.torch.network import Network
from nerloom_decoders.crf.lattice import EDGE, viterbi

LENGTHS = [4, 1, 3]
VALID = {"bio": r"(O |B-(\w) (I-\2 )*)*", "bioes": r"(O |S-\w |B-(\w) (I-\2 )*E-\2 )*"}


def every_path(crf, scores, scheme):
    """The probability of each valid tag sequence, from the unconstrained weights."""
    weights = {}
    for path in product(range(len(crf.tags)), repeat=len(scores)):
        tags = tuple(crf.tags[tag] for tag in path)
        if re.fullmatch(VALID[scheme], " ".join(tags) + " "):
            steps = crf.transitions[(EDGE, *path), (*path, EDGE)]
            weights[tags] = math.exp(scores[range(len(path)), path].sum() + steps.sum())
    return {tags: weight / sum(weights.values()) for tags, weight in weights.items()}


def spans_of(tags):
    return [(start, last + 1, label) for label, start, last in get_entities(list(tags))]


@pytest.mark.parametrize("scheme", VALID)
@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_the_crf_agrees_with_brute_force(scheme, seed):
    torch.manual_seed(seed)
    crf = build("decoder", "crf", {"scheme": scheme}, width=3, labels=["X", "Y"])
    crf.transitions.normal_()
    scores = torch.randn(3, 4, len(crf.tags))
    mask = torch.arange(4) < torch.tensor(LENGTHS).unsqueeze(1)
    chances = [every_path(crf, row[:n], scheme) for row, n in zip(scores, LENGTHS, strict=True)]

    gold = [sorted(paths)[len(paths) // 2] for paths in chances]
    sentences = [Sentence(tags, spans=[Span(*span) for span in spans_of(tags)]) for tags in gold]
    loss = crf.loss(crf.lattice(scores, mask), mask, inputs_of(crf, *sentences))
    expected = -sum(math.log(paths[tags]) for paths, tags in zip(chances, gold, strict=True))
    assert loss.item() == pytest.approx(expected, rel=1e-4)

    decoded = crf.decode([part.numpy() for part in crf.lattice(scores, mask)], mask.numpy())
    assert any(decoded)
    for spans, paths in zip(decoded, chances, strict=True):
        assert [span[:3] for span in spans] == spans_of(max(paths, key=paths.get))
        for span in spans:
            marginal = sum(p for tags, p in paths.items() if span[:3] in spans_of(tags))
            assert span.score == pytest.approx(marginal, rel=1e-4)


@pytest.mark.parametrize(("labels", "spread"), [("X", 1), ("ABCDEFGH", 1), ("XY", 30)])
def test_the_crf_equals_pytorch_crf(labels, spread):
    torch.manual_seed(0)
    crf = build("decoder", "crf", {"constrained": False}, width=3, labels=list(labels))
    reference = Reference(len(crf.tags), batch_first=True).double()
    with torch.no_grad():
        weights = crf.transitions.normal_(std=spread)
        reference.transitions.copy_(weights[:EDGE, :EDGE])
        reference.start_transitions.copy_(weights[EDGE, :EDGE])
        reference.end_transitions.copy_(weights[:EDGE, EDGE])
    emissions = (spread * torch.randn(4, 300, len(crf.tags))).requires_grad_()
    mask = torch.arange(300) < torch.tensor([[300], [1], [17], [2]])
    tags = torch.randint(len(crf.tags), mask.shape) * mask

    lattice = crf.lattice(emissions, mask)
    ours, theirs = (
        crf.loss(lattice, mask, {"tags": tags}),
        -reference(emissions.double(), tags, mask),
    )
    assert ours.item() == pytest.approx(theirs.item(), rel=1e-5)
    of_emissions, of_steps = torch.autograd.grad(ours, [emissions, crf.transitions])
    expected = torch.autograd.grad(theirs, [emissions, reference.transitions])
    torch.testing.assert_close(of_emissions, expected[0], atol=1e-4, rtol=0)
    torch.testing.assert_close(of_steps[:EDGE, :EDGE], expected[1].float(), atol=1e-3, rtol=0)
    paths = viterbi(*(part.detach().numpy() for part in lattice))
    found = [path[:length].tolist() for path, length in zip(paths, mask.sum(1), strict=True)]
    assert found == reference.decode(emissions.double(), mask)


@pytest.mark.parametrize(("labels", "spread"), [("X", 1), ("ABCDEFGH", 3), ("XY", 30)])
@pytest.mark.parametrize("scheme", ["bio", "bioes"])
@torch.no_grad()
def test_sentences_that_share_a_lane_get_the_spans_that_they_get_alone(labels, spread, scheme):
    torch.manual_seed(0)
    crf = build("decoder", "crf", {"scheme": scheme}, width=3, labels=list(labels))
    crf.transitions.normal_()
    batches = []
    for width in [90, 40, 9, 9, 2, 1] * 4:
        mask = torch.arange(width) < torch.randint(1, width + 1, (25, 1))
        lattice = crf.lattice(spread * torch.randn(25, width, len(crf.tags)), mask)
        batches.append((Network.as_arrays(lattice), mask.numpy()))
    alone = [spans for batch in batches for spans in crf.decode(*batch)]
    together = list(crf.decode_all(batches))
    assert [[s[:3] for s in spans] for spans in together] == [[s[:3] for s in a] for a in alone]
    scores = [[span.score for spans in found for span in spans] for found in (together, alone)]
    assert len(scores[0]) > 1000
    np.testing.assert_allclose(*scores, atol=1e-9)


def test_softmax_gives_whole_spans_even_from_a_stray_inside_tag():
    softmax = build("decoder", "softmax", width=3, labels=["X"])
    chances = torch.tensor([[[0.8, 0.1, 0.1], [0.2, 0.1, 0.7], [0.3, 0.2, 0.5], [0.1, 0.8, 0.1]]])
    (spans,) = softmax.decode(chances.log().numpy(), np.array([[True, True, True, False]]))
    assert spans == [Span(1, 3, "X", pytest.approx(0.35))]


@torch.no_grad()
def test_the_crf_sums_over_every_path_that_partial_labels_allow():
    torch.manual_seed(0)
    crf = build("decoder", "crf", width=3, labels=["X", "Y"])
    scores, mask = torch.randn(1, 4, 5), torch.ones(1, 4, dtype=bool)
    sentence = Sentence("abcd", spans=[Span(1, 2, "X")], unannotated={"Y"})
    expected = sum(
        chance
        for tags, chance in every_path(crf, scores[0], "bio").items()
        if [span for span in spans_of(tags) if span[2] == "X"] == [(1, 2, "X")]
    )
    loss = crf.loss(crf.lattice(scores, mask), mask, inputs_of(crf, sentence))
    assert loss.item() == pytest.approx(-math.log(expected), rel=1e-4)


@pytest.mark.parametrize("unannotated", [(), ("Y",)])
@torch.no_grad()
def test_the_two_crf_decoders_give_the_same_loss_and_spans(unannotated):
    torch.manual_seed(0)
    ours = build("decoder", "crf", {"constrained": False}, width=3, labels=["X", "Y"]).eval()
    theirs = build("decoder", "pytorch-crf", width=3, labels=["X", "Y"]).eval()
    theirs.linear = ours.linear
    ours.transitions[:EDGE, :EDGE] = theirs.crf.transitions.normal_()
    ours.transitions[EDGE, :EDGE] = theirs.crf.start_transitions
    ours.transitions[:EDGE, EDGE] = theirs.crf.end_transitions
    sentences = [
        Sentence(["word"] * n, spans=[Span(0, 1, "X")], unannotated=unannotated) for n in LENGTHS
    ]
    states, mask = 3 * torch.randn(3, 4, 3), torch.arange(4) < torch.tensor(LENGTHS).unsqueeze(1)

    def loss_and_spans(decoder):
        inputs = inputs_of(decoder, *sentences)
        scores = decoder(states, mask, inputs)
        rows = decoder.decode(Network.as_arrays(scores), mask.numpy())
        return decoder.loss(scores, mask, inputs).item(), [[s[:3] for s in row] for row in rows]

    loss, spans = loss_and_spans(theirs)
    assert any(spans) and loss_and_spans(ours) == (pytest.approx(loss, rel=1e-4), spans)
