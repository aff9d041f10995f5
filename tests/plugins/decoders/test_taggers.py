import math
import re
from itertools import product

import pytest
import torch
from seqeval.metrics.sequence_labeling import get_entities

from helpers import build
from nerloom.api import Sentence, Span

LENGTHS = [4, 1, 3]
VALID = {"bio": r"(O |B-(\w) (I-\2 )*)*", "bioes": r"(O |S-\w |B-(\w) (I-\2 )*E-\2 )*"}


def every_path(crf, scores, scheme):
    """The probability of each valid tag sequence, from the chain's unconstrained weights."""
    raw = {name: values.original for name, values in crf.chain.parametrizations.items()}
    weights = {}
    for path in product(range(len(crf.tags)), repeat=len(scores)):
        tags = tuple(crf.tags[tag] for tag in path)
        if re.fullmatch(VALID[scheme], " ".join(tags) + " "):
            total = raw["start_transitions"][path[0]] + raw["end_transitions"][path[-1]]
            total += (
                scores[range(len(path)), path].sum() + raw["transitions"][path[:-1], path[1:]].sum()
            )
            weights[tags] = math.exp(total)
    return {tags: weight / sum(weights.values()) for tags, weight in weights.items()}


def spans_of(tags):
    return [(start, last + 1, label) for label, start, last in get_entities(list(tags))]


@pytest.mark.parametrize("scheme", VALID)
@pytest.mark.parametrize("seed", range(3))
@torch.no_grad()
def test_the_crf_agrees_with_brute_force(scheme, seed):
    torch.manual_seed(seed)
    crf = build("decoder", "crf", {"scheme": scheme}, width=3, labels=["X", "Y"])
    for weight in crf.chain.parameters():
        weight.normal_()
    scores = torch.randn(3, 4, len(crf.tags))
    mask = torch.arange(4) < torch.tensor(LENGTHS).unsqueeze(1)
    chances = [every_path(crf, row[:n], scheme) for row, n in zip(scores, LENGTHS, strict=True)]

    gold = [sorted(paths)[len(paths) // 2] for paths in chances]
    sentences = [Sentence(tags, spans=[Span(*span) for span in spans_of(tags)]) for tags in gold]
    loss = crf.loss(scores, mask, crf.collate(list(map(crf.prepare, sentences))))
    expected = -sum(math.log(paths[tags]) for paths, tags in zip(chances, gold, strict=True))
    assert loss.item() == pytest.approx(expected, rel=1e-4)

    decoded = crf.decode(scores, mask)
    assert any(decoded)
    for spans, paths in zip(decoded, chances, strict=True):
        assert [span[:3] for span in spans] == spans_of(max(paths, key=paths.get))
        for span in spans:
            marginal = sum(p for tags, p in paths.items() if span[:3] in spans_of(tags))
            assert span.score == pytest.approx(marginal, rel=1e-4)


def test_softmax_gives_whole_spans_even_from_a_stray_inside_tag():
    softmax = build("decoder", "softmax", width=3, labels=["X"])
    chances = torch.tensor([[[0.8, 0.1, 0.1], [0.2, 0.1, 0.7], [0.3, 0.2, 0.5], [0.1, 0.8, 0.1]]])
    (spans,) = softmax.decode(chances.log(), torch.tensor([[True, True, True, False]]))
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
    loss = crf.loss(scores, mask, crf.collate([crf.prepare(sentence)]))
    assert loss.item() == pytest.approx(-math.log(expected), rel=1e-4)
