"""Graph attention, as in equations 4 to 7 of BioByGANS (Zheng et al. 2022).

For a piece i, and each j among its neighbours and itself:

    coef_ij  = LeakyReLU(a . [W h_i || W h_j])                 (4)
    alpha_ij = softmax over j of coef_ij                       (5)
    h'_i     = || over heads of ELU(sum_j alpha_ij W h_j)      (6, 7)
"""

import torch
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GATv2Conv

from nerloom.api import Features, Inputs, Mixer, Sentence, Setup
from nerloom_graph import GATOptions
from nerloom_graph.controls import graph_heads


class GAT(Mixer):
    def __init__(self, options: GATOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = options.heads * options.units
        widths = [setup.width] + [self.width] * (options.layers - 1)
        self.layers = nn.ModuleList(Layer(width, options) for width in widths)

    def prepare(self, sentence: Sentence) -> Features:
        return {"heads": graph_heads(sentence, self.options.graph)}

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        nodes, edges = states[mask], undirected_edges(inputs["heads"], mask)
        for layer in self.layers:
            nodes = layer(nodes, edges)
        return nodes.new_zeros(*mask.shape, self.width).masked_scatter(mask.unsqueeze(-1), nodes)


class Layer(nn.Module):
    def __init__(self, input_width: int, options: GATOptions) -> None:
        super().__init__()
        width = options.heads * options.units
        convolution = GATv2Conv if options.v2 else GATConv
        self.attention = convolution(
            input_width, options.units, options.heads, negative_slope=0.2, dropout=options.dropout
        )
        self.skip: nn.Module | None = None
        if options.residual:
            same = input_width == width
            self.skip = nn.Identity() if same else nn.Linear(input_width, width, bias=False)
        self.norm = nn.LayerNorm(width) if options.layer_norm else nn.Identity()

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        """nodes [N, input_width], edges [2, E] -> [N, heads x units]"""
        mixed = nn.functional.elu(self.attention(nodes, edges))
        return self.norm(mixed + self.skip(nodes) if self.skip else mixed)


def undirected_edges(heads: Tensor, mask: Tensor) -> Tensor:
    """heads [B, P] -> [2, E] over the unmasked pieces, both ways. The layer adds self loops."""
    lengths = mask.sum(1, keepdim=True)
    targets = (heads + lengths.cumsum(0) - lengths)[mask]
    sources = torch.arange(len(targets), device=heads.device)
    edges = torch.stack([sources, targets])[:, sources != targets]
    return torch.cat([edges, edges.flip(0)], dim=1)
