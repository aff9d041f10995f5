from dataclasses import replace

import pytest
import torch

from helpers import build, inputs_of
from nerloom.api import Parse, Sentence
from nerloom_graph.gat.portable import graph_of

# Four words; the second has two pieces, and the third is the root.
SENTENCE = Sentence(
    ["the", "heparin", "worked", "well"],
    parse=Parse(["X"] * 4, [1, 2, 2, 2], ["dep"] * 4),
    word_ids=[0, 1, 1, 2, 3],
)
EDGES = [(0, 1), (1, 2), (1, 3), (3, 4)]


def mix(gat, states):
    inputs = inputs_of(gat, SENTENCE)
    return gat(states[None], torch.ones(1, 5, dtype=torch.bool), inputs)[0]


def by_the_paper(convolution, states, heads, units):
    neighbours = torch.eye(5, dtype=torch.bool)
    for i, j in EDGES:
        neighbours[i, j] = neighbours[j, i] = True
    outputs = []
    for head in range(heads):
        projected = states @ convolution.lin.weight[head * units : (head + 1) * units].T
        a = torch.cat([convolution.att_dst[0, head], convolution.att_src[0, head]])
        pairs = torch.stack(
            [torch.stack([torch.cat([i, j]) for j in projected]) for i in projected]
        )
        coefficients = torch.nn.functional.leaky_relu(pairs @ a, 0.2)  # (4)
        weights = coefficients.exp() * neighbours
        alpha = weights / weights.sum(1, keepdim=True)  # (5)
        outputs.append(torch.nn.functional.elu(alpha @ projected))  # (6)
    return torch.cat(outputs, dim=1)  # (7)


@pytest.mark.parametrize("residual", [False, True])
def test_layers_follow_equations_4_to_7(residual):
    torch.manual_seed(0)
    options = {"layers": 2, "heads": 3, "units": 2, "layer_norm": False, "residual": residual}
    gat, states = build("mixer", "gat", options, width=6), torch.randn(5, 6)
    expected = states
    for layer in gat.layers:
        expected = by_the_paper(layer.attention, expected, 3, 2) + expected * residual
    torch.testing.assert_close(mix(gat, states), expected)


@pytest.mark.parametrize(
    ("options", "reached"),
    [
        ({}, [1, 3, 4]),
        ({"v2": True}, [1, 3, 4]),
        ({"graph": "chain"}, [1, 3, 4]),
        ({"graph": "self"}, [3]),
    ],
)
def test_one_layer_reaches_only_neighbours(options, reached):
    torch.manual_seed(0)
    gat, states = build("mixer", "gat", {"layers": 1, **options}, width=4), torch.randn(5, 4)
    changed = states + torch.eye(5)[3].unsqueeze(1)
    assert (mix(gat, states) != mix(gat, changed)).any(1).nonzero().flatten().tolist() == reached


def test_control_graphs_ignore_the_parse_and_keep_the_weights():
    words = [f"w{number}" for number in range(30)]
    sentence = Sentence(words, word_ids=range(30))
    assert graph_of(sentence, "chain").heads == [0, *range(29)]
    tree = graph_of(sentence, "random").heads
    assert tree == graph_of(sentence, "random").heads != graph_of(sentence, "chain").heads
    roots = list(range(30))
    for _ in range(30):
        roots = [tree[word] for word in roots]
    assert len(set(roots)) == 1

    graphs = ("parse", "chain", "random", "self")
    mixers = [build("mixer", "gat", {"graph": graph}, width=4) for graph in graphs]
    assert len({sum(weight.numel() for weight in gat.parameters()) for gat in mixers}) == 1


def test_with_relations_a_changed_relation_changes_only_the_ends_of_its_edge():
    torch.manual_seed(0)
    options, fitted = {"layers": 1, "relations": True}, ["advmod", "dep", "next"]
    gat, states = build("mixer", "gat", options, width=4, fitted=fitted), torch.randn(1, 5, 4)
    other = replace(SENTENCE, parse=SENTENCE.parse._replace(relations=[*["dep"] * 3, "ADVMOD"]))
    before, after = (gat(states, None, inputs_of(gat, s))[0] for s in (SENTENCE, other))
    assert (before != after).any(1).nonzero().flatten().tolist() == [3, 4]


def test_the_attention_weights_are_those_that_mix_the_states():
    options = {"layers": 1, "heads": 1, "layer_norm": False}
    gat, states = build("mixer", "gat", options, width=4), torch.randn(5, 4)
    ((alpha,),) = gat.attention_weights(states[None], None, inputs_of(gat, SENTENCE))
    expected = torch.nn.functional.elu(alpha @ gat.layers[0].attention.lin(states))
    torch.testing.assert_close(mix(gat, states), expected)
