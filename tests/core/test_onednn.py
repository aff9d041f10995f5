import pytest
import torch

from nerloom.backends.torch import onednn


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("shape", [(2, 768), (400, 768), (20, 20, 768)])
@torch.no_grad()
def test_a_linear_layer_gives_the_product_at_any_size_and_layout(shape, bias):
    torch.manual_seed(0)
    layer = torch.nn.Linear(768, 512, bias)
    for states in torch.randn(shape), torch.randn(shape[::-1]).transpose(0, -1):
        expected = states.double() @ layer.weight.double().T + (layer.bias if bias else 0)
        with onednn.fastest_on("cpu"):
            torch.testing.assert_close(layer(states), expected.float(), atol=1e-4, rtol=0)
