import copy

import pytest
import torch

from helpers import REGISTRY, inputs_of
from nerloom import NerloomError
from nerloom.api import Component, Mixer, Sentence, Setup
from nerloom.specs.spec import load_spec

MASK = torch.ones(1, 3, dtype=torch.bool)


class Doubling(Mixer):
    def __init__(self, options, setup):
        super().__init__(options, setup)
        self.width = setup.width

    def forward(self, states, mask, inputs):
        return 2 * states

    def loss(self, states, mask, inputs):
        return states.sum()


def parallel(branches):
    registry = copy.copy(REGISTRY)
    registry.add(Component("mixer", "doubling", Doubling))
    spec = {"encoder": "bigru", "mixers": [{"name": "parallel", "branches": branches}]}
    (choice,) = load_spec(spec, registry).of_kind("mixer")
    return choice.build(Setup(width=4, fitted=choice.load().fit(choice.options, []))).eval()


def test_branches_read_the_same_states_and_are_joined():
    mixer = parallel([[{"name": "bigru", "hidden": 3}, "doubling"], [], "doubling"])
    states, inputs = torch.randn(1, 3, 4), inputs_of(mixer, Sentence(["a", "b", "c"]))
    first = 2 * mixer.members[0](states, MASK, {})
    mixed = mixer(states, MASK, inputs)
    torch.testing.assert_close(mixed, torch.cat([first, states, 2 * states], -1))
    torch.testing.assert_close(mixer.loss(mixed, MASK, inputs), first.sum() + 2 * states.sum())
    assert mixer.width == 14


@pytest.mark.parametrize(
    ("branches", "message"),
    [
        ([["atention"]], "mixers.0.branches.0.0: unknown mixer 'atention'. Did you mean"),
        ([[], ["gat"]], "mixers.0.branches.1.0: 'gat' needs a parse"),
        ("attention", "must be a list of branches"),
    ],
)
def test_a_fault_in_a_branch_is_named_by_its_path(branches, message):
    with pytest.raises(NerloomError, match=message):
        parallel(branches)
