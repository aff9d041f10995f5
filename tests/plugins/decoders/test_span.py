import numpy as np
import pytest
import torch

import nerloom
from helpers import TINY_SPEC, build, inputs_of, named
from nerloom import Document, Entity
from nerloom.api import Sentence, Span


def decoder(**options):
    torch.manual_seed(0)
    return build(
        "decoder", "span", {"max_width": 3, "hidden": 4, **options}, width=5, labels=["X", "Y"]
    )


@torch.no_grad()
def test_scores_and_loss_follow_the_biaffine_formula():
    span, states, mask = decoder().eval(), torch.randn(1, 4, 5), torch.ones(1, 4, dtype=torch.bool)
    span.by_width.normal_()
    starts, ends = (torch.nn.functional.gelu(layer(states[0])) for layer in (span.start, span.end))
    matrices, v = span.bilinear.weight.view(3, 4, 4), span.bilinear.bias.view(3, 4)
    expected = 0
    for i in range(4):
        for j in range(i, min(i + 3, 4)):
            logits = (matrices @ starts[i] + v) @ ends[j] + span.linear.weight @ starts[i]
            logits += span.by_width[j - i] + torch.tensor([4.0, 0, 0])
            expected -= logits.log_softmax(0)[2 if (i, j) == (1, 3) else 0]
    inputs = inputs_of(span, Sentence("abcd", spans=[Span(1, 4, "Y")]))
    torch.testing.assert_close(span.loss(span(states, mask, inputs), mask, inputs), expected)


@pytest.mark.parametrize(("nested", "kept"), [(True, [(0, 2), (1, 2)]), (False, [(0, 2)])])
def test_of_two_spans_that_clash_the_likelier_stays(nested, kept):
    chances = torch.tensor([1.0, 0, 0]).repeat(1, 3, 3, 1)
    for start, end, chance in [(0, 2, 0.9), (1, 3, 0.8), (1, 2, 0.7), (2, 4, 0.99)]:
        chances[0, start, end - start - 1] = torch.tensor([1 - chance, chance, 0])
    (spans,) = decoder(nested=nested).decode(chances.log().numpy(), np.ones((1, 3), bool))
    assert [span[:2] for span in spans] == kept


def test_wide_crossing_and_twice_labelled_spans_are_not_expressible():
    spans = [Span(0, 4, "X"), Span(0, 3, "X"), Span(0, 3, "Y"), Span(2, 4, "X"), Span(1, 2, "Y")]
    assert decoder().expressible(spans) == [Span(0, 3, "X"), Span(1, 2, "Y")]


def test_the_scores_grow_linearly_with_length():
    sizes = [decoder()(torch.randn(1, n, 5), None, {}).numel() for n in (50, 500)]
    assert sizes[1] == 10 * sizes[0]


def test_it_learns_a_mention_inside_another(tmp_path):
    document = Document("", "the p53 gene acts", [Entity(4, 7, "protein"), Entity(4, 12, "DNA")])
    overrides = {"decoder": "span", "training.epochs": 1}
    model = nerloom.train(TINY_SPEC, train=[document] * 1600, out=tmp_path, overrides=overrides)
    assert named(model.tag(document.text)) == [("p53", "protein"), ("p53 gene", "DNA")]
