import pytest
import torch

from helpers import build


@pytest.mark.parametrize("half", [torch.float16, torch.bfloat16])
def test_the_crf_has_the_same_gradients_under_autocast_on_mps(half, monkeypatch):
    """MPS has no doubles, which autocast leaves alone. The CPU's autocast stands in for MPS's."""
    torch.manual_seed(0)
    crf = build("decoder", "crf", width=4, labels=["X", "Y"])
    emissions = (8 * torch.randn(2, 30, len(crf.tags))).requires_grad_()
    mask, inputs = torch.ones(2, 30, dtype=torch.bool), {"tags": torch.zeros(2, 30).long()}

    def gradients():
        with torch.autocast("cpu", half):
            loss = crf.loss(crf.lattice(emissions, mask), mask, inputs)
        return torch.autograd.grad(loss, [emissions, crf.transitions])

    in_doubles = gradients()
    monkeypatch.setattr(torch.Tensor, "is_mps", True)
    torch.testing.assert_close(gradients(), in_doubles, atol=1e-3, rtol=1e-3)
