import json

import pytest
import torch

import nerloom
from helpers import REGISTRY, TINY_SPEC
from nerloom.api import Encoder, Sentence, Setup, Span
from nerloom.backends.torch.network import Network
from nerloom.model.builder import Builder
from nerloom.specs.spec import load_spec
from nerloom_callbacks import AdversarialOptions
from nerloom_callbacks.adversarial import Adversarial, uphill
from nerloom_encoders.bigru.network import BiGRU


def test_the_push_grows_with_the_root_of_the_gradient():
    gradient = torch.tensor([[0.0, -16.0], [2.4, 3.2], [0.0, 0.0]])
    torch.testing.assert_close(uphill(gradient), torch.tensor([[0, -1], [0.3, 0.4], [0, 0]]))
    assert not uphill(torch.zeros(2, 2)).any()


@pytest.mark.parametrize("name", ["bigru", "lexical", "transformer", "frozen"])
def test_a_small_push_raises_the_loss_by_the_slope_and_leaves_no_trace(name, bert):
    transformer = {"name": "transformer", "model": str(bert), "frozen": name == "frozen"}
    spec = load_spec({"encoder": name if name in ("bigru", "lexical") else transformer}, REGISTRY)
    sentence = Sentence(["zinc", "for", "gout"], spans=[Span(2, 3, "X")])
    torch.manual_seed(0)
    network = Network.of(spec, Builder(["X"]), [sentence]).eval()
    batch = network.collate([network.prepare(sentence)])
    adversary = Adversarial(AdversarialOptions(epsilon=1e-3), Setup())
    adversary.network = network
    adversary.start()

    with adversary.watching():
        (plain := network(batch)).backward()
    with adversary.pushing():
        pushed = network(batch)

    slopes = adversary.vectors.grad.norm(dim=-1)
    rise = 1e-3 * (slopes * (slopes / slopes.max()).sqrt()).sum()
    assert (pushed - plain).item() == pytest.approx(rise.item(), rel=0.05)
    assert network(batch) == plain


def test_training_learns_otherwise_and_logs_the_plain_loss(tmp_path):
    def losses(reach):
        out, overrides = tmp_path / str(reach), {"training.adversarial": reach}
        nerloom.train(TINY_SPEC, "sample", out=out, overrides=overrides, device="cpu")
        return [json.loads(line).get("loss") for line in (out / "metrics.jsonl").open()]

    plain, pushed = losses(0), losses(1)
    assert plain[0] == pushed[0] and plain[3] != pushed[3]


def test_an_encoder_without_vectors_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(BiGRU, "embedder", Encoder.embedder)
    with pytest.raises(nerloom.NerloomError, match="needs an encoder with"):
        nerloom.train(
            TINY_SPEC, "sample", out=tmp_path / "m", overrides={"training.adversarial": 1}
        )
    assert not (tmp_path / "m").exists()
