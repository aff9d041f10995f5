"""Biaffine arcs and relations (Dozat and Manning 2017), and a softmax over parts of speech.

For a dependent i and a head j, each with a vector of its own:

    arc_ij       = (U d_i + u) . h_j + distance(j - i)
    relation_ijr = (U_r d'_i + u_r) . [h'_j ; 1]

A root is its own head, so the diagonal scores the roots.
"""

import torch
from torch import Tensor, nn

from nerloom.api import Head, Inputs, Setup
from nerloom_parsers import DependenciesOptions
from nerloom_parsers.dependencies.portable import Trees

# Further distances share one bias.
REACH = 16
SLOPE = 0.1
FORBIDDEN = -1e4

Scores = tuple[Tensor, Tensor, Tensor, Tensor]


class Dependencies(Trees, Head):
    """Leaves the relations as two factors, since only the chosen arcs need their product."""

    def __init__(self, options: DependenciesOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.loss_weight = options.weight
        arc, relation = options.arc_width, options.relation_width
        self.widths = [arc, arc, 2 * relation, relation]
        self.dropout = nn.Dropout(options.dropout)
        self.roles = nn.Linear(setup.width, sum(self.widths))
        self.arc = nn.Linear(arc, arc)
        self.distance = nn.Embedding(2 * REACH + 1, 1)
        with torch.no_grad():  # near heads are likelier from the start
            self.distance.weight[:, 0] = -torch.arange(-REACH, REACH + 1).abs().log1p()
        self.relation = nn.Linear(2 * relation, len(self.relations) * (relation + 1))
        self.tagger = nn.Linear(setup.width, len(self.pos))

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Scores:
        """-> arcs [B, W, W], dependents [B, W, R x H], heads [B, W, H], tags [B, W, T]"""
        states = self.dropout(states)
        roles = nn.functional.leaky_relu(self.roles(states), SLOPE)
        dependents, heads, labelled, labelling = roles.split(self.widths, dim=-1)
        places = torch.arange(states.shape[1], device=states.device)
        distances = (places - places.unsqueeze(1)).clamp(-REACH, REACH) + REACH
        arcs = self.arc(dependents) @ heads.mT + self.distance(distances)[..., 0]
        labelling = torch.cat([labelling, torch.ones_like(labelling[..., :1])], dim=-1)
        return arcs, self.relation(labelled), labelling, self.tagger(states)

    def loss(self, scores: Scores, mask: Tensor, inputs: Inputs) -> Tensor:
        """Three cross-entropies. The relations are those of the gold arcs."""
        arcs, dependents, heads, pos = scores
        gold_pos, gold_heads, gold_relations, is_taught = inputs["targets"].unbind(-1)
        arcs = arcs.masked_fill(~mask.unsqueeze(1), FORBIDDEN)
        rows = torch.arange(len(heads), device=heads.device).unsqueeze(1)
        heads = nn.functional.embedding(gold_heads + rows * mask.shape[1], heads.flatten(0, 1))
        relations = (dependents.unflatten(-1, (len(self.relations), -1)) * heads.unsqueeze(2)).sum(
            -1
        )
        losses = (
            nn.functional.cross_entropy(
                given.flatten(0, 1).float(), gold.flatten(), reduction="none"
            )
            for given, gold in [(arcs, gold_heads), (relations, gold_relations), (pos, gold_pos)]
        )
        return (torch.stack(list(losses)) * is_taught.flatten()).sum()
