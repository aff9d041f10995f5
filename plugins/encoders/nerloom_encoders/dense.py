"""The `dense` mixer."""

from torch import Tensor, nn

from nerloom.api import Inputs, Mixer, Setup
from nerloom_encoders import DenseOptions

ACTIVATIONS = {"gelu": nn.GELU, "relu": nn.ReLU, "silu": nn.SiLU, "linear": nn.Identity}


class Dense(Mixer):
    """Its norm has no weights, since the linear layer that follows can stand for them."""

    def __init__(self, options: DenseOptions, setup: Setup) -> None:
        super().__init__(options, setup)
        self.width = setup.width
        self.linear = nn.Linear(self.width, self.width)
        self.activation = ACTIVATIONS[options.activation]()
        self.norm = nn.LayerNorm(self.width, options.epsilon, elementwise_affine=False)

    def forward(self, states: Tensor, mask: Tensor, inputs: Inputs) -> Tensor:
        return self.norm(self.activation(self.linear(states)))
