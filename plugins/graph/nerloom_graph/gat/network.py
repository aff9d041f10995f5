"""Graph attention, as in equations 4 to 7 of BioByGANS (Zheng et al. 2022).

For a piece i, and each j among its neighbours and itself:

    coef_ij  = LeakyReLU(a . [W h_i || W h_j])                 (4)
    alpha_ij = softmax over j of coef_ij                       (5)
    h'_i     = || over heads of ELU(sum_j alpha_ij W h_j)      (6, 7)

With `relations`, equation 4 also reads a learned vector for the type of the edge from j to i.
"""

from collections.abc import Iterable
from typing import cast

from torch import Tensor, nn
from torch_geometric.nn import GATConv, GATv2Conv

from nerloom.api import Inputs, Mixer, Setup
from nerloom_graph import GATOptions
from nerloom_graph.gat.portable import Edges

TYPE_WIDTH = 32


class GAT(Edges, Mixer):
    """Layers of graph attention, over all the pieces of a batch as one graph."""

    def __init__(self, options: GATOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = options.heads * options.units
        widths = [setup.width] + [self.width] * (options.layers - 1)
        self.layers = nn.ModuleList(Layer(width, options) for width in widths)
        self.types = nn.Embedding(3 * self.n_relations, TYPE_WIDTH) if options.relations else None

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        nodes = nn.functional.embedding(inputs["pieces"], states.flatten(0, 1))
        types = self.types and self.types(inputs["types"])
        for layer in self.layers:
            nodes = layer(nodes, inputs["edges"], types)
        return nn.functional.embedding(inputs["nodes"], nodes)

    def attention_weights(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        """The alphas of equation 5, which are 0 where there is no edge."""
        nodes, edges = states[0], inputs["edges"]
        types = self.types and self.types(inputs["types"])
        weights = nodes.new_zeros(len(self.layers), len(nodes), len(nodes), self.options.heads)
        for n, layer in enumerate(cast(Iterable[Layer], self.layers)):
            _, (_, alphas) = layer.attention(nodes, edges, types, return_attention_weights=True)
            weights[n, edges[1], edges[0]] = alphas
            nodes = layer(nodes, edges, types)
        return weights.permute(0, 3, 1, 2)


class Layer(nn.Module):
    """Equations 4 to 7, with an optional residual and LayerNorm."""

    def __init__(self, input_width: int, options: GATOptions) -> None:
        super().__init__()
        width = options.heads * options.units
        convolution = GATv2Conv if options.v2 else GATConv
        self.attention = convolution(
            input_width,
            options.units,
            options.heads,
            negative_slope=0.2,
            dropout=options.dropout,
            add_self_loops=False,
            edge_dim=TYPE_WIDTH if options.relations else None,
        )
        self.skip: nn.Module | None = None
        if options.residual:
            same = input_width == width
            self.skip = nn.Identity() if same else nn.Linear(input_width, width, bias=False)
        self.norm = nn.LayerNorm(width) if options.layer_norm else nn.Identity()

    def forward(self, nodes: Tensor, edges: Tensor, types: Tensor | None = None) -> Tensor:
        """nodes [N, input_width], edges [2, E], types [E, TYPE_WIDTH] -> [N, heads x units]"""
        mixed = nn.functional.elu(self.attention(nodes, edges, types))
        return self.norm(mixed + self.skip(nodes) if self.skip else mixed)
